#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <complik/core/parameter.hpp>

namespace complik::detail {

/// A map of uncorrelated standard variables that lets the spread of each depend on the others, as
/// a range's does on a smoothness. In turn, z_i is multiplied by exp(sum of b_ji z_j over j != i).
/// Until it is fitted it is the identity, and costs nothing.
class funnel {
 public:
  /// Applies the map, and returns its log Jacobian.
  double apply(double* z) const {
    double log_jacobian = 0;
    for (Index i = 0; i < slopes_.cols(); ++i) {
      const double exponent = log_scale(i, z);
      z[i] *= std::exp(exponent);
      log_jacobian += exponent;
    }
    return log_jacobian;
  }

  /// Undoes the map, and returns the log Jacobian of `apply`.
  double undo(double* z) const {
    double log_jacobian = 0;
    for (Index i = slopes_.cols() - 1; i >= 0; --i) {
      const double exponent = log_scale(i, z);
      z[i] *= std::exp(-exponent);
      log_jacobian += exponent;
    }
    return log_jacobian;
  }

  /// Takes a share of a step of Fisher scoring toward weighted points, a column each, that are on
  /// the scale before the map.
  void nudge(const Eigen::MatrixXd& z, const Eigen::VectorXd& weights, double share) {
    if (slopes_.size() == 0) {
      slopes_.setZero(z.rows(), z.rows());
    }
    for (Index s = 0; s < z.cols(); ++s) {
      for (Index i = 0; i < z.rows(); ++i) {
        const double excess = share * weights[s] * (std::min(z(i, s) * z(i, s), reach * reach) - 1);
        for (Index j = 0; j < z.rows(); ++j) {
          slopes_(j, i) += j == i ? 0 : excess * std::clamp(z(j, s), -reach, reach) / 2;
        }
      }
    }
  }

 private:
  static constexpr double reach = 3;

  [[nodiscard]] double log_scale(Index i, const double* z) const {
    double sum = 0;
    for (Index j = 0; j < slopes_.rows(); ++j) {
      sum += slopes_(j, i) * std::clamp(z[j], -reach, reach);
    }
    return std::clamp(sum, -1.0, 1.0);
  }

  Eigen::MatrixXd slopes_;
};

}  // namespace complik::detail
