#include <complik/bayes/posterior.hpp>
#include <complik/bayes/sampling.hpp>
#include <complik/inference/sandwich.hpp>
#include <numbers>

#include "bayes/toys.hpp"
#include "support/catch.hpp"
#include "support/monte_carlo.hpp"

namespace cl = complik;
using Eigen::VectorXd;
using support::check_mean;

namespace {

double first_entry(const VectorXd& x) { return x[0]; }

/// The mean of a standard normal variable, given that it lies between a and b.
double truncated_mean(double a, double b) {
  const auto tail = [](double z) { return std::erfc(z / std::numbers::sqrt2) / 2; };
  return (std::exp(-a * a / 2) - std::exp(-b * b / 2)) / std::sqrt(2 * std::numbers::pi) /
         (tail(a) - tail(b));
}

}  // namespace

TEST_CASE("each prior has mass one and its known median or mean") {
  struct example {
    cl::scalar_prior prior;
    double (*f)(double);
    double expected;
  };
  const auto identity = +[](double x) { return x; };
  const auto log = +[](double x) { return std::log(x); };
  const auto [prior, f, expected] = GENERATE_COPY(values<example>(
      {{cl::priors::uniform(-1, 5), identity, 2},
       {cl::priors::normal(1, 2), [](double x) { return x * x; }, 5},
       {cl::priors::log_normal(0.5, 0.4), identity, std::exp(0.58)},
       {cl::priors::gamma(3, 4), identity, 0.75},
       {cl::priors::beta(2, 5), identity, 2.0 / 7},
       {cl::priors::beta_prime(0.5, 0.5), log, 0},
       {cl::priors::beta_prime(2, 4, 3), identity, 2},
       {cl::priors::student_t(5, 1, 3), [](double x) { return (x - 1) * (x - 1); }, 15},
       {cl::priors::cauchy(2, 3), [](double x) { return 1 / (9 + (x - 2) * (x - 2)); }, 1.0 / 18},
       {cl::priors::half_cauchy(3), log, std::log(3)},
       {cl::priors::uniform_angle(), [](double x) { return std::cos(x); }, 0},
       {cl::priors::von_mises(3, 2), [](double x) { return std::cos(x - 3); },
        std::cyl_bessel_i(1, 2.0) / std::cyl_bessel_i(0, 2.0)}}));
  CAPTURE(prior.description);
  // The trapezoidal rule after a sinh substitution, or over one period.
  double mass = 0;
  double mean = 0;
  for (int k = -2000; k < 2000; ++k) {
    const double t = k / 2000.0;
    const double reach = prior.support == cl::domain::real() ? 30 : 5;
    const auto [x, slope, bend, log_slope] = prior.support.constrain(
        prior.support.is_angle() ? std::numbers::pi * t : std::sinh(reach * t));
    const double step = prior.support.is_angle() ? std::numbers::pi : reach * std::cosh(reach * t);
    const double weight = std::exp(prior(x)) * slope * step / 2000;
    mass += weight;
    mean += weight * f(x);
  }
  CHECK_THAT(mass, WithinAbs(1, 1e-9));
  CHECK_THAT(mean, WithinAbs(expected, 1e-8));
}

TEST_CASE("priors refuse impossible settings and parameters that they do not fit") {
  CHECK_THROWS_WITH(cl::priors::uniform(2, 1), Says("below the upper end"));
  CHECK_THROWS_WITH(cl::priors::uniform(0, cl::infinity), Says("finite"));
  CHECK_THROWS_WITH(cl::priors::normal(0, -1), Says("standard deviation must be positive"));
  CHECK_THROWS_WITH(cl::priors::von_mises(0, -1), Says("concentration"));
  const toys::columns counts{toys::family::poisson, Eigen::MatrixXd::Ones(5, 3)};
  const cl::scalar_prior flat = cl::priors::uniform(0, 10);
  CHECK_THROWS_WITH(cl::posterior(counts), Says("no default prior for theta_1"));
  CHECK_THROWS_WITH(cl::posterior(counts, {flat, flat}), Says("2 priors for 3 parameters"));
  CHECK_THROWS_WITH(cl::posterior(counts, cl::priors::uniform(-2, -1)), Says("no mass"));
  CHECK_THROWS_WITH(cl::posterior(counts, cl::priors::von_mises(0, 1)), Says("for an angle"));
  CHECK(cl::prior({flat, flat, cl::priors::gamma(2, 1)}).describe(counts.parameters()) ==
        std::vector<std::string>{"theta_1, theta_2 ~ uniform(0, 10)", "theta_3 ~ gamma(2, 1)"});
}

TEST_CASE("counts and a gamma prior give the gamma posterior, with the estimate at zero too") {
  const double count = GENERATE(0.0, 2.0);
  const int d = GENERATE(1, 30);
  const toys::columns counts{toys::family::poisson, Eigen::MatrixXd::Constant(3, d, count)};
  const cl::draws sample =
      cl::metropolis(cl::posterior(counts, cl::priors::gamma(1.5, 1)), {.draws = 2000});
  const double shape = 1.5 + 3 * count;
  check_mean(sample, first_entry, shape / 4);
  check_mean(
      sample, [](const VectorXd& x) { return x.array().square().mean(); },
      shape * (shape + 1) / 16);
}

TEST_CASE("a prior may cut the likelihood anywhere, declared or not") {
  // The likelihood is normal with mean 2 and standard deviation 1/2.
  const toys::columns mean{toys::family::normal, toys::noise(4, 1, 2)};
  const auto [a, b] = GENERATE(std::pair(1.5, 2.2), std::pair(3.0, 9.0), std::pair(5.0, 5.5));
  const auto box = [a = a, b = b](const VectorXd& x) {
    return x[0] > a && x[0] < b ? 0 : -cl::infinity;
  };
  const cl::prior prior = GENERATE(true, false) ? cl::prior(cl::priors::uniform(a, b)) : box;
  const cl::draws sample =
      cl::metropolis(cl::posterior(mean, prior), {.draws = 4000, .chains = 4, .seed = 1});
  check_mean(sample, first_entry, 2 + truncated_mean(2 * (a - 2), 2 * (b - 2)) / 2);
  CHECK(sample.matrix().minCoeff() > a);
}

TEST_CASE("a prior that is zero everywhere is an error") {
  const toys::columns mean{toys::family::normal, toys::noise(4, 1, 2)};
  CHECK_THROWS_WITH(
      cl::metropolis(cl::posterior(mean, [](const VectorXd&) { return -cl::infinity; })),
      Says("zero at the estimate"));
}

TEST_CASE("an angle's posterior is the same however its prior names the circle") {
  // One observation gives a von Mises posterior of concentration 1, which fills the circle.
  const toys::columns angle{toys::family::von_mises, Eigen::MatrixXd::Constant(1, 1, -3)};
  const cl::scalar_prior prior =
      GENERATE(cl::priors::uniform_angle(), cl::priors::uniform(0, 2 * std::numbers::pi),
               cl::priors::uniform(-std::numbers::pi, std::numbers::pi));
  const cl::draws sample = cl::metropolis(cl::posterior(angle, prior), {.draws = 10000});
  check_mean(
      sample, [](const VectorXd& x) { return std::cos(x[0] + 3); },
      std::cyl_bessel_i(1, 1.0) / std::cyl_bessel_i(0, 1.0));
  check_mean(sample, [](const VectorXd& x) { return std::sin(x[0] + 3); }, 0);
  // An arc across the cut, symmetric about the observation.
  const double center = 2 * std::numbers::pi - 3;
  check_mean(cl::metropolis(cl::posterior(angle, cl::priors::uniform(center - 1, center + 1))),
             first_entry, center);
}

TEST_CASE("the open-faced sandwich gives uncalibrated draws the sandwich's variance") {
  const toys::columns mean{toys::family::normal, toys::noise(40, 1, 0), 9};
  const auto info = cl::sandwich(mean, cl::maximize(mean));
  const cl::draws narrow = cl::metropolis(cl::posterior(mean, cl::priors::uniform(-9, 9)));
  check_mean(
      cl::open_faced_sandwich(info, narrow), [](const VectorXd& x) { return x[0] * x[0]; },
      info.covariance(0, 0));
}
