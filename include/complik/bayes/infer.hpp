#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <complik/bayes/mode.hpp>
#include <complik/bayes/posterior.hpp>
#include <complik/bayes/result.hpp>
#include <complik/core/any_likelihood.hpp>
#include <complik/core/errors.hpp>
#include <complik/core/parallel.hpp>
#include <complik/core/priors.hpp>
#include <complik/inference/calibrate.hpp>
#include <complik/inference/maximize.hpp>
#include <complik/inference/sandwich.hpp>
#include <complik/mcmc/mixed_proposal.hpp>
#include <complik/mcmc/sampler.hpp>
#include <complik/mcmc/summary.hpp>
#include <cstdint>
#include <iomanip>
#include <optional>
#include <utility>
#include <vector>

// maximize, sandwich, calibrate, metropolis and summarize in one call:
//
//     auto result = complik::infer(likelihood, {.seed = 1});
//     std::cout << result;

namespace complik {

struct infer_options {
  /// For `maximize`. By default the model's starts.
  std::optional<Eigen::VectorXd> start = std::nullopt;

  /// These four are for `sandwich`.
  complik::variability variability = sandwich_options().variability;
  std::vector<Index> clusters = {};
  std::optional<Index> bandwidth = std::nullopt;
  Index simulations = sandwich_options().simulations;

  complik::calibration calibration = complik::calibration::magnitude_and_shape;
  complik::prior prior = {};  ///< by default the model's

  Index draws = 1000;  ///< in each chain, before the diagnostics are first looked at
  Index chains = 4;
  std::uint64_t seed = 1;
  std::optional<int> threads = std::nullopt;   ///< at most; results do not depend on it
  std::optional<Index> warmup = std::nullopt;  ///< steps of each chain; by default as needed

  /// Chains are prolonged until every bulk and tail ESS >= `min_ess` and every R-hat <=
  /// `max_rhat`, up to this length: by default 64,000, or less if that keeps over 2e7 numbers.
  std::optional<Index> max_draws = std::nullopt;
  double min_ess = 400;
  double max_rhat = 1.01;

  double level = 0.95;  ///< of the summary's intervals
  progress_callback progress = {};
  data_checks checks = {};  ///< for `maximize`
};

namespace detail {

/// Refuses bad options before any work is done, and returns the cap on each chain's length.
inline Index check_inference(const any_likelihood& likelihood, const infer_options& options) {
  const Index d = std::ssize(likelihood.parameters());
  check_run("infer", d, options.draws, options.chains, options.warmup, options.threads);
  check_level("infer", options.level);
  if (!(options.min_ess >= 0) || !(options.max_rhat > 1) || options.max_draws.value_or(1) < 1) {
    refuse("infer: min_ess is ", options.min_ess, ", max_rhat ", options.max_rhat,
           " and max_draws ", options.max_draws ? text(*options.max_draws) : "unset",
           "; they must be at least 0, above 1 and at least 1");
  }
  const Index usual = std::min<Index>(64'000, 20'000'000 / (options.chains * d));
  const Index cap = options.max_draws.value_or(std::max(usual, options.draws));
  check_run("infer", d, cap, options.chains, options.warmup, options.threads);
  static_cast<void>(posterior(likelihood, chosen_prior("infer", likelihood, options.prior)));
  return cap;
}

/// A result that so far holds the fit.
[[nodiscard]] inline inference_result begin_result(fit_result fit, const infer_options& options) {
  inference_result result;
  result.calibration = options.calibration;
  result.warnings = fit.warnings;
  if (!fit.converged()) {
    result.doubts.emplace_back(fit.at_top() ? "the likelihood has no maximum, so the prior speaks"
                                            : "the fit did not converge");
  } else if (!fit.boundary.empty()) {
    result.doubts.emplace_back("an estimate is on a boundary, so the calibration is rough");
  }
  result.fit = std::move(fit);
  return result;
}

inline void add_sandwich(inference_result& result, sandwich_result info) {
  result.warnings = followed_by(std::move(result.warnings), info.warnings);
  if (!info.reliable) {
    result.doubts.emplace_back(info.units < fewest_units && info.method != variability::simulated
                                   ? "there are too few rows or clusters"
                                   : "the calibration is in doubt");
  }
  result.info = std::move(info);
}

/// A result that so far holds the fit and its sandwich. If the fit failed, or H or J is singular,
/// `info` is empty and the last warning says why.
template <deferred = void>
[[nodiscard]] inference_result fit_with_sandwich(const any_likelihood& likelihood,
                                                 const infer_options& options) {
  const sandwich_options for_sandwich{.variability = options.variability,
                                      .clusters = options.clusters,
                                      .bandwidth = options.bandwidth,
                                      .simulations = options.simulations,
                                      .seed = options.seed};
  // What `sandwich` would refuse only after the fit, such as too few rows, is refused at once.
  check_options(for_sandwich, likelihood.rows(), std::ssize(likelihood.parameters()));
  if (options.variability != variability::simulated && options.clusters.empty()) {
    count_units(likelihood, {}, {});
  }
  inference_result result;
  with_threads(options.threads, [&] {
    result = begin_result(maximize(likelihood, {.start = options.start, .checks = options.checks}),
                          options);
    result.info.first_step = likelihood.first_step();
    try {
      if (result.fit.at_top()) {
        add_sandwich(result, sandwich(likelihood, result.fit, for_sandwich));
      }
    } catch (const singular_error& error) {
      result.doubts = {"H or J is singular"};
      result.warnings.emplace_back(error.what());
    }
  });
  return result;
}

/// Samples until the diagnostics pass or the chains have `cap` draws.
template <deferred = void>
void sample_until_mixed(const target& goal, const infer_options& options, Index cap,
                        inference_result& result) {
  sampler chains(goal, mixed_proposal(), options.chains, options.seed, options.progress);
  chains.warm_up(options.warmup, std::min(options.draws, cap));
  int fresh_starts = options.warmup ? 0 : 2;
  for (Index length = std::min(options.draws, cap);;) {
    chains.draw_until(length);
    result.draws = chains.result();
    result.summary = summarize(result.draws, options.level);
    result.warmup = chains.warmup_steps();
    const weakest_link worst(result.summary);
    result.mixed = worst.ess >= options.min_ess && worst.rhat <= options.max_rhat;
    if (result.mixed) {
      return;
    }
    if (length == cap) {
      result.doubts.emplace_back("the chains did not converge");
      result.warnings.push_back(text(
          "the chains did not converge within the cap of ", cap, " draws each: R-hat is ",
          std::setprecision(4), worst.rhat, " for ", worst.rhat_of, " (at most ", options.max_rhat,
          " wanted) and the effective sample size ", std::lround(worst.ess), " for ", worst.ess_of,
          " (at least ", options.min_ess, " wanted); raise max_draws, or use a firmer prior"));
      return;
    }
    // Chains this slow have met a region that warm-up missed, so the proposal is fitted again.
    if (fresh_starts > 0 && length >= 200 &&
        worst.ess < 0.05 * static_cast<double>(length * options.chains)) {
      --fresh_starts;
      chains.warm_up_again();
      length = std::min(cap, 2 * length);
    } else {
      const double shortfall =
          std::max(options.min_ess / (worst.ess + 1), (worst.rhat - 1) / (options.max_rhat - 1));
      const double longer = std::clamp(1.2 * shortfall, 1.5, 3.0) * static_cast<double>(length);
      length = std::min(cap, static_cast<Index>(std::ceil(longer)));
    }
  }
}

}  // namespace detail

/// The calibrated posterior from a fit and a sandwich that are at hand. The options for `maximize`
/// and `sandwich` are not used.
template <deferred = void>
[[nodiscard]] inference_result infer(const any_likelihood& likelihood, const fit_result& fit,
                                     const sandwich_result& info,
                                     const infer_options& options = {}) {
  const Index cap = detail::check_inference(likelihood, options);
  inference_result result = detail::begin_result(fit, options);
  detail::add_sandwich(result, info);
  with_threads(options.threads, [&] {
    const calibrated_likelihood calibrated = calibrate(likelihood, fit, info, options.calibration);
    const posterior density(calibrated, options.prior);
    result.priors = density.prior().describe(density.parameters());
    const target goal = detail::sampling_target(density);
    detail::sample_until_mixed(goal, options, cap, result);
    detail::judge_modes(goal, result);
    detail::judge_top(calibrated, result);
    detail::judge_prior(density, result);
  });
  return result;
}

/// From a likelihood to its calibrated posterior. Bad input throws: a wrong option, no prior, data
/// off the model's scale, too few rows, a NaN density. All else is told by the result.
template <deferred = void>
[[nodiscard]] inference_result infer(const any_likelihood& likelihood,
                                     const infer_options& options = {}) {
  detail::check_inference(likelihood, options);
  const inference_result fitted = detail::fit_with_sandwich(likelihood, options);
  return fitted.info.estimate.size() > 0 ? infer(likelihood, fitted.fit, fitted.info, options)
                                         : fitted;
}

}  // namespace complik
