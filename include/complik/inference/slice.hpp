#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <complik/inference/fit.hpp>
#include <complik/inference/surface.hpp>
#include <numbers>

namespace complik::detail {

/// The log likelihood along one logarithm or logit through the estimate. Many level off toward an
/// end of the domain, where the curvature at the estimate tells nothing.
class slice {
 public:
  /// Falls are divided by `factor`, the parameter's share of the calibration.
  slice(surface& function, const fit_result& fit, Index k, double factor)
      : function_(function),
        fit_(fit),
        top_(unconstrained(fit.parameters, fit.estimate)),
        k_(k),
        factor_(factor) {}

  /// The root of twice the fall at which one side levels off, as a normal deviate. Beyond 10 it is
  /// infinite.
  [[nodiscard]] double plateau(int side) const {
    const domain& values = fit_.parameters[k_].domain;
    if (!has_end(values)) {
      return infinity;
    }
    double height = 0;
    bool level = false;
    for (double t = 1; t <= farthest && !(level && height > 0.1); t += std::min(t, 4.0)) {
      const double theta = values.constrain(top_[k_] + side * t).value;
      if (!(theta > values.lower() && theta < values.upper())) {
        break;
      }
      const double z = deviate(side * t);
      if (z > 10) {
        return level && z == infinity ? height : infinity;
      }
      level = t > 4 && z - height < 0.01;
      height = std::max(height, z);
    }
    return height;
  }

  /// The phi that halves the mass of a normal law of the deviate, cut off at the plateaus. It is
  /// the estimate if both sides fall far, and else a point where the likelihood has a slope.
  [[nodiscard]] double middle() const {
    const auto mass = [](double z) { return std::erf(z / std::numbers::sqrt2); };
    const double wanted = (mass(plateau(1)) - mass(plateau(-1))) / 2;
    if (std::abs(wanted) < 0.005) {
      return top_[k_];
    }
    const auto falls_short = [&](double t) {
      return mass(deviate(std::copysign(t, wanted))) < std::abs(wanted);
    };
    double inside = 0;
    double outside = 1;
    for (; outside < farthest && falls_short(outside); outside += std::min(outside, 4.0)) {
      inside = outside;
    }
    for (int halving = 0; halving < 6; ++halving) {
      const double t = (inside + outside) / 2;
      (falls_short(t) ? inside : outside) = t;
    }
    return top_[k_] + std::copysign(inside, wanted);
  }

 private:
  static constexpr double farthest = 48;

  [[nodiscard]] double deviate(double t) const {
    Eigen::VectorXd phi = top_;
    phi[k_] += t;
    return std::sqrt(2 * std::max(fit_.value - function_.value(phi), 0.0) / factor_);
  }

  surface& function_;
  const fit_result& fit_;
  Eigen::VectorXd top_;
  Index k_;
  double factor_;
};

}  // namespace complik::detail
