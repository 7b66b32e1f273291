#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <complik/core/errors.hpp>
#include <complik/core/random.hpp>
#include <complik/mcmc/ellipsoid.hpp>
#include <complik/mcmc/proposal.hpp>
#include <complik/mcmc/target.hpp>
#include <utility>

namespace complik::detail {

/// One Metropolis-Hastings chain. It borrows its target.
class alignas(64) markov_chain {
 public:
  /// Starts at a draw that is wider than the target's first guess, so that R-hat means something,
  /// or nearer the center if the density vanishes there.
  markov_chain(const target& goal, const Eigen::VectorXd& center, const ellipsoid& spread,
               const generator& random)
      : goal_(&goal), random_(random), theta_(goal.center.size()) {
    Eigen::VectorXd z(theta_.size());
    double width = 1 + 1 / static_cast<double>(z.size());
    for (int attempt = 0; attempt <= 30 && log_density_ == -infinity; ++attempt, width *= 0.7) {
      for (double& entry : z) {
        entry = draw_normal(random_);
      }
      phi_ = center;
      spread.add(phi_.data(), attempt < 30 ? width : 0, z.data());
      log_density_ = goal.unconstrained_log_density(phi_, theta_);
    }
    other_phi_ = phi_;
    other_theta_ = theta_;
  }

  step_record step() {
    const proposed move = proposal_.propose(phi_, other_phi_, random_);

    if (std::isnan(move.log_ratio) || other_phi_.size() != phi_.size()) {
      refuse("metropolis: from ", goal_->describe(theta_), " the proposal gave ", other_phi_.size(),
             " values and the log ratio ", move.log_ratio, "; it must give ", phi_.size(),
             " values and a number");
    }
    if (move.log_ratio == -infinity) {
      return {move.kind};
    }
    const double candidate = goal_->unconstrained_log_density(other_phi_, other_theta_);
    const double gain = candidate - log_density_ + move.log_ratio;
    const double probability = gain >= 0 ? 1 : gain > -700 ? std::exp(gain) : 0;
    const bool accepted = draw_uniform(random_) < probability;
    if (accepted) {
      phi_.swap(other_phi_);
      theta_.swap(other_theta_);
      log_density_ = candidate;
    }
    return {move.kind, candidate, probability, accepted};
  }

  void use(const any_proposal& proposal) { proposal_ = proposal; }

  [[nodiscard]] const Eigen::VectorXd& phi() const { return phi_; }
  [[nodiscard]] const Eigen::VectorXd& theta() const { return theta_; }

  /// The point that the last step left, or the candidate that it rejected.
  [[nodiscard]] const Eigen::VectorXd& other_phi() const { return other_phi_; }

 private:
  const target* goal_;
  generator random_;
  any_proposal proposal_;
  double log_density_ = -infinity;
  Eigen::VectorXd phi_;
  Eigen::VectorXd theta_;
  Eigen::VectorXd other_phi_;
  Eigen::VectorXd other_theta_;
};

}  // namespace complik::detail
