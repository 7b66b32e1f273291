#include <complik/inference/maximize.hpp>
#include <complik/likelihood/joint_margins.hpp>
#include <complik/models/logistic.hpp>

#include "support/catch.hpp"

namespace cl = complik;
using Eigen::MatrixXd;
using Eigen::VectorXd;

namespace {

struct logistic_without_starts : cl::logistic {
  void starts() const = delete;
};

/// Three columns of logistic maxima with alpha = 0.4 and Gumbel(500, 20) margins.
MatrixXd raw_maxima(int rows) {
  const MatrixXd z = cl::simulate(cl::logistic{}, VectorXd{{0.4}}, {.rows = rows, .variables = 3});
  return 500 + 20 * z.array().log();
}

}  // namespace

TEST_CASE("joint margins fit a dependence that has no starting values") {
  const cl::joint_margins likelihood(logistic_without_starts{}, raw_maxima(400));
  const cl::fit_result fit = cl::maximize(likelihood);
  REQUIRE(fit.converged());
  const cl::fit_result from_truth =
      cl::maximize(likelihood, {.start = VectorXd{{0.4, 500, std::log(20), 0}}});
  CHECK_THAT(fit.value, WithinAbs(from_truth.value, 1e-6));
  CHECK_THAT(fit["alpha"], WithinAbs(from_truth["alpha"], 1e-5));
}
