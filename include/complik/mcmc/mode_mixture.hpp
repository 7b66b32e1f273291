#pragma once

#include <Eigen/Core>
#include <cmath>
#include <complik/core/random.hpp>
#include <complik/math/linear_algebra.hpp>
#include <complik/mcmc/ellipsoid.hpp>
#include <complik/mcmc/proposal.hpp>
#include <complik/mcmc/target.hpp>
#include <numbers>
#include <vector>

namespace complik::detail {

/// Candidates that ignore the current point: a Student t at each of the target's modes. Light modes
/// are proposed more often than their shares, which are only approximate.
class mode_mixture {
 public:
  static constexpr int kind = 3;

  mode_mixture() = default;

  explicit mode_mixture(const target& goal)
      : frame_{goal.parameters, {}}, degrees_(4 + static_cast<double>(goal.parameters.size())) {
    for (const target_mode& mode : goal.modes) {
      const double weight = 0.7 * mode.share + 0.3 / static_cast<double>(goal.modes.size());
      const ellipsoid spread(mode.covariance);
      parts_.push_back({mode.center, spread, weight, std::log(weight) - spread.log_volume()});
    }
  }

  [[nodiscard]] bool empty() const { return parts_.empty(); }

  /// Of each weighted component, up to a constant.
  [[nodiscard]] Eigen::VectorXd log_densities(const Eigen::VectorXd& phi) const {
    Eigen::VectorXd values(std::ssize(parts_));
    for (Index m = 0; m < values.size(); ++m) {
      Eigen::VectorXd gap = frame_.offset(phi, parts_[m].center);
      values[m] =
          parts_[m].log_peak - (degrees_ + static_cast<double>(phi.size())) / 2 *
                                   std::log1p(parts_[m].spread.whiten(gap.data()) / degrees_);
    }
    return values;
  }

  proposed propose(const Eigen::VectorXd& from, Eigen::VectorXd& to, generator& random) const {
    auto part = parts_.begin();
    for (double left = draw_uniform(random); left > part->weight && part + 1 != parts_.end();) {
      left -= (part++)->weight;
    }
    Eigen::VectorXd z(to.size());
    for (double& entry : z) {
      entry = draw_normal(random);
    }
    to = part->center;
    part->spread.add(to.data(), std::sqrt(degrees_ / (2 * draw_gamma(random, degrees_ / 2))),
                     z.data());
    // On the circle a component's density is that of one turn; the rest is thrown away.
    for (Index k = 0; k < to.size(); ++k) {
      if (frame_.parameters[k].domain.is_angle() &&
          std::abs(to[k] - part->center[k]) >= std::numbers::pi) {
        return {-infinity, kind};
      }
    }
    return {log_density(from) - log_density(to), kind};
  }

 private:
  struct component {
    Eigen::VectorXd center;
    ellipsoid spread;
    double weight;
    double log_peak;
  };

  [[nodiscard]] double log_density(const Eigen::VectorXd& phi) const {
    const Eigen::VectorXd values = log_densities(phi);
    const double highest = values.maxCoeff();
    double sum = 0;
    for (const double value : values) {
      sum += std::exp(value - highest);
    }
    return highest + std::log(sum);
  }

  target frame_;
  double degrees_ = 0;
  std::vector<component> parts_;
};

}  // namespace complik::detail
