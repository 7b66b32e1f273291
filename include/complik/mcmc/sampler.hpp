#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <chrono>
#include <cmath>
#include <complik/core/errors.hpp>
#include <complik/core/parallel.hpp>
#include <complik/core/random.hpp>
#include <complik/mcmc/chain.hpp>
#include <complik/mcmc/draws.hpp>
#include <complik/mcmc/proposal.hpp>
#include <complik/mcmc/target.hpp>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

namespace complik {

/// How far each chain has come in its present phase. `total` grows if the phase is prolonged.
struct progress {
  bool warming_up = false;
  Index done = 0;
  Index total = 0;
};

/// Called on the thread that started the run, several times a second and at the end of each phase.
/// An exception from it ends the run and reaches the caller.
using progress_callback = std::function<void(const progress&)>;

namespace detail {

/// The most numbers that one run may keep, 8 GB of them.
inline constexpr double most_numbers = 1e9;

inline constexpr Index most_adapted = 2000;

inline void check_run(std::string_view caller, Index parameters, Index length, Index chains,
                      std::optional<Index> warmup, std::optional<int> threads) {
  const auto at_least = [&](const char* name, Index value, Index least) {
    if (value < least) {
      refuse(caller, ": ", name, " must be at least ", least, ", but is ", value);
    }
  };
  at_least("the number of parameters", parameters, 1);
  at_least("draws", length, 1);
  at_least("chains", chains, 1);
  at_least("warmup", warmup.value_or(0), 0);
  at_least("threads", threads.value_or(1), 1);
  if (!warmup && parameters > most_adapted) {
    refuse(caller, ": ", parameters, " parameters pass the limit of ", most_adapted,
           " for the default warm-up, whose memory grows with their square; give its length");
  }
  const Index longest = std::max(length, warmup.value_or(0));
  if (chains > 10000 ||
      static_cast<double>(longest) * static_cast<double>(chains * parameters) > most_numbers) {
    refuse(caller, ": ", chains, " chains of ", longest, " steps in ", parameters,
           " parameters pass the limit of 10000 chains and ", most_numbers,
           " numbers; ask for fewer");
  }
}

/// Chains that warm up together and can be prolonged. Each has its own generator, and they meet
/// only between windows, so that results do not depend on threads or on the progress callback.
class sampler {
 public:
  sampler(target goal, any_proposal proposal, Index chains, std::uint64_t seed,
          progress_callback report)
      : goal_(std::move(goal)), proposal_(std::move(proposal)), report_(std::move(report)) {
    proposal_.start(goal_);
    const ellipsoid spread(goal_.covariance);
    chains_.reserve(chains);
    for (Index c = 0; c < chains; ++c) {
      const generator random = make_generator(seed, first_stream + c);
      if (goal_.modes.empty()) {
        chains_.emplace_back(goal_, goal_.center, spread, random);
      } else {
        const target_mode& start = goal_.modes[c % goal_.modes.size()];
        chains_.emplace_back(goal_, start.center, ellipsoid(start.covariance), random);
      }
      chains_.back().use(proposal_);
    }
  }
  sampler(const sampler&) = delete;  // the chains point to `goal_`
  sampler& operator=(const sampler&) = delete;
  ~sampler() = default;

  /// Adapts the proposal after each of a series of growing windows: for `steps` steps a chain, or
  /// by default until it has settled. A long run of `draws` repays a better fit, and meets rarer
  /// corners of the target, so it gets more.
  void warm_up(std::optional<Index> steps, Index draws) {
    const Index least = steps.value_or((draws - 1000) / 10);
    const Index limit = steps.value_or(std::max<Index>(1000, 200 * goal_.center.size()));
    Index length = std::max<Index>(10, 100 / std::ssize(chains_));
    for (; warmed_ < limit && (warmed_ < least || !proposal_.settled()); length += 3 * length / 5) {
      adapt(limit - warmed_ < 2 * length ? limit - warmed_ : length, steps.value_or(0),
            warmed_ == 0);
    }
  }

  /// Drops the draws so far, at least 200 a chain, and warms up for about as many steps again.
  void warm_up_again() {
    const Index unit = length_ / 10;
    const Index planned = warmed_ + 10 * unit;
    dropped_ += length_;
    length_ = 0;
    kept_.clear();
    for (Index k = 1; k <= 4; ++k) {
      adapt(k * unit, planned, k == 1);
    }
  }

  /// Prolongs each chain to this many draws.
  void draw_until(Index length) {
    kept_.resize(chains_.size());
    for (record& one : kept_) {
      one.values.resize(length * goal_.center.size());
    }
    run(length - length_, {false, length_, length}, [&](Index c, Index first, Index last) {
      for (Index s = first; s < last; ++s) {
        kept_[c].accepted += chains_[c].step().accepted ? 1 : 0;
        const Eigen::VectorXd& theta = chains_[c].theta();
        std::copy_n(theta.data(), theta.size(), &kept_[c].values[(length_ + s) * theta.size()]);
      }
    });
    length_ = length;
  }

  [[nodiscard]] draws result() const {
    const Index d = goal_.center.size();
    Eigen::MatrixXd values(length_ * std::ssize(chains_), d);
    double accepted = 0;
    Index row = 0;
    for (const record& one : kept_) {
      accepted += static_cast<double>(one.accepted);
      for (Index s = 0; s < length_; ++s, ++row) {
        for (Index k = 0; k < d; ++k) {
          values(row, k) = one.values[s * d + k];
        }
      }
    }
    return {goal_.parameters, std::move(values), std::ssize(chains_),
            accepted / static_cast<double>(row)};
  }

  /// The steps of each chain that were not kept.
  [[nodiscard]] Index warmup_steps() const { return warmed_ + dropped_; }

 private:
  /// Clear of the streams from which a program may have simulated its data under the same seed.
  static constexpr std::uint64_t first_stream = std::uint64_t{1} << 62U;

  struct alignas(64) record {
    std::vector<double> values;
    Index accepted = 0;
  };

  /// One window of warm-up, out of `planned` steps if their number is known.
  void adapt(Index length, Index planned, bool is_first) {
    const Index d = goal_.center.size();
    const Index count = std::ssize(chains_);
    warmup_window window;
    window.points.resize(d, count * (length + 1));
    window.weights.setZero(window.points.cols());
    window.steps.resize(count * length);
    std::vector<Index> origins(window.steps.size());  // the column that each step starts from
    std::vector<Index> current(count);
    for (Index c = 0; c < count; ++c) {
      current[c] = count * length + c;
      window.points.col(current[c]) = chains_[c].phi();
    }
    const progress before{true, warmed_, std::max(planned, warmed_ + length)};
    run(length, before, [&](Index c, Index first, Index last) {
      Index here = current[c];
      for (Index s = c * length + first; s < c * length + last; ++s) {
        const step_record step = chains_[c].step();
        const Eigen::VectorXd& rejected = chains_[c].other_phi();
        window.points.col(s) =
            step.accepted || !(squared_norm(rejected) < infinity) ? chains_[c].phi() : rejected;
        window.weights[s] = step.probability;
        window.weights[here] += 1 - step.probability;
        window.steps[s] = step;
        origins[s] = here;
        here = step.accepted ? s : here;
      }
      current[c] = here;
    });
    warmed_ += length;
    window.is_first = is_first;
    window.steps_so_far = warmed_ * count;
    describe(window, origins);
    proposal_.adapt(window);
    for (markov_chain& one : chains_) {
      one.use(proposal_);
    }
  }

  /// Has each chain c do `work(c, first, last)` for stretches that make up `steps` steps.
  void run(Index steps, progress state, const std::function<void(Index, Index, Index)>& work) {
    using clock = std::chrono::steady_clock;
    for (Index first = 0; first < steps;) {
      const Index last = report_ ? std::min(steps, first + stretch_) : steps;
      const clock::time_point begun = clock::now();
      parallel_for(std::ssize(chains_), [&](Index c) { work(c, first, last); });
      if (report_) {
        const std::chrono::duration<double> taken = clock::now() - begun;
        const double tenth = 0.1 * static_cast<double>(last - first) / (taken.count() + 1e-9);
        stretch_ = std::clamp<Index>(static_cast<Index>(tenth), 1, 2 * stretch_);
        state.done += last - first;
        report_(state);
      }
      first = last;
    }
  }

  /// Fills in the moments and the effective size, which is that of an autoregression with the
  /// same variance and mean squared jump.
  void describe(warmup_window& window, const std::vector<Index>& origins) const {
    const Index d = goal_.center.size();
    const auto steps = static_cast<double>(origins.size());
    window.weights /= steps;
    window.mean.resize(d);
    window.sd.resize(d);
    double mixing = 0;  // 1 - autocorrelation, averaged over the parameters
    for (Index k = 0; k < d; ++k) {
      Eigen::VectorXd x = row_of(window.points, k);
      if (goal_.parameters[k].domain.is_angle()) {
        unwrap(x, window.weights);
        set_row(window.points, k, x);
      }
      window.mean[k] = dot(x, window.weights);
      double variance = 0;
      for (Index s = 0; s < x.size(); ++s) {
        variance += window.weights[s] * (x[s] - window.mean[k]) * (x[s] - window.mean[k]);
      }
      double jumps = 0;
      for (Index s = 0; s < std::ssize(origins); ++s) {
        jumps += window.steps[s].probability * (x[s] - x[origins[s]]) * (x[s] - x[origins[s]]);
      }
      window.sd[k] = std::sqrt(variance);
      mixing += jumps > 0 ? std::min(1.0, jumps / (2 * steps * variance)) : 0;
    }
    mixing /= static_cast<double>(d);
    window.effective_size = static_cast<double>(chains_.size()) + 1 + steps * mixing / (2 - mixing);
  }

  target goal_;
  any_proposal proposal_;
  progress_callback report_;
  std::vector<markov_chain> chains_;
  std::vector<record> kept_;
  Index warmed_ = 0;
  Index dropped_ = 0;
  Index length_ = 0;
  Index stretch_ = 1;
};

}  // namespace detail

}  // namespace complik
