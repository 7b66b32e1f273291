#pragma once

#include <Eigen/Core>
#include <cmath>
#include <complik/core/errors.hpp>
#include <complik/core/random.hpp>
#include <complik/mcmc/ellipsoid.hpp>
#include <complik/mcmc/proposal.hpp>
#include <complik/mcmc/target.hpp>

namespace complik {

/// Normal steps from the current point. Warm-up gives them the target's shape, and the size at
/// which 23% are accepted (44% in one dimension).
class random_walk {
 public:
  static constexpr int kind = 0;

  random_walk() = default;

  /// Starts from steps of this covariance, on the unconstrained scale. Without warm-up they stay.
  explicit random_walk(const Eigen::MatrixXd& covariance) : steps_(covariance) {}

  void start(const target& goal) {
    const Index d = goal.center.size();
    if (steps_.size() == 0) {
      steps_ = detail::ellipsoid(goal.covariance);
      steps_.stretch(best_step(d));
    } else if (steps_.size() != d) {
      detail::refuse("random_walk: the covariance is ", steps_.size(), " x ", steps_.size(),
                     " but there are ", d, " parameters");
    }
    normal_.resize(d);
  }

  proposed propose(const Eigen::VectorXd& from, Eigen::VectorXd& to, generator& random) {
    for (double& z : normal_) {
      z = draw_normal(random);
    }
    to = from;
    steps_.add(to.data(), 1, normal_.data());
    return {0, kind};
  }

  void adapt(const warmup_window& window) {
    const Index d = steps_.size();
    const double wanted = 0.234 + 0.206 / static_cast<double>(d);
    const double factor = detail::acceptance_factor(window.acceptance_rate(kind, wanted), wanted);
    steps_.stretch(factor / best_step(d));
    const double precision = steps_.learn(detail::centered(window.points, window.mean),
                                          window.weights, window.effective_size);
    steps_.stretch(best_step(d) * std::sqrt(precision));
  }

 private:
  /// In standard deviations of a normal target (Gelman, Roberts and Gilks, 1996).
  [[nodiscard]] static double best_step(Index d) {
    return 2.38 / std::sqrt(static_cast<double>(d));
  }

  detail::ellipsoid steps_;
  Eigen::VectorXd normal_;
};

}  // namespace complik
