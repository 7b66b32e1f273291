#pragma once

#include <Eigen/Core>
#include <complik/core/errors.hpp>
#include <complik/core/parallel.hpp>
#include <complik/core/parameter.hpp>
#include <complik/core/priors.hpp>
#include <complik/math/linear_algebra.hpp>
#include <complik/mcmc/draws.hpp>
#include <complik/mcmc/probe.hpp>
#include <complik/mcmc/proposal.hpp>
#include <complik/mcmc/random_walk.hpp>
#include <complik/mcmc/sampler.hpp>
#include <complik/mcmc/summary.hpp>
#include <complik/mcmc/target.hpp>
#include <concepts>
#include <cstdint>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

// Metropolis-Hastings on any log density:
//
//     auto gamma = [](const Eigen::VectorXd& x) { return 2 * std::log(x[0]) - x[0]; };
//     auto sample = metropolis(gamma, Eigen::VectorXd::Ones(1),
//                              {.parameters = {{"x", domain::positive()}}, .seed = 1});
//     std::cout << summarize(sample);

namespace complik {

struct metropolis_options {
  /// Names and domains, for a log density that brings none. By default all are real.
  std::vector<parameter> parameters = {};
  /// By default a `random_walk`, and for a `posterior` a `mixed_proposal`.
  any_proposal proposal = {};
  Index draws = 1000;  ///< in each chain, after warm-up
  Index chains = 4;
  std::uint64_t seed = 1;
  std::optional<int> threads = std::nullopt;  ///< at most; results do not depend on it
  /// Steps of each chain. By default until the proposal has settled, or max(1000, 200 d).
  std::optional<Index> warmup = std::nullopt;
  progress_callback progress = {};
};

/// Samples a target from its center. A covariance that is not given is found by differences.
template <deferred = void>
[[nodiscard]] draws metropolis(target goal, const metropolis_options& options = {}) {
  const Index d = std::ssize(goal.parameters);
  detail::check_run("metropolis", d, options.draws, options.chains, options.warmup,
                    options.threads);
  check_size("metropolis", goal.parameters, goal.center);
  Eigen::VectorXd theta = natural(goal.parameters, goal.center);
  if (goal.unconstrained_log_density(goal.center, theta) == -infinity) {
    detail::refuse("metropolis: the log density is minus infinity at the start, ",
                   goal.describe(theta), "; start strictly inside the support");
  }
  if (goal.covariance.size() == 0) {
    detail::probe(goal);
  } else if (goal.covariance.rows() != d) {
    detail::refuse("metropolis: the covariance has ", goal.covariance.rows(),
                   " rows but there are ", d, " parameters");
  }
  return with_threads(options.threads, [&] {
    detail::sampler chains(std::move(goal),
                           options.proposal.empty() ? random_walk() : options.proposal,
                           options.chains, options.seed, options.progress);
    chains.warm_up(options.warmup, options.draws);
    chains.draw_until(options.draws);
    return chains.result();
  });
}

/// Samples the distribution with this log density, known up to a constant, from chains scattered
/// around `start`. Both are on the natural scale: the sampler moves on the unconstrained one and
/// adds the Jacobian itself. Chains call the density from several threads at once, unless
/// `.threads = 1`. Minus infinity rejects a point; NaN is an error.
template <log_density_type LogDensity, std::convertible_to<Eigen::VectorXd> Start>
[[nodiscard]] draws metropolis(const LogDensity& log_density, const Start& from,
                               const metropolis_options& options = {}) {
  // Were its type not deduced, g++ would take the options of a posterior for a start.
  const Eigen::VectorXd& start = from;
  target goal{options.parameters, [&](const Eigen::VectorXd& theta) { return log_density(theta); }};
  if (goal.parameters.empty()) {
    if constexpr (requires { goal.parameters = log_density.parameters(); }) {
      goal.parameters = log_density.parameters();
    } else {
      goal.parameters = detail::numbered("theta", start.size());
    }
  }
  check_domain("metropolis", goal.parameters, start);
  goal.center = unconstrained(goal.parameters, start);
  return metropolis(std::move(goal), options);
}

}  // namespace complik
