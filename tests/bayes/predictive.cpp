#include <array>
#include <complik/bayes/predictive.hpp>
#include <complik/bayes/sampling.hpp>

#include "bayes/toys.hpp"
#include "support/catch.hpp"

namespace cl = complik;
using Eigen::VectorXd;

TEST_CASE("predictive draws add the posterior's variance to the model's") {
  const toys::columns mean{toys::family::normal, toys::noise(2, 1, 0)};
  const cl::draws sample =
      cl::metropolis(cl::posterior(mean, cl::priors::uniform(-9, 9)), {.draws = 5000});
  double square = 0;
  double product = 0;
  for (const Eigen::MatrixXd& y : cl::posterior_predictive(mean, sample, {.replicates = 10000})) {
    square += y(0) * y(0) / 10000;
    product += y(0) * y(1) / 10000;
  }
  CHECK_THAT(square, WithinAbs(1.5, 0.09));  // four standard errors
  CHECK_THAT(product, WithinAbs(0.5, 0.07));

  struct model {
    [[nodiscard]] auto parameters() const { return std::array{cl::parameter{"mean"}}; }
    [[nodiscard]] Eigen::MatrixXd simulate(const VectorXd& theta, cl::Index rows,
                                           cl::Index variables, cl::generator& random) const {
      return toys::columns{toys::family::normal, Eigen::MatrixXd::Zero(rows, variables)}.simulate(
          theta, random);
    }
  };
  const Eigen::MatrixXd y = cl::predict(model{}, sample, {.rows = 50001, .variables = 1});
  CHECK_THAT(y.squaredNorm() / 50001, WithinAbs(1.5, 0.05));
  CHECK_THROWS_WITH(cl::posterior_predictive(mean, cl::draws()), Says("no draws"));
}
