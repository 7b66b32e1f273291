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
#include <complik/inference/ratio.hpp>
#include <complik/math/linear_algebra.hpp>
#include <utility>
#include <vector>

// H and the scores behind J, as the options of `sandwich` ask for them.

namespace complik::detail {

/// With fewer rows or clusters than this, a result is in doubt.
inline constexpr Index fewest_units = 30;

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

/// Whether J is the default one, with a rehearsal and an allowance for few units.
[[nodiscard]] inline bool is_default(const sandwich_options& options) {
  return !options.bandwidth && (options.variability == variability::automatic ||
                                options.variability == variability::kernel);
}

/// The scores of the rows, the units or the simulated data sets, with zeros on the boundary, and
/// the total's derivatives.
struct observed_scores {
  evaluation total;
  Eigen::MatrixXd rows;  ///< kept only beside clusters
  Eigen::MatrixXd units;
};

/// Fills in H, the interior and the count of units, and corrects scores for leverage if J asks.
template <deferred = void>
[[nodiscard]] observed_scores observe(const any_likelihood& likelihood, const fit_result& fit,
                                      sandwich_result& info) {
  const Eigen::VectorXd& theta = fit.estimate;
  const Index d = theta.size();
  const bool simulated = info.method == variability::simulated;
  const units groups = find_units(info.options.clusters, likelihood.rows());

  // One pass gives everything, as long as the rows' Hessians are few enough to keep.
  const bool keep_hessians = !simulated && d <= 40 && likelihood.rows() * d * d <= 4'000'000;
  evaluation rows;
  if (!simulated) {
    rows = likelihood.evaluate(theta, {.order = keep_hessians ? 2 : 1, .by_row = true});
  }
  observed_scores seen{keep_hessians ? totals(rows) : likelihood.evaluate(theta, {.order = 2}),
                       groups.of_row.empty() ? Eigen::MatrixXd() : rows.row_scores,
                       simulated ? simulated_scores(likelihood, theta, info.options)
                                 : groups.sum(std::move(rows.row_scores))};
  check_same_likelihood("sandwich", fit, seen.total.value);
  info.units = simulated ? likelihood.rows_used() : count_units(likelihood, groups, seen.units);
  if (!simulated && info.units < fewest_units) {
    info.reliable = false;
    info.warnings.push_back(text("the data's J rests on only ", info.units, " ", groups.name(),
                                 ", so the width of intervals is itself uncertain"));
  }

  Eigen::VectorXd keep = Eigen::VectorXd::Zero(d);
  for (Index k = 0; k < d; ++k) {
    if (!fit.on_boundary(k)) {
      info.interior.push_back(k);
      keep[k] = 1;
    }
  }
  info.sensitivity =
      linear_algebra::rescaled(linear_algebra::symmetrized(scaled(seen.total.hessian, -1)), keep);
  if (info.interior.empty()) {
    center_columns(seen.units);
    return seen;
  }
  if (is_default(info.options) &&
      !linear_algebra::cholesky(principal_block(info.sensitivity, info.interior))) {
    const Eigen::MatrixXd raised =
        at_least(in_phi(info, info.sensitivity), least_information(fit, likelihood.weight()));
    info.sensitivity =
        linear_algebra::rescaled(raised, keep.cwiseQuotient(slopes(fit.parameters, theta)));
  }
  for (const Index k : fit.boundary) {
    seen.units.col(k).setZero();
    if (seen.rows.size() > 0) {
      seen.rows.col(k).setZero();
    }
  }
  if (!simulated && !info.options.bandwidth && info.method != variability::empirical) {
    const sensitivity_roots roots = factor_sensitivity(info);
    seen.units = keep_hessians
                     ? jackknife_scores(seen.units, groups.sum(std::move(rows.row_hessians)),
                                        bends(fit.parameters, theta), roots)
                     : jackknife_scores_by_series(likelihood, theta, groups, seen.units, roots);
  }
  return seen;
}

}  // namespace complik::detail
