#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <complik/core/any_likelihood.hpp>
#include <complik/inference/maximize.hpp>
#include <complik/inference/restrict.hpp>
#include <complik/inference/sandwich.hpp>
#include <complik/math/linear_algebra.hpp>
#include <string>
#include <vector>

// The parts of a test that concern the null model: its restrictions, its fit and its score.

namespace complik::detail {

/// The maximum under the restrictions, from the full estimate and from the model's own starts.
template <deferred = void>
[[nodiscard]] fit_result fit_null(const any_likelihood& likelihood, const Eigen::VectorXd& estimate,
                                  const embedding& map, std::vector<std::string>& warnings) {
  const any_likelihood null = restricted_likelihood(likelihood, map);
  fit_result best = maximize(null, {.check_scale = false});
  const Eigen::VectorXd near = map.project(estimate);
  if (near.size() > 0 && std::isfinite(null.evaluate(near, {}).value)) {
    fit_result other = maximize(null, {.start = near, .check_scale = false});
    if (other.converged() && (other.value > best.value || !best.converged())) {
      best = std::move(other);
    }
  }
  if (best.status == fit_status::not_identified) {
    warnings.push_back("the null hypothesis leaves " + names_at(best.parameters, best.concerned) +
                       " unidentified, so the test's limit law does not hold");
  } else {
    check_converged("test: under the null hypothesis", best);
  }
  return best;
}

/// Twice the fall from the full maximum to the null one. A null that lies higher shows that the
/// full fit is a local maximum, and the ascent goes on from there.
template <deferred = void>
[[nodiscard]] double likelihood_ratio(const any_likelihood& likelihood,
                                      const Eigen::VectorXd& estimate,
                                      const Eigen::VectorXd& null_estimate,
                                      std::vector<std::string>& warnings) {
  double full = likelihood.value(estimate);
  const double null = likelihood.value(null_estimate);
  if (null - full > 1e-7 * std::abs(full)) {
    full = maximize(likelihood, {.start = null_estimate, .check_scale = false}).value;
    warnings.push_back(
        text("the fit is only a local maximum: from the null estimate the log "
             "likelihood climbs to ",
             std::setprecision(10), full, ", which the test uses; refit from there"));
  }
  return std::max(2 * (full - null), 0.0);
}

/// The restrictions as A theta = c.
struct contrasts {
  Eigen::MatrixXd columns;  ///< A', d x r
  Eigen::VectorXd gap;      ///< A estimate - c

  contrasts(const fit_result& fit, const embedding& map, std::vector<std::string>& warnings) {
    const Index d = fit.estimate.size();
    const Index r = d - std::ssize(map.free());
    if (r == 0) {
      refuse("test: the null hypothesis restricts nothing; fix or tie a parameter");
    }
    columns.setZero(d, r);
    gap.resize(r);
    const Eigen::VectorXd null = map.expand(map.project(fit.estimate));
    for (Index k = 0, j = 0; k < d; ++k) {
      const parameter& entry = fit.parameters[k];
      if (map.source(k) == embedding::fixed) {
        columns(k, j) = 1;
        gap[j++] = difference(entry, fit.estimate[k], null[k]);
        if (null[k] == entry.domain.lower() || null[k] == entry.domain.upper()) {
          warnings.push_back("the null value of " + entry.name +
                             " is an end of its domain, where the p-value is approximate");
        }
      } else if (const Index leader = map.leaders()[map.source(k)]; leader != k) {
        columns(k, j) = 1;
        columns(leader, j) = -1;
        gap[j++] = difference(entry, fit.estimate[k], fit.estimate[leader]);
      }
    }
  }
};

/// x' A^-1 x for a positive definite A.
[[nodiscard]] inline double inverse_form(const Eigen::MatrixXd& a, const Eigen::VectorXd& x) {
  const auto factor = linear_algebra::cholesky(a);
  if (!factor) {
    throw singular_error(
        "test: the variance of the restrictions is singular or not finite; use "
        "the default test, which does not invert it");
  }
  const Eigen::MatrixXd z = linear_algebra::solve_lower(*factor, x);
  return squared_norm(z);
}

/// The generalized score statistic (Boos, 1992): the restrictions' score, less its regression in H
/// on that of the free parameters, against its own variance. All is taken at the null estimate, and
/// J is of the kind that `info` holds.
template <deferred = void>
[[nodiscard]] double score_statistic(const any_likelihood& likelihood, const sandwich_result& info,
                                     const embedding& map, const fit_result& null,
                                     const contrasts& a) {
  namespace la = linear_algebra;
  const Eigen::VectorXd theta = map.expand(null.estimate);
  Eigen::MatrixXd free =
      Eigen::MatrixXd::Zero(theta.size(), null.estimate.size() - std::ssize(null.boundary));
  for (Index j = 0, column = 0; j < null.estimate.size(); column += null.on_boundary(j++) ? 0 : 1) {
    for (Index k = 0; k < theta.size() && !null.on_boundary(j); ++k) {
      free(k, column) = map.source(k) == j ? 1 : 0;
    }
  }
  const evaluation total = likelihood.evaluate(theta, {.order = 2});
  Eigen::MatrixXd efficient = a.columns;
  if (free.cols() > 0) {
    const Eigen::MatrixXd h_free = la::product(-total.hessian, free);
    const auto factor = la::cholesky(la::cross_product(free, h_free));
    if (!factor) {
      throw singular_error("test: H is singular at the null estimate; use the default test");
    }
    efficient -=
        la::product(free, la::cholesky_solve(*factor, la::cross_product(h_free, a.columns)));
  }
  Eigen::MatrixXd scores = la::product(
      info.method == variability::simulated
          ? simulated_scores(likelihood, theta, info.options)
          : find_units(info.options.clusters, likelihood.rows()).sum(likelihood.row_scores(theta)),
      efficient);
  const Eigen::VectorXd score = la::transposed_times(efficient, total.score);
  if (info.method != variability::kernel) {
    return inverse_form(la::cross_product(scores), score);
  }
  center_columns(scores);  // or a false null would pass for a long memory
  return inverse_form(
      la::cross_product(
          info.options.bandwidth
              ? moving_sums(scores, info.bandwidth)
              : cosine_projections(
                    scores, std::max(cosine_count(scores), scores.rows() / (info.bandwidth + 1)))),
      score);
}

}  // namespace complik::detail
