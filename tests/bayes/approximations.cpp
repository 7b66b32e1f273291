#include <complik/bayes/approximations.hpp>
#include <complik/inference/sandwich.hpp>

#include "bayes/toys.hpp"
#include "support/catch.hpp"

namespace cl = complik;
using Eigen::VectorXd;

namespace {

cl::calibrated_likelihood calibrated_by(const toys::columns& likelihood, cl::calibration method) {
  const cl::fit_result fit = cl::maximize(likelihood);
  return cl::calibrate(likelihood, fit, cl::sandwich(likelihood, fit), method);
}

}  // namespace

TEST_CASE("the Laplace approximation to a gamma posterior errs by Stirling's 1/(12 s)") {
  const Eigen::MatrixXd y = toys::noise(25, 1, 8);  // the counts' total is s = 200
  const cl::laplace approximation(calibrated_by({toys::family::poisson, y}, cl::calibration::none),
                                  cl::priors::uniform(0, 100));
  for (const double rate : {7.0, 8.0, 9.5}) {
    const double exact = 201 * std::log(25) - std::lgamma(201) + 200 * std::log(rate) - 25 * rate;
    CHECK_THAT(approximation.log_density(VectorXd{{rate}}) - exact, WithinAbs(1.0 / 2400, 1e-7));
  }
  CHECK(approximation.log_density(VectorXd{{101.0}}) == -cl::infinity);
}

TEST_CASE("the normal approximation is exact for a normal likelihood and prior") {
  const auto calibrated = calibrated_by({toys::family::normal, toys::noise(20, 2, 1), 7},
                                        cl::calibration::magnitude_and_shape);
  const Eigen::MatrixXd j = calibrated.information().godambe;
  const bool joint = GENERATE(false, true);
  const Eigen::MatrixXd j0{{4, joint ? 1.5 : 0}, {joint ? 1.5 : 0, 1}};
  const VectorXd mode{{-1, 3}};
  const cl::prior prior =
      joint ? cl::prior([=](const VectorXd& x) {
        return -(x - mode).dot(cl::linear_algebra::times(j0, x - mode)) / 2;
      })
            : cl::prior({cl::priors::normal(-1, 0.5), cl::priors::normal(3, 1)});
  const cl::normal_posterior normal = cl::normal_approximation(calibrated, prior);
  CHECK(normal.precision.isApprox(j + j0, 1e-6));
  CHECK(normal.warnings.empty());
  const cl::posterior exact(calibrated, prior);
  const VectorXd far{{0.2, 2}};
  CHECK_THAT(normal.log_density(far) - normal.log_density(normal.mean),
             WithinRel(exact(far) - exact(normal.mean), 1e-6));
  CHECK_THAT(normal.log_peak,
             WithinRel(std::log((j + j0)(0, 0) * (j + j0)(1, 1) - std::pow((j + j0)(0, 1), 2)) / 2 -
                           std::log(2 * std::numbers::pi),
                       1e-6));
}

TEST_CASE("the normal approximation expands each prior at its mode, if it has one") {
  const auto calibrated =
      calibrated_by({toys::family::poisson, toys::noise(25, 4, 8)}, cl::calibration::none);
  const cl::normal_posterior normal = cl::normal_approximation(
      calibrated, {cl::priors::gamma(5, 2), cl::priors::uniform(0, 20), cl::priors::gamma(1, 1),
                   cl::priors::beta_prime(0.5, 0.5)});
  const double j = 25.0 / 8;  // the first prior has its mode at 2, with J0 = 1
  CHECK_THAT(normal.mean[0], WithinRel((2 + 8 * j) / (1 + j), 1e-6));
  CHECK(normal.mean.tail(3).isApproxToConstant(8, 1e-8));
  CHECK_THAT(normal.covariance(1, 1), WithinRel(1 / j, 1e-8));
  CHECK_THAT(normal.warnings.at(0), Says("of theta_2, theta_3, theta_4 has no"));
}

TEST_CASE("the expansions refuse an estimate on a boundary or outside the prior") {
  Eigen::MatrixXd y = toys::noise(25, 2, 8);
  CHECK_THROWS_WITH(cl::laplace(calibrated_by({toys::family::poisson, y}, cl::calibration::none),
                                cl::priors::uniform(0, 1)),
                    Says("no positive density"));
  y.col(1).setZero();
  CHECK_THROWS_WITH(
      cl::normal_approximation(calibrated_by({toys::family::poisson, y}, cl::calibration::none),
                               cl::priors::gamma(2, 1)),
      Says("theta_2 is on the boundary"));
}
