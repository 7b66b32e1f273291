#include <complik/inference/efficiency.hpp>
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

TEST_CASE("only a time covariate ties joint margins to their rows") {
  const MatrixXd x = raw_maxima(40);
  const VectorXd theta{{0.4, 500, 3, 0.1}};
  const cl::joint_margins whole(logistic_without_starts{}, x);
  const cl::joint_margins one(logistic_without_starts{}, x.topRows(1));
  CHECK(one.with_data(x).value(theta) == whole.value(theta));
  const cl::joint_margins trend(logistic_without_starts{}, x.topRows(4),
                                {.location = {.times = {{"t", VectorXd{{-3, -1, 1, 3}}}}}});
  CHECK_THROWS_WITH(trend.with_data(x), Says("time covariates have 4 rows"));

  // Each H is a mean over 100,000 rows, and good to about 1%.
  const double per_row = cl::expected_information(one, theta).sensitivity(0, 0);
  CHECK_THAT(cl::expected_information(whole, theta).sensitivity(0, 0),
             WithinRel(40 * per_row, 0.05));
  CHECK_THAT(cl::expected_information(trend, VectorXd{{0.4, 500, 2, 3, 0.1}}).sensitivity(0, 0),
             WithinRel(4 * per_row, 0.05));
}

TEST_CASE("a cell's margin is the regression at its row and site") {
  const cl::joint_margins raw(logistic_without_starts{}, raw_maxima(2),
                              {.location = {.times = {{"t", VectorXd{{1, 4}}}}},
                               .log_scale = {.sites = {{"height", VectorXd{{0, 1, 2}}}}}});
  const VectorXd theta{{0.4, 500, 2, 3, -0.5, 0.1}};
  const auto [location, scale, shape] = raw.model().margin_at(theta, 1, 2);
  CHECK(location == 508);
  CHECK_THAT(scale, WithinRel(std::exp(2), 1e-15));
  CHECK(shape == 0.1);
  CHECK_THROWS_WITH(raw.model().margin_at(theta, 2, 0), Says("no cell (2, 0)"));
  CHECK_THROWS_WITH(raw.model().margin_at(theta, 0, 3), Says("no cell (0, 3)"));
  CHECK_THROWS_WITH(raw.model().margin_at(theta.head(1), 0, 0), Says("5 of the margins"));
}
