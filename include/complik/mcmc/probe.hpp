#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <complik/math/linear_algebra.hpp>
#include <complik/mcmc/target.hpp>
#include <optional>

namespace complik::detail {

/// The log density near a target's center, through differences over about one standard deviation.
class surroundings {
 public:
  explicit surroundings(const target& goal)
      : goal_(&goal),
        phi_(goal.center),
        theta_(phi_.size()),
        middle_(goal.unconstrained_log_density(phi_, theta_)) {}

  /// How much the log density grows over a step along axis j and another along axis k.
  [[nodiscard]] double change(Index j, double along_j, Index k = 0, double along_k = 0) {
    phi_ = goal_->center;
    phi_[j] += along_j;
    phi_[k] += along_k;
    return goal_->unconstrained_log_density(phi_, theta_) - middle_;
  }

  [[nodiscard]] double change(const Eigen::VectorXd& step) {
    phi_ = moved(goal_->center, 1, step);
    return goal_->unconstrained_log_density(phi_, theta_) - middle_;
  }

  /// The step along an axis over which the second difference is about 1, in whatever units.
  [[nodiscard]] double unit_step(Index k) {
    const auto bend = [&](double step) {
      const double up = change(k, step);
      const double down = change(k, -step);
      return std::abs(std::isfinite(up + down) ? up + down : 2 * std::max(up, down));
    };
    const double widest = goal_->parameters[k].domain == domain::real() ? 1e30 : 2;
    double step = 1e-4 * std::max(1.0, std::abs(goal_->center[k]));
    while (step < widest && bend(step) < 0.5) {
      step *= 2;
    }
    while (step > 1e-30 && bend(step) > 2) {
      step /= 2;
    }
    return step;
  }

 private:
  const target* goal_;
  Eigen::VectorXd phi_;
  Eigen::VectorXd theta_;
  double middle_;
};

/// Gives a target its first covariance, the inverse of minus its Hessian where that is positive
/// definite and otherwise a diagonal one. A center far outside the bulk is first moved there by
/// Newton steps, since a random walk would spend its warm-up on the way.
template <deferred = void>
void probe(target& goal) {
  const Index d = goal.center.size();
  for (int round = 0; round < 20; ++round) {
    surroundings around(goal);
    Eigen::VectorXd steps(d);
    Eigen::VectorXd slope(d);
    Eigen::MatrixXd precision = Eigen::MatrixXd::Identity(d, d);  // both in units of the steps
    for (Index k = 0; k < d; ++k) {
      steps[k] = around.unit_step(k);
    }
    goal.covariance = linear_algebra::rescaled(precision, steps);
    for (Index k = 0; k < d; ++k) {
      const double up = around.change(k, steps[k]);
      const double down = around.change(k, -steps[k]);
      slope[k] = (up - down) / 2;
      precision(k, k) = -(up + down);
      for (Index j = 0; j < k; ++j) {
        const double both =
            around.change(j, steps[j], k, steps[k]) + around.change(j, -steps[j], k, -steps[k]);
        precision(j, k) = precision(k, j) = -(both + precision(j, j) + precision(k, k)) / 2;
      }
    }
    Eigen::VectorXd move = slope;
    const std::optional<Eigen::MatrixXd> covariance = linear_algebra::inverse(precision);
    // An inverse this large belongs to a flat direction, and is only rounding.
    if (covariance && covariance->trace() < 1e10) {
      goal.covariance = linear_algebra::rescaled(*covariance, steps);
      move = linear_algebra::times(*covariance, slope);
    }
    const double worthwhile = 3 + static_cast<double>(d);
    double promised = dot(slope, move) / 2;
    for (Index k = 0; k < d; ++k) {
      move[k] *= steps[k];
    }
    const auto is_promising = [&] { return promised > worthwhile && promised < infinity; };
    while (is_promising() && around.change(move) < promised / 2) {
      move /= 2;
      promised /= 2;
    }
    if (!is_promising()) {
      return;
    }
    add_multiple(goal.center, 1, move);
  }
}

}  // namespace complik::detail
