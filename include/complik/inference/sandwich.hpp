#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <complik/core/any_likelihood.hpp>
#include <complik/core/errors.hpp>
#include <complik/inference/fit.hpp>
#include <complik/inference/information.hpp>
#include <complik/inference/ratio.hpp>
#include <complik/inference/rehearsal.hpp>
#include <complik/inference/row_order.hpp>
#include <complik/inference/scores.hpp>
#include <complik/inference/unit_scores.hpp>
#include <complik/math/linear_algebra.hpp>
#include <limits>
#include <optional>
#include <stdexcept>
#include <vector>

//   auto info = complik::sandwich(likelihood, fit, {.clusters = winter});
//   use(info.standard_error, info.lambda);

namespace complik {

namespace detail {

/// With every parameter on the boundary and no rehearsal, the likelihood's factor is the mean of
/// J_kk / H_kk, one-sided, in the distance from the end (1/theta if that is infinite).
[[nodiscard]] inline double boundary_factor(const fit_result& fit, const evaluation& total,
                                            const Eigen::MatrixXd& j) {
  const Index d = fit.estimate.size();
  const Eigen::VectorXd bend = bends(fit.parameters, fit.estimate);
  double factor = 0;
  for (Index k = 0; k < d; ++k) {
    const domain& values = fit.parameters[k].domain;
    const bool finite_end =
        std::isfinite(fit.boundary_side[k] < 0 ? values.lower() : values.upper());
    const double h = total.hessian(k, k) + (finite_end ? 0.0 : 2 * bend[k] * total.score[k]);
    factor += j(k, k) / std::abs(h) / static_cast<double>(d);
  }
  return std::isfinite(factor) ? factor : 0.0;
}

/// There is then no sandwich, but the likelihood still needs its lambda. No term counts for less
/// than its `weight`.
inline void complete_at_boundary(sandwich_result& info, double weight) {
  const Index d = info.estimate.size();
  info.lambda = std::max(info.ratio.trace() / static_cast<double>(d), weight);
  info.ratio = Eigen::MatrixXd::Identity(d, d) * info.lambda;
  info.variability = info.covariance = info.godambe = Eigen::MatrixXd::Zero(d, d);
  info.standard_error = info.lower = info.upper =
      Eigen::VectorXd::Constant(d, std::numeric_limits<double>::quiet_NaN());
  info.reliable = false;
  info.warnings.emplace_back("every parameter is on the boundary, so lambda is only a rough value");
}

/// The rehearsal, unless the model has no simulator or that fails.
template <deferred = void>
[[nodiscard]] std::optional<rehearsal> try_rehearsal(const any_likelihood& likelihood,
                                                     const fit_result& fit, sandwich_result& info,
                                                     const Eigen::VectorXd& factors) {
  try {
    return rehearser<>(likelihood, fit, info.options.seed).run(factors);
  } catch (const no_simulator&) {
    return std::nullopt;
  } catch (const std::invalid_argument& error) {
    info.reliable = info.reliable && !info.first_step;
    info.warnings.push_back(text("the analysis could not be rehearsed on simulated data (",
                                 error.what(), "), so J rests on the real data alone"));
    return std::nullopt;
  }
}

/// H and J at the estimate say little of a logarithm or a logit whose standard error exceeds 3.
inline void judge_spread(sandwich_result& info) {
  const Eigen::VectorXd slope = slopes(info.parameters, info.estimate);
  std::vector<Index> vague = info.interior;
  std::erase_if(vague, [&](Index k) {
    return !has_end(info.parameters[k].domain) || info.standard_error[k] <= 3 * slope[k];
  });
  if (!vague.empty()) {
    info.reliable = false;
    info.warnings.push_back("the data hardly determine " + names_at(info.parameters, vague) +
                            ", so the calibration is rough there");
  }
}

/// J on the natural scale from the ratio, in the interior parameters.
template <deferred = void>
[[nodiscard]] Eigen::MatrixXd variability_of_ratio(const sandwich_result& info) {
  const Eigen::MatrixXd block = linear_algebra::congruence(
      principal_block(info.ratio, info.interior),
      symmetric_roots(principal_block(info.sensitivity, info.interior)).root.transpose());
  Eigen::MatrixXd j = Eigen::MatrixXd::Zero(info.ratio.rows(), info.ratio.rows());
  place_block(j, info.interior, block);
  return j;
}

}  // namespace detail

/// H and J at the estimate, and the covariance, the Godambe information and lambda that they give.
/// The default J is the larger of a rehearsal's and the data's; docs/calibration.md has the rule.
/// Throws if the fit did not converge, if H or J is singular, or if there are no more rows or
/// clusters than parameters and J is not simulated.
template <deferred = void>
[[nodiscard]] sandwich_result sandwich(const any_likelihood& likelihood, const fit_result& fit,
                                       const sandwich_options& options = {}) {
  namespace la = linear_algebra;
  const auto d = std::ssize(likelihood.parameters());
  detail::check_options(options, likelihood.rows(), d);
  const bool by_rows = options.variability != variability::simulated && options.clusters.empty();
  if (by_rows) {
    detail::count_units(likelihood, {}, {});
  }
  detail::check_converged("sandwich", fit);
  check_size("sandwich", likelihood.parameters(), fit.estimate);
  if (d == 0) {
    detail::refuse("sandwich: the likelihood has no free parameter");
  }

  sandwich_result info;
  info.parameters = fit.parameters;
  info.estimate = fit.estimate;
  info.options = options;
  info.method = options.bandwidth
                    ? variability::kernel
                    : (options.variability == variability::automatic ? variability::jackknife
                                                                     : options.variability);
  info.bias.setZero(d);
  info.first_step = likelihood.first_step();
  const detail::observed_scores seen = detail::observe(likelihood, fit, info);
  const Eigen::VectorXd slope = detail::slopes(fit.parameters, fit.estimate);
  const auto ratio_of = [&](const Eigen::MatrixXd& j) {
    return detail::information_ratio::of(detail::in_phi(info, info.sensitivity),
                                         detail::in_phi(info, j), fit, likelihood.weight());
  };

  const bool is_default = detail::is_default(options);
  const std::optional<detail::rehearsal> model =
      is_default ? detail::try_rehearsal(likelihood, fit, info,
                                         ratio_of(la::cross_product(seen.units)).own_factors())
                 : std::nullopt;
  info.rehearsals = model ? model->sets : 0;
  if (by_rows && !options.bandwidth) {
    detail::judge_rows(likelihood, info, seen.units);
  }
  const Eigen::MatrixXd scores = detail::independent_scores(info, seen.units);
  info.variability = la::cross_product(scores);
  const detail::information_ratio data = ratio_of(info.variability);
  const Eigen::MatrixXd whiten = slope.asDiagonal() * data.roots.inverse;
  const bool dependent = !by_rows || info.method == variability::kernel;

  if (model) {
    info.bias = model->bias;
    info.ratio = detail::larger_ratio(model->information.ratio, la::product(scores, whiten),
                                      la::product(by_rows ? seen.units : seen.rows, whiten));
    // The model's J cuts off the half of the data's noise that would narrow an interval.
    info.degrees_of_freedom = dependent ? 2 * info.degrees_of_freedom : infinity;
    if (!model->settled) {
      info.reliable = false;
      info.warnings.emplace_back("the rehearsals did not settle on one calibration");
    }
  } else {
    info.ratio = data.ratio;
    if (info.interior.empty()) {
      info.ratio = Eigen::MatrixXd::Identity(d, d) *
                   detail::boundary_factor(fit, seen.total, info.variability);
    }
    if (info.degrees_of_freedom < infinity) {
      info.degrees_of_freedom =
          detail::satterthwaite(la::product(scores, whiten), info.degrees_of_freedom);
    }
  }
  if (is_default) {
    info.widening = detail::student_widening(info.degrees_of_freedom);
    info.ratio *= info.widening;
  }
  if (info.interior.empty()) {
    detail::complete_at_boundary(info, likelihood.weight());
    return info;
  }
  if (is_default) {
    info.variability = detail::variability_of_ratio(info);
  }
  detail::complete(info, detail::factor_sensitivity(info));
  detail::judge_spread(info);
  return info;
}

}  // namespace complik
