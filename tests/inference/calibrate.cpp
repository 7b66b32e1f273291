#include <complik/inference/calibrate.hpp>

#include "inference/analysis.hpp"
#include "support/catch.hpp"

namespace calibrate_tests {

using namespace toys;
namespace la = cl::linear_algebra;
using cl::calibration;

constexpr calibration shaped[] = {calibration::magnitude_and_shape, calibration::curvature,
                                  calibration::vertical, calibration::curvature_cholesky,
                                  calibration::curvature_spectral};

TEST_CASE("magnitude divides by lambda, and every other adjustment has the Godambe curvature") {
  const Index rows = GENERATE(7, 20, 400);
  const analysis a{normal_sample(correlated_columns(rows, 41).array().abs() + 1)};
  const VectorXd theta = 1.1 * a.fit.estimate;
  CHECK(a.with(calibration::none).value(theta) == a.likelihood.value(theta));
  CHECK_THAT(a.with(calibration::magnitude).value(theta),
             WithinRel(a.likelihood.value(theta) / a.info.lambda, 1e-14));
  CHECK_THAT(a.with(calibration::magnitude_and_shape).value(a.fit.estimate),
             WithinRel(a.fit.value / a.info.lambda, 1e-14));

  for (const calibration method : shaped) {
    CAPTURE(to_string(method), rows);
    const cl::calibrated_likelihood calibrated = a.with(method);
    const cl::any_likelihood erased = calibrated;
    CHECK(distance(-erased.hessian(a.fit.estimate), a.info.godambe) < 1e-5);
    CHECK(distance(calibrated.precision(),
                   la::rescaled(a.info.godambe, VectorXd{{1.0, a.fit["sd"]}})) < 1e-12);
    CHECK(calibrated.value(VectorXd{{1.0, -1.0}}) == -cl::infinity);
    const cl::evaluation by_row = calibrated.evaluate(theta, {.by_row = true});
    CHECK_THAT(by_row.value, WithinRel(calibrated.value(theta), 1e-13));
    CHECK_THAT(by_row.row_values.sum(), WithinRel(by_row.value, 1e-12));

    for (const VectorXd& at : {theta, VectorXd(theta.cwiseProduct(VectorXd{{1.0, 9.0}}))}) {
      for (Index k = 0; k < 2; ++k) {  // central differences, good to about 1e-5 here
        const VectorXd h = 1e-3 * at[k] * VectorXd::Unit(2, k);
        const double slope = (calibrated.value(at + h) - calibrated.value(at - h)) / (2 * h[k]);
        const VectorXd bend = (erased.score(at + h) - erased.score(at - h)) / (2 * h[k]);
        CHECK_THAT(erased.score(at)[k], WithinRel(slope, 1e-3));
        CHECK(bend.isApprox(erased.hessian(at).col(k), 1e-3));
      }
    }
  }
}

TEST_CASE("the default is the stretch by C of the fall over the least factor") {
  const analysis a{normal_sample(correlated_columns(2000, 51))};
  const VectorXd slopes{{1.0, a.fit["sd"]}};
  const double least = a.info.eigenvalues[1];
  const MatrixXd ratio = la::product(la::inverse(la::rescaled(a.info.sensitivity, slopes)).value(),
                                     la::rescaled(a.info.variability, slopes)) /
                         least;
  // The square root of a 2 x 2 matrix, whose inverse is C.
  const double root = std::sqrt(ratio(0, 0) * ratio(1, 1) - ratio(0, 1) * ratio(1, 0));
  const MatrixXd undo =
      (ratio + root * MatrixXd::Identity(2, 2)) / std::sqrt(ratio.trace() + 2 * root);
  const VectorXd center = cl::unconstrained(a.fit.parameters, a.fit.estimate);
  const VectorXd step{{0.3, -0.4}};
  const cl::calibrated_likelihood calibrated = a.with(calibration::magnitude_and_shape);
  CHECK_THAT(
      calibrated.value(cl::natural(a.fit.parameters, center + la::times(undo, step))) -
          calibrated.value(a.fit.estimate),
      WithinRel(
          (a.likelihood.value(cl::natural(a.fit.parameters, center + step)) - a.fit.value) / least,
          1e-10));
}

TEST_CASE("on a plateau the default has the right height, whatever another parameter's domain") {
  // Two separate means with H = n and J = 9 n and n, so lambda = 5. One cannot be negative.
  const auto with_mean = [](double mean, const cl::domain& other) {
    MatrixXd y(100, 2);
    for (Index i = 0; i < 100; ++i) {
      y.row(i) << (i % 4 < 2 ? 3 : -3), mean + (i % 2 == 0 ? 1 : -1);
    }
    const auto likelihood =
        plain({{"other", other}, {"size", cl::domain::positive()}}, y, [](numbers x, numbers t) {
          return -std::pow(x[0] - t[0], 2) / 2 - std::pow(x[1] - t[1], 2) / 2;
        });
    const cl::fit_result fit = cl::maximize(likelihood);
    const auto calibrated =
        cl::calibrate(likelihood, fit,
                      cl::sandwich(likelihood, fit, {.variability = cl::variability::empirical}));
    return calibrated.value(fit.estimate) - calibrated.value(VectorXd{{0.0, 1e-12}});
  };
  for (const cl::domain& other : {cl::domain::interval(-1e3, 1e3), cl::domain::real()}) {
    CHECK_THAT(with_mean(0.5, other), WithinRel(100 * 0.5 * 0.5 / 2, 1e-5));
    CHECK_THAT(with_mean(0.2, other), WithinRel(100 * 0.2 * 0.2 / 2, 1e-5));
    for (const double mean : {0.1, 0.01, 1e-4}) {  // nearly flat, and never sharpened
      CHECK(with_mean(mean, other) <= 100 * mean * mean / 2);
      CHECK_THAT(with_mean(mean, other), WithinRel(with_mean(mean, cl::domain::real()), 1e-4));
    }
  }
}

TEST_CASE("the default calibration does not depend on a parameter's unit") {
  MatrixXd y = uneven_errors(42);
  const analysis first{regression(y)};
  y.col(1) *= 1e6;
  const analysis second{regression(y)};
  CHECK_THAT(
      second.with(calibration::magnitude_and_shape).value(VectorXd{{0.3, 0.2e-6, -0.1}}),
      WithinRel(first.with(calibration::magnitude_and_shape).value(VectorXd{{0.3, 0.2, -0.1}}),
                1e-10));
}

TEST_CASE("a stretched angle has one mode on the circle") {
  const MatrixXd y = 0.3 * normal_matrix(100, 1, 43).array() + 3;
  const analysis a{plain({{"mu", cl::domain::angle()}}, y,
                         [](numbers x, numbers t) { return std::cos(x[0] - t[0]); })};
  const cl::calibrated_likelihood calibrated = a.with(calibration::curvature);
  REQUIRE(a.info.lambda < 0.25);  // so C > 2, and the far side would come round to the mode
  double last = calibrated.value(a.fit.estimate);
  for (double away = 0.1; away < 3.1; away += 0.1) {
    const double value = calibrated.value(a.fit.estimate.array() + away);
    CHECK(value <= last);
    last = value;
  }
  CHECK_THAT(calibrated.value(a.fit.estimate.array() + 0.3 - 2 * std::numbers::pi),
             WithinRel(calibrated.value(a.fit.estimate.array() + 0.3), 1e-12));
}

TEST_CASE("pieces of different analyses cannot be calibrated together") {
  const analysis a{regression(uneven_errors(44))};
  const analysis b{regression(uneven_errors(45))};
  CHECK_THROWS_WITH(cl::calibrate(a.likelihood, a.fit, b.info), Says("not computed from this fit"));
  CHECK_THROWS_WITH(cl::calibrate(a.likelihood, b.fit, b.info), Says("not of this likelihood"));
  cl::fit_result failed = a.fit;
  failed.status = cl::fit_status::stalled;
  CHECK_THROWS_WITH(cl::calibrate(a.likelihood, failed, a.info), Says("did not converge"));
}

TEST_CASE("the open-faced sandwich turns draws of covariance 1/H into draws of covariance V") {
  const analysis a{regression(uneven_errors(46))};
  MatrixXd draws = la::invert_lower(la::cholesky(a.info.sensitivity).value());  // D'D = 1/H
  draws.rowwise() += a.fit.estimate.transpose();
  MatrixXd spread = cl::open_faced_sandwich(a.info, draws);
  spread.rowwise() -= a.fit.estimate.transpose();
  CHECK(distance(la::cross_product(spread), a.info.covariance) < 1e-10);
  CHECK_THROWS_WITH(cl::open_faced_sandwich(a.info, MatrixXd::Ones(5, 2)), Says("2 columns"));
}

}  // namespace calibrate_tests
