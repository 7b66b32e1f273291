#include <algorithm>
#include <complik/core/parallel.hpp>
#include <complik/inference/calibrate.hpp>
#include <complik/inference/maximize.hpp>
#include <complik/inference/profile.hpp>
#include <complik/inference/restrict.hpp>
#include <complik/inference/sandwich.hpp>
#include <complik/likelihood/full_conditional.hpp>
#include <complik/likelihood/pairwise.hpp>
#include <complik/margins/ranks.hpp>
#include <complik/margins/two_step.hpp>
#include <complik/models/bivariate_von_mises.hpp>
#include <complik/models/brown_resnick.hpp>
#include <complik/models/coles_tawn.hpp>
#include <numbers>

#include "inference/toys.hpp"
#include "support/catch.hpp"

namespace invariance_tests {

using namespace toys;

/// Everything that a user reads. A rehearsal draws other data when rows or columns change places,
/// so only the data's own J can be exactly the same then.
struct answer {
  VectorXd estimate;
  VectorXd error;
  double fall;  ///< of the calibrated likelihood, from the estimate to a given point

  answer(const cl::any_likelihood& likelihood, const VectorXd& point,
         cl::variability method = cl::variability::jackknife) {
    const cl::fit_result fit = cl::maximize(likelihood);
    const cl::sandwich_result info = cl::sandwich(likelihood, fit, {.variability = method});
    const cl::calibrated_likelihood calibrated = cl::calibrate(likelihood, fit, info);
    estimate = fit.estimate;
    error = info.standard_error;
    fall = calibrated.value(estimate) - calibrated.value(point);
  }
};

/// Where a parameter is on the boundary, the fits stop at different points of its plateau.
void check_same(const answer& a, const answer& b) {
  for (Index k = 0; k < a.estimate.size(); ++k) {
    REQUIRE(std::isnan(a.error[k]) == std::isnan(b.error[k]));
    if (!std::isnan(a.error[k])) {
      CHECK_THAT(a.estimate[k], WithinAbs(b.estimate[k], 1e-4 * b.error[k]));
      CHECK_THAT(a.error[k], WithinRel(b.error[k], 1e-4));
    }
  }
  CHECK_THAT(a.fall, WithinRel(b.fall, 1e-4));
}

TEST_CASE("the order of rows and columns and the scale of the weights change nothing") {
  const VectorXd alpha{{4.0, 2.5, 0.4, 0.02, 1.5}};
  for (std::uint64_t seed = 1; seed <= 30; ++seed) {
    CAPTURE(seed);
    MatrixXd y = cl::simulate(cl::coles_tawn{}, alpha, {.rows = 57, .variables = 5, .seed = seed});
    y(static_cast<Index>(seed), static_cast<Index>(seed % 5)) = std::nan("");
    const answer expected(cl::pairwise_marginal{cl::coles_tawn{}, y}, alpha);

    MatrixXd shuffled = y;
    for (Index i = 0; i < 57; ++i) {
      shuffled.row(i * 20 % 57) = y.row(i);
    }
    check_same(answer(cl::pairwise_marginal{cl::coles_tawn{}, shuffled}, alpha), expected);

    answer mirrored(cl::pairwise_marginal{cl::coles_tawn{}, y.rowwise().reverse()},
                    alpha.reverse());
    mirrored.estimate.reverseInPlace();
    mirrored.error.reverseInPlace();
    check_same(mirrored, expected);

    for (const double weight : {2.0, 0.1, 1e-9, 1e9}) {
      CAPTURE(weight);
      const cl::pairwise_marginal weighted{
          cl::coles_tawn{}, y, {.weights = std::vector(10, weight)}};
      check_same(answer(weighted, alpha), expected);
      if (seed <= 3) {
        check_same(
            answer(weighted, alpha, cl::variability::automatic),
            answer(cl::pairwise_marginal{cl::coles_tawn{}, y}, alpha, cl::variability::automatic));
      }
    }
  }
}

TEST_CASE("a change of units rescales the answer") {
  for (std::uint64_t seed = 1; seed <= 10; ++seed) {
    const MatrixXd y = correlated_columns(30, seed).array().exp();
    const answer expected(normal_sample(y), VectorXd::Constant(2, 3.0), cl::variability::automatic);
    for (const double unit : {1e-6, 1e6}) {
      answer rescaled(normal_sample(unit * y), VectorXd::Constant(2, 3 * unit),
                      cl::variability::automatic);
      rescaled.estimate /= unit;
      rescaled.error /= unit;
      check_same(rescaled, expected);
    }
  }
}

TEST_CASE("rotating the angles rotates their means") {
  const VectorXd theta{{2.0, 2.0, 1.6, 0.0, 0.0}};
  const cl::bivariate_von_mises model;
  for (std::uint64_t seed = 1; seed <= 20; ++seed) {
    const MatrixXd y = cl::simulate(model, theta, {.rows = 50, .variables = 2, .seed = seed});
    const double turn = std::numbers::pi * static_cast<double>(seed) / 10;
    const MatrixXd turned = y.unaryExpr([turn](double x) { return cl::wrap_angle(x + turn); });
    answer rotated(cl::full_conditional{model, turned}, VectorXd{{2.0, 2.0, 1.6, turn, turn}});
    for (const Index k : {3, 4}) {
      rotated.estimate[k] = cl::wrap_angle(rotated.estimate[k] - turn);
    }
    check_same(rotated, answer(cl::full_conditional{model, y}, theta));
  }
}

TEST_CASE("a simulated J is the same on any number of threads, and agrees with the rows'") {
  const VectorXd alpha{{2.0, 1.0, 0.5, 1.5}};
  const cl::pairwise_marginal likelihood{
      cl::coles_tawn{}, cl::simulate(cl::coles_tawn{}, alpha, {.rows = 1000, .variables = 4})};
  const auto on = [&](int threads) {
    return cl::with_threads(threads, [&] {
      return cl::sandwich(likelihood, cl::maximize(likelihood),
                          {.variability = cl::variability::simulated, .simulations = 300});
    });
  };
  const cl::sandwich_result one = on(1);
  CHECK(one.covariance == on(2).covariance);
  // Each standard error is good to about 4%.
  CHECK(relative_error(one.standard_error,
                       cl::sandwich(likelihood, cl::maximize(likelihood)).standard_error) < 0.2);
}

TEST_CASE("with very unequal eigenvalues the default keeps the sandwich's width") {
  const cl::brown_resnick model{cl::sites::planar(30 * normal_matrix(40, 2, 7))};
  const MatrixXd z = cl::simulate(model, VectorXd{{36.0, 0.62}}, {.rows = 47, .variables = 40});
  const cl::any_likelihood likelihood = cl::two_step(model, cl::rank_margins(z));
  const cl::fit_result fit = cl::maximize(likelihood);
  const cl::sandwich_result info = cl::sandwich(likelihood, fit);
  REQUIRE(info.eigenvalues[0] > 8 * info.eigenvalues[1]);
  const cl::calibrated_likelihood calibrated = cl::calibrate(likelihood, fit, info);

  // Toward smooth = 0 the likelihood levels off, for any range. Divided by lambda alone, it would
  // do so only a few units below its top, and the posterior would spread over that plateau.
  // It is some hundred times as wide as the peak, so 10 units leave it under 1% of the mass.
  const double top = calibrated.value(calibrated.estimate());
  for (const double range : {1e-3, 1.0, 36.0, 1e3}) {
    CHECK(top - calibrated.value(VectorXd{{range, 0.02}}) > 10);
  }
  for (const Index k : {0, 1}) {
    const auto interval = cl::profile_interval(calibrated, fit.parameters[k].name);
    CHECK_THAT(interval.upper - interval.lower, WithinRel(2 * 1.96 * info.standard_error[k], 0.15));
  }
}

TEST_CASE("five angles near zero are refused in degrees and fitted in radians") {
  const MatrixXd degrees{{350.0, 0.0}, {355.0, 350.0}, {0.0, 10.0}, {5.0, 355.0}, {10.0, 5.0}};
  const auto fit = [](const MatrixXd& y) {
    return cl::maximize(cl::restrict(cl::full_conditional{cl::bivariate_von_mises{}, y},
                                     {.fixed = {{"lambda", 0.0}}, .tied = {{"kappa1", "kappa2"}}}));
  };
  CHECK_THROWS_WITH(fit(degrees), Says("degrees"));
  CHECK_THAT(fit(degrees * (std::numbers::pi / 180))["kappa1"], WithinAbs(66.05, 0.005));
}

}  // namespace invariance_tests
