#include <boost/math/distributions/fisher_f.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <complik/inference/hypothesis.hpp>

#include "inference/analysis.hpp"
#include "support/catch.hpp"

namespace hypothesis_tests {

using namespace toys;
namespace la = cl::linear_algebra;
using cl::calibration;
using cl::test_kind;

double f_tail(double above, double below, double x) {
  return cdf(complement(boost::math::fisher_f(above, below), x));
}

/// The p-value of the hypothesis that the first r coefficients are zero.
double p_of_zeros(const cl::any_likelihood& likelihood, Index r,
                  const cl::sandwich_options& options = {},
                  test_kind kind = test_kind::small_sample) {
  const cl::fit_result fit = cl::maximize(likelihood);
  cl::restrictions null;
  for (Index k = 0; k < r; ++k) {
    null.fixed.push_back({fit.parameters[k].name, 0.0});
  }
  return cl::test(likelihood, fit, cl::sandwich(likelihood, fit, options), null, kind).p_value;
}

TEST_CASE("the weighted chi-squared law has its closed forms, far into the tail") {
  for (const Index r : {1, 2, 3, 10, 500}) {
    for (const double share :
         {1e-6, 0.1, 0.9, 1.0, 1.1, 2.0, 3.0 + 200.0 / static_cast<double>(r)}) {
      const double x = share * static_cast<double>(r);
      CAPTURE(r, x);
      CHECK_THAT(cl::weighted_chi_squared_tail(VectorXd::Constant(r, 7.0), 7 * x),
                 WithinRel(boost::math::gamma_q(static_cast<double>(r) / 2, x / 2), 1e-9));
    }
  }
  for (const double b : {0.5, 1e-3, 1e-8}) {  // a sum of two exponentials
    for (const double x : {1e-4, 0.5, 3.0, 80.0}) {
      CHECK_THAT(cl::weighted_chi_squared_tail(VectorXd{{1.0, 1.0, b, b}}, x),
                 WithinRel((std::exp(-x / 2) - b * std::exp(-x / (2 * b))) / (1 - b), 1e-9));
    }
  }
  CHECK(cl::weighted_chi_squared_tail(VectorXd::Ones(2), 0) == 1);
}

TEST_CASE("for a quadratic likelihood every test reduces to its closed form") {
  const analysis a{regression(uneven_errors(47))};
  const auto run = [&](const cl::restrictions& null, test_kind kind) {
    return cl::test(a.likelihood, a.fit, a.info, null, kind);
  };
  const double z = (a.fit["b0"] - 0.2) / a.info.standard_error[0];
  for (const test_kind kind :
       {test_kind::weighted_chi_squared, test_kind::first_moment, test_kind::satterthwaite,
        test_kind::chandler_bate, test_kind::pace_salvan_sartori, test_kind::wald}) {
    CHECK_THAT(run({.fixed = {{"b0", 0.2}}}, kind).p_value,
               WithinRel(std::erfc(std::abs(z) / std::numbers::sqrt2), 1e-8));
  }

  const cl::restrictions null{.fixed = {{"b2", 0.1}}, .tied = {{"b0", "b1"}}};
  const MatrixXd contrasts{{1.0, 0.0}, {-1.0, 0.0}, {0.0, 1.0}};
  const VectorXd gap{{a.fit["b0"] - a.fit["b1"], a.fit["b2"] - 0.1}};
  const MatrixXd robust = la::congruence(a.info.covariance, contrasts);
  const MatrixXd naive_information =
      la::inverse(la::congruence(la::inverse(a.info.sensitivity).value(), contrasts)).value();
  const double wald = gap.dot(la::times(la::inverse(robust).value(), gap));
  const double w = gap.dot(la::times(naive_information, gap));
  const MatrixXd ratio = la::product(naive_information, robust);
  for (const test_kind kind :
       {test_kind::chandler_bate, test_kind::pace_salvan_sartori, test_kind::wald}) {
    CHECK_THAT(run(null, kind).p_value, WithinRel(std::exp(-wald / 2), 1e-8));
  }
  CHECK_THAT(cl::test(a.with(calibration::magnitude_and_shape), null).statistic,
             WithinRel(wald, 1e-8));
  CHECK_THAT(run(null, test_kind::weighted_chi_squared).statistic, WithinRel(w, 1e-8));
  CHECK_THAT(run(null, test_kind::first_moment).statistic, WithinRel(2 * w / ratio.trace(), 1e-8));
  const double squares = la::product(ratio, ratio).trace();
  const cl::test_result matched = run(null, test_kind::satterthwaite);
  CHECK_THAT(matched.degrees_of_freedom, WithinRel(ratio.trace() * ratio.trace() / squares, 1e-8));
  CHECK_THAT(matched.statistic, WithinRel(w * ratio.trace() / squares, 1e-8));
  CHECK_THROWS_WITH(run({}, test_kind::wald), Says("restricts nothing"));
}

TEST_CASE("for least squares the score test is the robust Lagrange multiplier test") {
  const MatrixXd y = uneven_errors(50);
  const auto residuals = [&](Index column) -> VectorXd {  // on the first two covariates
    MatrixXd part = y.leftCols(3);
    part.col(2) = y.col(column);
    return y.col(column) - la::times(y.leftCols(2), cl::maximize(regression(part)).estimate);
  };
  const VectorXd e = residuals(2).cwiseProduct(residuals(3));
  const regression likelihood(y);
  const cl::fit_result fit = cl::maximize(likelihood);
  const auto statistic = [&](const cl::sandwich_options& options) {
    return cl::test(likelihood, fit, cl::sandwich(likelihood, fit, options),
                    {.fixed = {{"b2", 0.0}}}, test_kind::score)
        .statistic;
  };
  CHECK_THAT(statistic({}), WithinRel(e.sum() * e.sum() / e.squaredNorm(), 1e-9));
  cl::sandwich_options pairs;
  for (Index i = 0; i < 80; ++i) {
    pairs.clusters.push_back(i % 40);
  }
  CHECK_THAT(statistic(pairs),
             WithinRel(e.sum() * e.sum() / (e.head(40) + e.tail(40)).squaredNorm(), 1e-9));
  CHECK_THAT(statistic({.bandwidth = 1}),
             WithinRel(e.sum() * e.sum() / (e.array() - e.mean()).square().sum(), 1e-9));
}

TEST_CASE("with a divisor the weighted law is Fisher's F, or a sum of two") {
  for (const double m : {2.0, 3.7, 30.0, 1e5}) {
    for (const double x : {1e-9, 0.3, 0.99, 1.01, 3.0, 20.0}) {
      CAPTURE(m, x);
      for (const int r : {1, 2, 5, 40}) {
        CHECK_THAT(cl::weighted_chi_squared_tail(VectorXd::Constant(r, 7.0), 7 * r * x, m),
                   WithinRel(f_tail(r, m, x), 1e-8));
      }
      CHECK_THAT(cl::weighted_chi_squared_tail(VectorXd{{1.0, 1.0, 0.1, 0.1}}, x, m),
                 WithinRel((f_tail(2, m, x / 2) - 0.1 * f_tail(2, m, x / 0.2)) / 0.9, 1e-8));
    }
  }
  CHECK_THAT(cl::weighted_chi_squared_tail(VectorXd::Ones(1), 1e30, 4),
             WithinRel(f_tail(1, 4, 1e30), 1e-8));
  CHECK_THROWS_WITH(cl::weighted_chi_squared_tail(VectorXd::Ones(1), 1, 0), Says("freedom"));
}

TEST_CASE("for the mean of a light-tailed sample the default test is Student's") {
  const Index n = 12;
  const auto size = static_cast<double>(n);
  MatrixXd y = MatrixXd::Ones(n, 2);
  y.col(1) = VectorXd::LinSpaced(n, -0.5, 1.5);
  const double squares = (y.col(1).array() - 0.5).square().sum();
  // The jackknife's variance is n / (n - 1) times Student's.
  const double variance = squares / (size - 1) * size / (size - 1);
  CHECK_THAT(p_of_zeros(regression(y), 1, {.variability = cl::variability::jackknife}),
             WithinRel(f_tail(1, size - 1, size * 0.25 / variance), 1e-7));
}

TEST_CASE("on 25 simulated rows with uneven errors the default test is near its level") {
  const auto size = [](Index r, test_kind kind) {
    constexpr int sets = 3000;  // a standard error of 0.4 points
    double rejected = 0;
    for (int set = 0; set < sets; ++set) {
      MatrixXd y = normal_matrix(25, 4, 7000 + set);
      y.col(3).array() *= (1 + y.col(1).array().square()).sqrt();
      y.col(0).swap(y.col(set % 3));  // the coefficients take turns
      rejected += p_of_zeros(regression(y), r, {}, kind) < 0.05 ? 1 : 0;
    }
    return rejected / sets;
  };
  CHECK_THAT(size(1, test_kind::small_sample), WithinAbs(0.05, 0.015));
  CHECK(std::abs(size(3, test_kind::small_sample) - 0.05) < 0.02);
}

TEST_CASE("the default test is unmoved by the weights' scale and by repeats within clusters") {
  MatrixXd y = uneven_errors(51);
  y.col(3) = (y.col(3).array() + 0.3 * y.col(0).array() > 0).cast<double>();
  const cl::sandwich_options rows{.variability = cl::variability::jackknife};
  cl::sandwich_options copies = rows;
  for (Index i = 0; i < 160; ++i) {
    copies.clusters.push_back(i % 80);
  }
  for (const Index r : {1, 3}) {
    const double p = p_of_zeros(regression(y, true), r, rows);
    CHECK_THAT(p_of_zeros(regression(y, true, 0.1), r, rows), WithinRel(p, 1e-6));
    CHECK_THAT(p_of_zeros(regression(y.replicate(2, 1), true), r, copies), WithinRel(p, 1e-6));
  }
}

TEST_CASE("the default test's p-value keeps falling as the null moves away") {
  const analysis a{normal_sample(correlated_columns(30, 52))};
  double last = 1;
  for (const double sd : {1.0, 0.7, 0.3, 0.01}) {
    const double p = cl::test(a.likelihood, a.fit, a.info, {.fixed = {{"sd", sd}}}).p_value;
    CHECK(p < last);
    last = p;
  }
  CHECK(last < 1e-10);
}

TEST_CASE("with a simulated J the default test of a quadratic likelihood is Wald's") {
  const regression likelihood(uneven_errors(53));
  const cl::fit_result fit = cl::maximize(likelihood);
  const auto info = cl::sandwich(likelihood, fit, {.variability = cl::variability::simulated});
  const cl::restrictions null{.tied = {{"b0", "b1", "b2"}}};
  CHECK_THAT(cl::test(likelihood, fit, info, null).p_value,
             WithinRel(cl::test(likelihood, fit, info, null, test_kind::wald).p_value, 1e-8));
}

}  // namespace hypothesis_tests
