#include <complik/bayes/infer.hpp>
#include <complik/mcmc/metropolis.hpp>
#include <sstream>

#include "bayes/toys.hpp"
#include "support/catch.hpp"
#include "support/monte_carlo.hpp"

namespace cl = complik;
using Eigen::VectorXd;
using support::check_mean;

namespace {

std::string printed(const cl::inference_result& result) {
  std::ostringstream out;
  out << result;
  return out.str();
}

}  // namespace

TEST_CASE("infer gives correlated means the covariance of their estimates, whatever the weight") {
  Eigen::MatrixXd y = toys::noise(60, 2, 0);
  y.col(1) = 3 * y.col(0) + y.col(1);
  const Eigen::MatrixXd covariance = cl::linear_algebra::cross_product(y) / (60 * 60);
  const auto result =
      cl::infer(toys::columns{toys::family::normal, y, GENERATE(0.1, 45.0)},
                {.variability = cl::variability::empirical, .prior = cl::priors::normal(0, 1000)});
  check_mean(result.draws, [](const VectorXd& x) { return x[0] * x[0]; }, covariance(0, 0));
  check_mean(result.draws, [](const VectorXd& x) { return x[0] * x[1]; }, covariance(0, 1));
  check_mean(result.draws, [](const VectorXd& x) { return x[1] * x[1]; }, covariance(1, 1));
  CHECK(result.trustworthy());
  CHECK(result.warnings.empty());
  CHECK(result.draws.matrix().rows() == 4000);
  CHECK(result.summary["theta_2"].ess_bulk > 2000);
  CHECK_THAT(printed(result), Says("prior theta_1, theta_2 ~ normal(0, 1000)") && !Says("TRUSTED"));
}

TEST_CASE("infer prolongs its chains to the target, or says that the cap stopped it") {
  const toys::columns mean{toys::family::normal, toys::noise(30, 2, 0)};
  cl::infer_options options{.prior = cl::priors::normal(0, 10), .draws = 50, .min_ess = 3000};
  const auto result = cl::infer(mean, options);
  CHECK(result.converged());
  CHECK(std::min(result.summary[0].ess_tail, result.summary[1].ess_bulk) >= 3000);
  options.threads = 1;
  CHECK(cl::infer(mean, options).draws.matrix() == result.draws.matrix());

  options.max_draws = 120;
  const auto capped = cl::infer(mean, options);
  CHECK(capped.draws.length() == 120);
  CHECK(!capped.converged());
  CHECK_THAT(printed(capped), Says("cap of 120") && Says("NOT TO BE TRUSTED"));
}

TEST_CASE("infer says when its posterior cannot be trusted") {
  const Eigen::MatrixXd y = toys::noise(100, 2, 0);
  const auto verdict = [](const toys::columns& likelihood, const cl::infer_options& options) {
    const auto result = cl::infer(likelihood, options);
    CHECK(!result.trustworthy());
    return printed(result);
  };
  const toys::columns means{toys::family::normal, y};
  const cl::scalar_prior wide = cl::priors::normal(0, 10);

  CHECK_THAT(verdict(means, {.prior = {wide, cl::priors::uniform(-5, 0.15)}}),
             Says("of theta_2 reaches a bound") && !Says("excludes"));
  CHECK_THAT(
      verdict(means, {.prior = [](const VectorXd& x) { return x[0] < 0.15 ? 0 : -cl::infinity; }}),
      Says("of theta_1 reaches a bound"));
  CHECK_THAT(verdict(means, {.prior = cl::priors::gamma(1, 1)}), Says("reaches a bound"));
  CHECK_THAT(verdict(means, {.prior = cl::priors::uniform(1, 2)}), Says("excludes the estimate"));
  CHECK(cl::infer(means, {.prior = cl::priors::uniform(-1, 1)}).trustworthy());

  Eigen::MatrixXd changed = y.cwiseAbs();
  changed.col(1).setZero();
  CHECK_THAT(verdict({toys::family::poisson, changed}, {.prior = cl::priors::gamma(1, 1)}),
             Says("on a boundary"));

  changed = y;
  changed.col(1) = y.col(0);
  CHECK_THAT(verdict({toys::family::normal, changed}, {.prior = wide}),
             Says("NO POSTERIOR: H or J is singular"));
  CHECK_THAT(verdict({toys::family::normal, y, 0}, {.prior = wide}),
             Says("NO POSTERIOR: the fit did not converge"));

  changed = toys::noise(1000, 2, 0);
  for (int i = 1; i < 1000; ++i) {
    changed.row(i) += 0.6 * changed.row(i - 1);
  }
  CHECK_THAT(verdict({toys::family::normal, changed},
                     {.variability = cl::variability::jackknife, .prior = wide}),
             Says("autocorrelated") && Says("the calibration is in doubt"));
  CHECK_THAT(verdict({toys::family::normal, toys::noise(29, 2, 0)}, {.prior = wide}),
             Says("too few rows"));
}

TEST_CASE("infer refuses bad input") {
  const toys::columns means{toys::family::normal, toys::noise(30, 3, 0)};
  const cl::scalar_prior wide = cl::priors::normal(0, 10);
  CHECK_THROWS_WITH(cl::infer(means), Says("infer: the model has no default prior"));
  CHECK_THROWS_WITH(cl::infer(means, {.prior = wide, .chains = 0}), Says("chains"));
  CHECK_THROWS_WITH(cl::infer(means, {.prior = wide, .max_rhat = 0.01}), Says("max_rhat 0.01"));
  CHECK_THROWS_WITH(
      cl::metropolis([](const VectorXd& x) { return -x.squaredNorm(); }, VectorXd::Zero(5000)),
      Says("5000 parameters pass the limit of 2000"));
  CHECK_THROWS_WITH(cl::infer(means, {.prior = wide, .level = 95}), Says("level"));
  CHECK_THROWS_WITH(
      cl::infer(means, {.prior = [](const VectorXd& x) { return std::log(0.1 + x[0]); }}),
      Says("NaN at theta_1 = -"));
  CHECK_THROWS_WITH(
      cl::infer(toys::columns{toys::family::normal, toys::noise(3, 3, 0)}, {.prior = wide}),
      Says("too few rows"));
}
