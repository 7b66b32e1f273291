#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <complik/core/any_likelihood.hpp>
#include <complik/core/errors.hpp>
#include <complik/core/parallel.hpp>
#include <complik/core/random.hpp>
#include <complik/inference/fit.hpp>
#include <complik/inference/information.hpp>
#include <complik/inference/jackknife.hpp>
#include <complik/inference/serial.hpp>
#include <complik/math/linear_algebra.hpp>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

//   auto info = complik::sandwich(likelihood, fit, {.clusters = winter});
//   use(info.standard_error, info.lambda);

namespace complik {

namespace detail {

inline void check_options(const sandwich_options& options, Index rows, Index d) {
  const variability method = options.variability;
  if (method == variability::expected) {
    refuse("sandwich: the expected H and J come from expected_information");
  }
  if (!options.clusters.empty() && std::ssize(options.clusters) != rows) {
    refuse("sandwich: there are ", options.clusters.size(), " cluster labels for ", rows, " rows");
  }
  if (!options.clusters.empty() &&
      (method == variability::kernel || method == variability::simulated || options.bandwidth)) {
    refuse(
        "sandwich: clusters go with the jackknife or the empirical J, not with a kernel or "
        "simulation");
  }
  if (options.bandwidth && method != variability::kernel && method != variability::automatic) {
    refuse("sandwich: a bandwidth goes with the kernel J, not the ", to_string(method), " one");
  }
  if (options.bandwidth && (*options.bandwidth < 1 || *options.bandwidth * (d + 1) > rows)) {
    refuse("sandwich: the bandwidth is ", *options.bandwidth, ", but ", rows, " rows and ", d,
           " parameters allow 1 to ", rows / (d + 1));
  }
  if (method == variability::simulated && options.simulations <= d + 1) {
    refuse("sandwich: ", options.simulations, " simulations cannot estimate J for ", d,
           " parameters; use some hundreds");
  }
}

[[nodiscard]] inline units find_units(const std::vector<Index>& clusters, Index rows) {
  std::vector<Index> labels = clusters;
  std::sort(labels.begin(), labels.end());
  labels.erase(std::unique(labels.begin(), labels.end()), labels.end());
  units groups{clusters.empty() ? rows : std::ssize(labels), clusters};
  for (Index& label : groups.of_row) {
    label = std::lower_bound(labels.begin(), labels.end(), label) - labels.begin();
  }
  return groups;
}

/// Throws unless more units than parameters have a score.
inline Index count_units(const any_likelihood& likelihood, const units& groups,
                         const Eigen::MatrixXd& scores) {
  Index count = groups.of_row.empty() ? likelihood.rows_used() : 0;
  for (Index i = 0; i < groups.count && !groups.of_row.empty(); ++i) {
    count += row_of(scores, i).isZero(0) ? 0 : 1;
  }
  if (const auto d = std::ssize(likelihood.parameters()); count <= d) {
    const char* unit = groups.name();
    refuse("sandwich: too few ", unit, ": ", count, " ", unit, " cannot estimate J for ", d,
           " parameters, which takes more than ", d, "; use more, or variability::simulated");
  }
  return count;
}

inline void center_columns(Eigen::MatrixXd& x) {
  for (Index j = 0; j < x.cols(); ++j) {
    center(x.col(j).data(), x.rows());
  }
}

/// Scores at theta of data drawn at theta, scaled so that their squares sum to J.
template <deferred = void>
[[nodiscard]] Eigen::MatrixXd simulated_scores(const any_likelihood& likelihood,
                                               const Eigen::VectorXd& theta,
                                               const sandwich_options& options) {
  Eigen::MatrixXd scores(options.simulations, theta.size());
  parallel_for(options.simulations, [&](Index b) {
    generator random = make_generator(options.seed, b);
    const evaluation drawn =
        likelihood.with_data(likelihood.simulate(theta, random)).evaluate(theta, {.order = 1});
    for (Index k = 0; k < theta.size(); ++k) {
      if (!std::isfinite(drawn.value) || !std::isfinite(drawn.score[k])) {
        refuse("sandwich: simulated data set ", b + 1,
               " has no finite score; check the model's simulator against its density");
      }
      scores(b, k) = drawn.score[k];
    }
  });
  center_columns(scores);
  scores /= std::sqrt(static_cast<double>(options.simulations - 1));
  return scores;
}

/// With every parameter on the boundary there is no sandwich, but the likelihood still needs its
/// weight. It is the mean of J_kk / H_kk, one-sided, in the distance from the end (1/theta if that
/// is infinite).
inline void weigh_at_boundary(sandwich_result& info, const fit_result& fit, const evaluation& total,
                              const Eigen::MatrixXd& j) {
  const Index d = info.estimate.size();
  const Eigen::VectorXd bend = bends(info.parameters, info.estimate);
  info.lambda = 0;
  for (Index k = 0; k < d; ++k) {
    const domain& values = info.parameters[k].domain;
    const bool finite_end =
        std::isfinite(fit.boundary_side[k] < 0 ? values.lower() : values.upper());
    const double h = total.hessian(k, k) + (finite_end ? 0.0 : 2 * bend[k] * total.score[k]);
    info.lambda += j(k, k) / std::abs(h) / static_cast<double>(d);
  }
  if (!(info.lambda > 0 && info.lambda < infinity)) {
    throw singular_error("sandwich: every parameter is on the boundary, where H or J is singular");
  }
  info.variability = info.covariance = info.godambe = Eigen::MatrixXd::Zero(d, d);
  info.standard_error = Eigen::VectorXd::Constant(d, std::numeric_limits<double>::quiet_NaN());
  info.reliable = false;
  info.warnings.emplace_back("every parameter is on the boundary, so lambda is only a rough value");
}

/// J from the units' scores, by the method that `info` names or that their order calls for.
template <deferred = void>
[[nodiscard]] Eigen::MatrixXd sum_scores(sandwich_result& info, const Eigen::MatrixXd& scores,
                                         const sandwich_options& options) {
  if (options.bandwidth) {
    info.bandwidth = *options.bandwidth;
    return bartlett_sum(scores, info.bandwidth);
  }
  if (!options.clusters.empty() || info.method == variability::simulated) {
    return linear_algebra::cross_product(scores);
  }
  const Index d = scores.cols();
  const correlogram serial(scores);
  const row_order order = judge_order(serial, scores.rows(), d);
  if (order != row_order::independent) {
    const std::string found = text("the row scores are autocorrelated (", std::setprecision(2),
                                   serial.at(1), " at lag 1)");
    if (order == row_order::sorted) {
      info.warnings.push_back(
          found + " over long stretches, as if the rows were sorted or had a trend; " +
          (info.method == variability::kernel
               ? "the kernel J is then unreliable"
               : "J takes them as independent, so if they are not, give clusters"));
    } else if (options.variability == variability::automatic) {
      info.method = variability::kernel;
      info.warnings.push_back(found + ", so J takes the rows as a time series; if their order " +
                              "means nothing, ask for the jackknife J");
    } else if (info.method != variability::kernel) {
      info.warnings.push_back(found + " but J takes the rows as independent, so intervals are " +
                              "too narrow; use the kernel J, or clusters");
    }
    info.reliable = order == row_order::serial && info.method == variability::kernel;
  }
  if (info.method != variability::kernel) {
    return linear_algebra::cross_product(scores);
  }
  info.bandwidth = std::min(2 * serial.memory(), scores.rows() / std::max<Index>(d + 1, 4));
  info.bandwidth = std::max<Index>(info.bandwidth, 1);
  return prewhitened_bartlett_sum(scores, serial.at(1), info.bandwidth);
}

}  // namespace detail

/// H and J at the estimate, and the covariance, the Godambe information and lambda that they give.
/// Throws if the fit did not converge, if H or J is singular, or if there are no more rows or
/// clusters than parameters and J is not simulated.
template <deferred = void>
[[nodiscard]] sandwich_result sandwich(const any_likelihood& likelihood, const fit_result& fit,
                                       const sandwich_options& options = {}) {
  const Index n = likelihood.rows();
  const auto d = std::ssize(likelihood.parameters());
  const Eigen::VectorXd& theta = fit.estimate;
  detail::check_options(options, n, d);
  const bool simulated = options.variability == variability::simulated;
  const detail::units groups = detail::find_units(options.clusters, n);
  if (!simulated && options.clusters.empty()) {
    detail::count_units(likelihood, groups, {});
  }
  detail::check_converged("sandwich", fit);
  check_size("sandwich", likelihood.parameters(), theta);
  if (d == 0) {
    detail::refuse("sandwich: the likelihood has no free parameter");
  }

  sandwich_result info;
  info.parameters = fit.parameters;
  info.estimate = theta;
  info.options = options;
  info.method = options.bandwidth
                    ? variability::kernel
                    : (options.variability == variability::automatic ? variability::jackknife
                                                                     : options.variability);

  // One pass gives everything, as long as the rows' Hessians are few enough to keep.
  const bool keep_hessians = !simulated && d <= 40 && n * d * d <= 4'000'000;
  evaluation rows;
  if (!simulated) {
    rows = likelihood.evaluate(theta, {.order = keep_hessians ? 2 : 1, .by_row = true});
  }
  const evaluation total =
      keep_hessians ? detail::totals(rows) : likelihood.evaluate(theta, {.order = 2});
  detail::check_same_likelihood("sandwich", fit, total.value);
  Eigen::MatrixXd scores = simulated ? detail::simulated_scores(likelihood, theta, options)
                                     : groups.sum(std::move(rows.row_scores));
  info.units = simulated ? likelihood.rows_used() : detail::count_units(likelihood, groups, scores);
  if (!simulated && info.units < 30) {
    info.warnings.push_back(detail::text("J rests on only ", info.units, " ", groups.name(),
                                         ", so intervals may be too narrow"));
  }

  Eigen::VectorXd keep = Eigen::VectorXd::Zero(d);
  for (Index k = 0; k < d; ++k) {
    if (!fit.on_boundary(k)) {
      info.interior.push_back(k);
      keep[k] = 1;
    }
  }
  info.sensitivity = linear_algebra::rescaled(
      linear_algebra::symmetrized(detail::scaled(total.hessian, -1)), keep);
  if (info.interior.empty()) {
    detail::center_columns(scores);
    detail::weigh_at_boundary(info, fit, total, detail::sum_scores(info, scores, options));
    return info;
  }
  const detail::sensitivity_roots roots = detail::factor_sensitivity(info);
  for (const Index k : fit.boundary) {
    std::fill_n(scores.col(k).data(), scores.rows(), 0.0);
  }
  if (!simulated && !options.bandwidth && info.method != variability::empirical) {
    scores = keep_hessians
                 ? detail::jackknife_scores(scores, groups.sum(std::move(rows.row_hessians)),
                                            detail::bends(fit.parameters, theta), roots)
                 : detail::jackknife_scores_by_series(likelihood, theta, groups, scores, roots);
  }
  info.variability = linear_algebra::rescaled(detail::sum_scores(info, scores, options), keep);
  detail::complete(info, roots);
  return info;
}

}  // namespace complik
