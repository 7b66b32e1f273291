#pragma once

#include <Eigen/Core>
#include <complik/bayes/mode.hpp>
#include <complik/bayes/posterior.hpp>
#include <complik/core/errors.hpp>
#include <complik/core/parallel.hpp>
#include <complik/inference/information.hpp>
#include <complik/inference/stretch.hpp>
#include <complik/mcmc/draws.hpp>
#include <complik/mcmc/metropolis.hpp>
#include <complik/mcmc/mixed_proposal.hpp>

namespace complik {

/// Samples a posterior from around its mode, by default with a `mixed_proposal`.
template <deferred = void>
[[nodiscard]] draws metropolis(const posterior& density, metropolis_options options = {}) {
  if (!options.parameters.empty()) {
    detail::refuse("metropolis: a posterior brings its own parameters; leave that option out");
  }
  if (options.proposal.empty()) {
    options.proposal = mixed_proposal();
  }
  return metropolis(with_threads(options.threads, [&] { return detail::sampling_target(density); }),
                    options);
}

/// Shaby's open-faced sandwich, for draws already made under `calibration::none`.
template <deferred = void>
[[nodiscard]] draws open_faced_sandwich(const sandwich_result& info, const draws& uncalibrated) {
  detail::check_drawn("open_faced_sandwich", uncalibrated);
  return {info.parameters, open_faced_sandwich(info, uncalibrated.matrix()), uncalibrated.chains(),
          uncalibrated.acceptance_rate()};
}

}  // namespace complik
