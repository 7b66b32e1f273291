#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <boost/math/special_functions/gamma.hpp>
#include <cmath>
#include <complik/core/any_likelihood.hpp>
#include <complik/inference/calibrate.hpp>
#include <complik/inference/information.hpp>
#include <complik/inference/null_model.hpp>
#include <complik/inference/restrict.hpp>
#include <complik/inference/weighted_chi_squared.hpp>
#include <complik/math/linear_algebra.hpp>
#include <ostream>
#include <string>
#include <vector>

//   std::cout << complik::test(likelihood, fit, info, {.fixed = {{"lambda", 0.0}}});

namespace complik {

/// W is twice the fall in cl under r restrictions, and nu its r weights: the eigenvalues of
/// (A H^-1 A')^-1 A V A', where the rows of A are the restrictions and V is the covariance.
enum class test_kind {
  weighted_chi_squared,  ///< W against its limit law, sum nu_j Z_j^2
  first_moment,          ///< W / mean(nu) on r degrees of freedom
  satterthwaite,         ///< W scaled, and the degrees of freedom chosen, to match two moments
  chandler_bate,         ///< W rescaled along the line from the null to the full estimate
  pace_salvan_sartori,   ///< W rescaled along the score at the null estimate
  wald,                  ///< the restrictions' distance from the estimate, on the natural scale
  score,                 ///< the score against its variance, both at the null estimate
  calibrated,            ///< the plain likelihood ratio of a calibrated likelihood
  small_sample,  ///< that ratio under the default calibration, against an F law if J is noisy
};

[[nodiscard]] inline std::string to_string(test_kind kind) {
  constexpr const char* names[] = {
      "weighted_chi_squared", "first_moment", "satterthwaite", "chandler_bate",
      "pace_salvan_sartori",  "wald",         "score",         "calibrated",
      "small_sample"};
  return names[static_cast<int>(kind)];
}

struct test_result {
  test_kind kind = test_kind::small_sample;
  double statistic = 0;
  double degrees_of_freedom = 0;
  double p_value = 1;
  Eigen::VectorXd weights;        ///< nu, increasing; empty for a calibrated likelihood
  Eigen::VectorXd null_estimate;  ///< the whole of theta; empty for the Wald test
  std::vector<std::string> warnings;
};

namespace detail {

template <deferred = void>
[[nodiscard]] double chi_squared_tail(double degrees_of_freedom, double x) {
  return boost::math::gamma_q(degrees_of_freedom / 2, std::clamp(x, 0.0, 1e300) / 2);
}

/// The likelihood ratio of a calibrated likelihood, with its chi-squared tail.
template <deferred = void>
void add_ratio(test_result& result, const calibrated_likelihood& calibrated, const embedding& map) {
  result.null_estimate =
      map.expand(map.free().empty()
                     ? Eigen::VectorXd()
                     : fit_null(calibrated, calibrated.estimate(), map, result.warnings).estimate);
  result.statistic =
      likelihood_ratio(calibrated, calibrated.estimate(), result.null_estimate, result.warnings);
  result.p_value = chi_squared_tail(result.degrees_of_freedom, result.statistic);
}

/// The tail of a calibrated ratio of r restrictions when J has m degrees of freedom. It is that of
/// r F(r, m) if a rehearsal lends J its shape, and else Hotelling's.
template <deferred = void>
[[nodiscard]] double small_sample_tail(const sandwich_result& info, double r, double statistic) {
  const double m = info.degrees_of_freedom;
  const double left = info.rehearsals > 0 ? m : std::max(m - r + 1, 1.0);
  return weighted_chi_squared_tail(Eigen::VectorXd::Ones(static_cast<Index>(r)),
                                   statistic * info.widening * left / m, left);
}

}  // namespace detail

/// Tests a submodel against the fitted model. All but the score test take H and J from `info`.
template <deferred = void>
[[nodiscard]] test_result test(const any_likelihood& likelihood, const fit_result& fit,
                               const sandwich_result& info, const restrictions& null,
                               test_kind kind = test_kind::small_sample) {
  namespace la = linear_algebra;
  detail::check_same_fit("test", fit, info);
  detail::check_same_likelihood("test", fit, likelihood.value(fit.estimate));
  if (kind == test_kind::calibrated) {
    detail::refuse(
        "test: for test_kind::calibrated, pass calibrate(...) and the restrictions alone");
  }
  test_result result;
  result.kind = kind;
  const detail::embedding map("test", fit.parameters, null);
  const detail::contrasts a(fit, map, result.warnings);
  result.degrees_of_freedom = static_cast<double>(a.gap.size());

  // A parameter on the boundary stands apart from the others, with all but no information and the
  // weight lambda.
  Eigen::MatrixXd inverse = detail::inverse_sensitivity(info);
  Eigen::MatrixXd covariance = info.covariance;
  for (const Index k : fit.boundary) {
    if (a.columns.row(k).isZero(0)) {
      continue;
    }
    if (kind == test_kind::wald || kind == test_kind::chandler_bate ||
        kind == test_kind::pace_salvan_sartori) {
      detail::refuse("test: the ", to_string(kind), " test needs a standard error for ",
                     fit.parameters[k].name, ", which is on the boundary; use the default test");
    }
    inverse(k, k) = 1e6 * (info.interior.empty() ? 1.0 : inverse.trace());
    covariance(k, k) = info.lambda * inverse(k, k);
    result.warnings.push_back("the estimate of " + fit.parameters[k].name +
                              " is on the boundary, where the p-value is approximate");
  }
  const Eigen::MatrixXd naive = la::congruence(inverse, a.columns);
  const Eigen::MatrixXd robust = la::congruence(covariance, a.columns);
  const Eigen::MatrixXd whiten = la::invert_lower(la::cholesky(naive).value()).transpose();
  result.weights = la::symmetric_eigen(la::congruence(robust, whiten), false).values;

  if (kind == test_kind::small_sample) {
    detail::add_ratio(result, calibrate(likelihood, fit, info), map);
    if (info.degrees_of_freedom < infinity) {
      result.p_value = detail::small_sample_tail(info, result.degrees_of_freedom, result.statistic);
    }
    return result;
  }
  if (kind == test_kind::wald) {
    result.statistic = detail::inverse_form(robust, a.gap);
    result.p_value = detail::chi_squared_tail(result.degrees_of_freedom, result.statistic);
    return result;
  }
  const fit_result null_fit = detail::fit_null(likelihood, fit.estimate, map, result.warnings);
  result.null_estimate = map.expand(null_fit.estimate);
  const double w =
      detail::likelihood_ratio(likelihood, fit.estimate, result.null_estimate, result.warnings);
  const auto rescaled = [w](double above, double below) {
    return below > 0 ? w * above / below : 0;
  };
  const double sum = result.weights.sum();
  if (kind == test_kind::weighted_chi_squared) {
    result.statistic = w;
    result.p_value = weighted_chi_squared_tail(result.weights, w);
    return result;
  }
  if (kind == test_kind::first_moment) {
    result.statistic = rescaled(result.degrees_of_freedom, sum);
  } else if (kind == test_kind::satterthwaite) {
    result.statistic = rescaled(sum, result.weights.squaredNorm());
    result.degrees_of_freedom = sum * sum / result.weights.squaredNorm();
  } else if (kind == test_kind::chandler_bate) {
    Eigen::VectorXd x = fit.estimate;
    for (Index k = 0; k < x.size(); ++k) {
      x[k] = detail::difference(fit.parameters[k], x[k], result.null_estimate[k]);
    }
    result.statistic =
        rescaled(detail::inverse_form(robust, a.gap), x.dot(la::times(info.sensitivity, x)));
  } else if (kind == test_kind::score) {
    result.statistic = detail::score_statistic(likelihood, info, map, null_fit, a);
  } else {
    const Eigen::VectorXd step =
        la::transposed_times(a.columns, la::times(inverse, likelihood.score(result.null_estimate)));
    if (!step.allFinite()) {
      detail::refuse("test: the score is not finite at the null estimate; use the default test");
    }
    result.statistic =
        rescaled(detail::inverse_form(robust, step), detail::inverse_form(naive, step));
  }
  result.p_value = detail::chi_squared_tail(result.degrees_of_freedom, result.statistic);
  return result;
}

/// The ordinary likelihood ratio test on a calibrated likelihood, as chandwich's `compare_models`.
template <deferred = void>
[[nodiscard]] test_result test(const calibrated_likelihood& calibrated, const restrictions& null) {
  const fit_result& fit = calibrated.fit();
  test_result result;
  result.kind = test_kind::calibrated;
  const detail::embedding map("test", fit.parameters, null);
  result.degrees_of_freedom =
      static_cast<double>(detail::contrasts(fit, map, result.warnings).gap.size());
  detail::add_ratio(result, calibrated, map);
  return result;
}

inline std::ostream& operator<<(std::ostream& out, const test_result& result) {
  out << detail::text(to_string(result.kind), " test: statistic ", result.statistic, " on ",
                      result.degrees_of_freedom, " degrees of freedom, p = ", result.p_value, '\n');
  detail::print_warnings(out, result.warnings);
  return out;
}

}  // namespace complik
