#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <complik/core/random.hpp>
#include <complik/mcmc/hamiltonian.hpp>
#include <complik/mcmc/independence.hpp>
#include <complik/mcmc/mode_mixture.hpp>
#include <complik/mcmc/proposal.hpp>
#include <complik/mcmc/random_walk.hpp>
#include <complik/mcmc/target.hpp>
#include <optional>

namespace complik {

/// At each step, at random, an `independence` proposal or a local one, in shares that warm-up
/// sets by how well the Student t fits. The local move is a `random_walk`; where the t fits badly,
/// parameters are many and the target has a gradient, it is mostly `hamiltonian`. If the target has
/// several modes, half of the steps jump among them.
class mixed_proposal {
 public:
  void start(const target& goal) {
    far_.start(goal);
    near_.start(goal);
    jump_ = detail::mode_mixture(goal);
    // With fewer parameters than this, gradients cost more than they gain.
    if (goal.gradient && goal.center.size() > 8) {
      guided_.emplace().start(goal);
    }
  }

  proposed propose(const Eigen::VectorXd& from, Eigen::VectorXd& to, generator& random) {
    if (!jump_.empty() && draw_uniform(random) < 0.5) {
      return jump_.propose(from, to, random);
    }
    const double choice = draw_uniform(random);
    if (choice < far_share_) {
      return far_.propose(from, to, random);
    }
    if (choice < far_share_ + guided_share_) {
      return guided_->propose(from, to, random);
    }
    return near_.propose(from, to, random);
  }

  void adapt(const warmup_window& window) {
    const double rate = window.acceptance_rate(independence::kind, 0.5);
    const bool was_guided = guided_share_ > 0;

    // A second warm-up means that chains stuck although the rate looked fair.
    has_stuck_ = has_stuck_ || (window.is_first && settled_);
    if (guided_ && rate < (has_stuck_ ? 0.7 : 0.3)) {
      far_share_ = std::clamp(2 * rate, 0.1, 0.7);
      guided_share_ = 0.98 - far_share_;
    } else {
      far_share_ = std::clamp(0.3 + 1.5 * rate, 0.3, 0.95);
      guided_share_ = 0;
    }
    if (window.is_first && rate > 0.9 && !settled_) {
      settled_ = true;  // the first guess is as good as a short warm-up could make it
      return;
    }
    // The worse the fit, the more there is to gain from a longer warm-up.
    const Index enough = rate > 0.7 ? 400 : rate > 0.4 || was_guided ? 800 : 3000;
    settled_ =
        !window.is_first && window.steps_so_far >= enough && (was_guided || guided_share_ == 0);
    far_.adapt(window);
    near_.adapt(window);
    if (guided_) {
      guided_->adapt(window);
    }
  }

  [[nodiscard]] bool settled() const { return settled_; }

 private:
  detail::mode_mixture jump_;
  independence far_;
  random_walk near_;
  std::optional<hamiltonian> guided_;
  double far_share_ = 0.8;
  double guided_share_ = 0;
  bool settled_ = false;
  bool has_stuck_ = false;
};

}  // namespace complik
