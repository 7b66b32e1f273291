#include <complik/mcmc/metropolis.hpp>
#include <complik/mcmc/mixed_proposal.hpp>
#include <numbers>

#include "support/catch.hpp"
#include "support/monte_carlo.hpp"

namespace cl = complik;
using Eigen::VectorXd;
using support::check_mean;

namespace {

double standard_normal(const VectorXd& x) { return -x.squaredNorm() / 2; }

cl::any_proposal walk_or_mixture(bool mixed) {
  return mixed ? cl::any_proposal(cl::mixed_proposal()) : cl::random_walk();
}

}  // namespace

TEST_CASE("every kind of domain gets its Jacobian") {
  // Gamma(3, 2), Beta(2, 5), 1 - Exponential(1), and a von Mises that straddles the cut.
  const auto log_density = [](const VectorXd& x) {
    return 2 * std::log(x[0]) - 2 * x[0] + std::log(x[1]) + 4 * std::log1p(-x[1]) + x[2] +
           2 * std::cos(x[3] - 3);
  };
  const cl::draws sample =
      cl::metropolis(log_density, VectorXd::Constant(4, 0.5),
                     {.parameters = {{"g", cl::domain::positive()},
                                     {"b", cl::domain::interval(0, 1)},
                                     {"e", cl::domain::interval(-cl::infinity, 1)},
                                     {"a", cl::domain::angle()}},
                      .proposal = walk_or_mixture(GENERATE(false, true)),
                      .draws = 20000});
  check_mean(sample, [](const VectorXd& x) { return x[0]; }, 1.5);
  check_mean(sample, [](const VectorXd& x) { return x[0] * x[0]; }, 3.0);
  check_mean(sample, [](const VectorXd& x) { return x[1]; }, 2.0 / 7);
  check_mean(sample, [](const VectorXd& x) { return x[2] < -2; }, std::exp(-3));
  check_mean(
      sample, [](const VectorXd& x) { return std::cos(x[3] - 3); },
      std::cyl_bessel_i(1, 2.0) / std::cyl_bessel_i(0, 2.0));
  check_mean(sample, [](const VectorXd& x) { return std::sin(x[3] - 3); }, 0);
  CHECK(sample.column("a").cwiseAbs().maxCoeff() <= std::numbers::pi);
}

TEST_CASE("warm-up finds unknown units and a narrow ridge, from far away") {
  const double rho = 0.999;
  const auto ridge = [=](const VectorXd& x) {
    const double a = (x[0] - 5e7) / 1e6;
    const double b = x[1] / 1e-6;
    return -(a * a - 2 * rho * a * b + b * b) / (2 * (1 - rho * rho));
  };
  const bool mixed = GENERATE(false, true);
  const int seed = GENERATE(1, 2, 3);
  const cl::draws sample = cl::metropolis(
      ridge, VectorXd::Zero(2),
      {.proposal = walk_or_mixture(mixed), .draws = 4000, .seed = static_cast<unsigned>(seed)});
  CAPTURE(mixed, seed);
  check_mean(sample, [](const VectorXd& x) { return (x[0] - 5e7) * x[1]; }, rho);
  // A random walk with the true covariance yields 0.13 effective draws a step.
  CHECK(cl::summarize(sample)[0].ess_bulk > (mixed ? 0.5 : 0.08) * 16000);
}

TEST_CASE("a curved density matches quadrature") {
  const auto banana = [](const VectorXd& x) {
    return -x[0] * x[0] * x[0] * x[0] / 4 - 2 * std::pow(x[1] - x[0] * x[0], 2) + x[0] * x[1] / 3;
  };
  double mass = 0;
  double moment = 0;
  for (int i = -100; i <= 100; ++i) {
    for (int j = -100; j <= 300; ++j) {
      const double density = std::exp(banana(Eigen::Vector2d(i / 20.0, j / 20.0)));
      mass += density;
      moment += density * i * j / 400;
    }
  }
  const cl::draws sample =
      cl::metropolis(banana, VectorXd::Zero(2),
                     {.proposal = walk_or_mixture(GENERATE(false, true)), .draws = 20000});
  check_mean(sample, [](const VectorXd& x) { return x[0] * x[1]; }, moment / mass);
}

TEST_CASE("the fitted independence proposal is exact on a funnel, and mixes well") {
  // x is standard normal, and y given x normal with standard deviation exp(x / 3).
  const auto funnel = [](const VectorXd& x) {
    return -x[0] * x[0] / 2 - x[0] / 3 - x[1] * x[1] * std::exp(-2 * x[0] / 3) / 2;
  };
  const cl::draws sample =
      cl::metropolis(funnel, VectorXd::Zero(2), {.proposal = cl::independence(), .draws = 50000});
  check_mean(sample, [](const VectorXd& x) { return x[0] * x[0]; }, 1);
  check_mean(
      sample, [](const VectorXd& x) { return x[0] * x[1] * x[1]; }, 2 * std::exp(2.0 / 9) / 3);
  CHECK(sample.acceptance_rate() > 0.85);
}

TEST_CASE("gradients carry the mixture through a hundred skewed parameters") {
  // Logarithms of Gamma(2) variables.
  const int d = 100;
  const cl::target goal{
      .parameters = cl::detail::numbered("x", d),
      .log_density = [](const VectorXd& x) { return (2 * x.array() - x.array().exp()).sum(); },
      .center = VectorXd::Constant(d, std::log(2)),
      .covariance = Eigen::MatrixXd::Identity(d, d) / 2,
      .gradient = [](const VectorXd& x) -> VectorXd { return 2 - x.array().exp(); }};
  const cl::draws sample = cl::metropolis(goal, {.proposal = cl::mixed_proposal()});
  check_mean(sample, [](const VectorXd& x) { return x.mean(); }, 1 - std::numbers::egamma);
  check_mean(sample, [](const VectorXd& x) { return x.array().exp().square().mean(); }, 6);
  for (const cl::parameter_summary& row : cl::summarize(sample)) {
    CHECK(row.ess_bulk > 400);
  }
}

TEST_CASE("a user's proposal is corrected by its ratio, and adapts in warm-up only") {
  struct drifting {
    int* windows;
    double propose(const VectorXd& from, VectorXd& to, cl::generator& random) const {
      const double z = cl::draw_normal(random);
      to[0] = from[0] + 0.5 + z;
      return (z * z - (1 + z) * (1 + z)) / 2;
    }
    void adapt(const cl::warmup_window& /*window*/) const { ++*windows; }
  };
  int windows = 0;
  int in_warmup = 0;
  const auto watch = [&](const cl::progress& now) {
    in_warmup = now.warming_up ? windows : in_warmup;
  };
  const cl::draws sample =
      cl::metropolis(standard_normal, VectorXd::Zero(1),
                     {.proposal = drifting{&windows}, .draws = 20000, .progress = watch});
  check_mean(sample, [](const VectorXd& x) { return x[0]; }, 0);
  CHECK(in_warmup > 0);
  CHECK(windows == in_warmup + 1);  // the last window ends after its last report
}

TEST_CASE("without warm-up a given step stays, with its known acceptance rate") {
  const cl::draws sample =
      cl::metropolis(standard_normal, VectorXd::Zero(1),
                     {.proposal = cl::random_walk(Eigen::MatrixXd::Constant(1, 1, 4)),
                      .draws = 20000,
                      .warmup = 0});
  CHECK_THAT(sample.acceptance_rate(), WithinAbs(0.5, 0.01));  // 2 atan(2 / sd) / pi
}

TEST_CASE("a seed fixes the draws, whatever the threads and the callback") {
  cl::metropolis_options options{.proposal = cl::mixed_proposal(), .draws = 300, .seed = 7};
  const auto run = [&] {
    return cl::metropolis(standard_normal, VectorXd::Ones(3), options).matrix();
  };
  const Eigen::MatrixXd first = run();
  CHECK(first.rows() == 1200);
  CHECK(first.topRows(300) != first.bottomRows(300));
  cl::progress last;
  options.threads = 1;
  options.progress = [&](const cl::progress& now) { last = now; };
  CHECK(run() == first);
  CHECK((!last.warming_up && last.done == 300 && last.total == 300));
  options.seed = 8;
  CHECK(run() != first);
  options.progress = [](const cl::progress&) { throw std::runtime_error("cancelled"); };
  CHECK_THROWS_WITH(run(), "cancelled");
}

TEST_CASE("metropolis names what is wrong") {
  const VectorXd one = VectorXd::Ones(1);
  const std::function<double(const VectorXd&)> normal = standard_normal;
  const std::function<double(const VectorXd&)> gamma = [](const VectorXd& x) {
    return std::log(x[0]) - x[0];
  };
  const cl::parameter rate{"rate", cl::domain::positive()};
  CHECK_THROWS_WITH(cl::metropolis(gamma, one, {.parameters = {{"rate"}}}),
                    Says("NaN at rate = -"));
  CHECK_THROWS_WITH(cl::metropolis(gamma, -one, {.parameters = {rate}}),
                    Says("rate = -1 is outside"));
  CHECK_THROWS_WITH(cl::metropolis(gamma, 0 * one), Says("minus infinity at the start"));
  CHECK_THROWS_WITH(cl::metropolis(normal, one, {.parameters = {rate, rate}}), Says("1 entries"));
  CHECK_THROWS_WITH(cl::metropolis(normal, VectorXd()), Says("parameters must be at least 1"));
  CHECK_THROWS_WITH(cl::metropolis(normal, one, {.draws = 0}), Says("draws must be at least 1"));
  CHECK_THROWS_WITH(cl::metropolis(normal, one, {.chains = -2}), Says("but is -2"));
  CHECK_THROWS_WITH(cl::metropolis(normal, one, {.draws = 1000000000}), Says("limit"));
  CHECK_THROWS_WITH(cl::random_walk(-Eigen::MatrixXd::Ones(1, 1)), Says("positive definite"));
  CHECK_THROWS_WITH(
      cl::metropolis(normal, one, {.proposal = cl::random_walk(Eigen::MatrixXd::Identity(2, 2))}),
      Says("2 x 2"));
  CHECK_THROWS_WITH(cl::metropolis(normal, one, {.proposal = cl::hamiltonian()}),
                    Says("no gradient"));
}
