// Run on any number of ranks: a distributed likelihood gives the serial results, and an error on
// one rank reaches all of them.

#include <complik/bayes/infer.hpp>
#include <complik/likelihood/pairwise.hpp>
#include <complik/models/logistic.hpp>
#include <complik/mpi.hpp>
#include <iostream>
#include <stdexcept>
#include <string>

namespace cl = complik;

namespace {

/// Exponential pairs, with a fault at one datum.
struct faulty {
  static auto parameters() { return std::array{cl::parameter{"rate", cl::domain::positive()}}; }
  static double pair(double x, double y, std::span<const double> theta) {
    if (x == 13) {
      throw std::runtime_error("thirteen");
    }
    return 2 * std::log(theta[0]) - theta[0] * (x + y);
  }
};

void require(bool holds, const std::string& fact) {
  if (!holds) {
    throw std::logic_error("not so: " + fact);
  }
}

void require_close(double found, double expected, double tolerance, const std::string& what) {
  require(std::abs(found - expected) <= tolerance * std::abs(expected),
          what + " is the serial one");
}

void agrees_with_serial(cl::Index rows, cl::Index variables) {
  const Eigen::VectorXd alpha{{0.6}};
  Eigen::MatrixXd y = cl::simulate(cl::logistic{}, alpha, {.rows = rows, .variables = variables});
  y(3, 1) = std::nan("");
  const cl::pairwise_marginal serial(cl::logistic{}, y);
  std::optional<cl::any_likelihood> kept;
  cl::distribute(serial, MPI_COMM_WORLD, [&](const cl::any_likelihood& spread) {
    const cl::request products{.order = 2, .by_row = true, .directions = y.leftCols(1)};
    require(spread.evaluate(alpha, products)
                .row_products.isApprox(serial.evaluate(alpha, products).row_products, 1e-12),
            "row products are the serial ones");
    require(spread.value(Eigen::VectorXd{{2.0}}) == -cl::infinity, "the domain holds");
    const auto found = cl::infer(spread, {.draws = 300});
    const auto expected = cl::infer(serial, {.draws = 300});
    require_close(found.fit.value, expected.fit.value, 1e-13, "the maximum");
    require_close(found.fit.estimate[0], expected.fit.estimate[0], 1e-10, "the estimate");
    require_close(found.info.lambda, expected.info.lambda, 1e-9, "lambda");
    require_close(found.summary[0].mean, expected.summary[0].mean, 1e-6, "the posterior mean");
    kept = spread;
  });
  require(!kept || kept->value(alpha) == serial.value(alpha),
          "it is serial after the team is done");
}

template <class Call>
void require_error(const std::string& part, const Call& call) {
  try {
    call();
  } catch (const std::exception& error) {
    require(std::string(error.what()).find(part) != std::string::npos,
            "'" + std::string(error.what()) + "' says " + part);
    return;
  }
  require(false, "this rank is told of " + part);
}

void errors_reach_every_rank(int rank, int ranks) {
  Eigen::MatrixXd y = Eigen::MatrixXd::Ones(200, 2);
  y(199, 0) = 13;  // in the last rank's share
  const cl::pairwise_marginal likelihood(faulty{}, y);
  require_error("rank " + std::to_string(ranks - 1) + ": thirteen", [&] {
    cl::distribute(likelihood, MPI_COMM_WORLD,
                   [](const cl::any_likelihood& spread) { std::cout << cl::maximize(spread); });
  });
  require_error("gave up", [&] {
    cl::distribute(likelihood, MPI_COMM_WORLD,
                   [](const cl::any_likelihood&) { throw std::runtime_error("gave up"); });
  });
  if (ranks > 1) {
    y(0, 0) += rank;
    require_error("different data", [&] {
      cl::distribute(likelihood.with_data(y), MPI_COMM_WORLD, [](const cl::any_likelihood&) {});
    });
  }
}

}  // namespace

int main(int argc, char** argv) {
  int provided = 0;
  int rank = 0;
  int ranks = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  try {
    agrees_with_serial(150, 3);  // shared by rows
    agrees_with_serial(20, 12);  // and by pairs
    errors_reach_every_rank(rank, ranks);
  } catch (const std::exception& error) {
    std::cerr << "rank " << rank << ": " << error.what() << '\n';
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  return MPI_Finalize();
}
