#pragma once

#include <Eigen/Core>
#include <cmath>
#include <complik/core/evaluation.hpp>
#include <complik/core/parameter.hpp>
#include <complik/inference/fit.hpp>
#include <complik/math/linear_algebra.hpp>
#include <numbers>
#include <utility>
#include <vector>

namespace complik::detail {

/// The horizontal part of a calibration: x -> center + C (x - center), where x is theta on the
/// scale of the given domains.
class reshaping {
 public:
  reshaping(std::vector<parameter> scales, const Eigen::VectorXd& estimate, Eigen::MatrixXd c)
      : scales_(std::move(scales)), center_(unconstrained(scales_, estimate)), c_(std::move(c)) {}

  [[nodiscard]] const std::vector<parameter>& scales() const { return scales_; }

  /// The theta that stands in for x. Returns false where an angle is carried beyond half a turn,
  /// since the mode would otherwise reappear elsewhere on the circle.
  [[nodiscard]] bool apply(const Eigen::VectorXd& x, Eigen::VectorXd& theta) const {
    if (!shift(x, theta)) {
      return false;
    }
    for (Index k = 0; k < x.size(); ++k) {
      theta[k] = scales_[k].domain.constrain(theta[k]).value;
    }
    return true;
  }

  /// Turns derivatives in the stand-in into derivatives in theta, where x = x(theta).
  template <deferred = void>
  void pull_back(const Eigen::VectorXd& x, evaluation& result) const {
    const Index d = x.size();
    const bool second = result.hessian.size() > 0;
    Eigen::VectorXd image;
    static_cast<void>(shift(x, image));
    Eigen::VectorXd slope(d);
    const auto chain = [&](const Eigen::VectorXd& at, bool forward) {
      Eigen::VectorXd bend(d);
      for (Index k = 0; k < d; ++k) {
        const constrained_value map = scales_[k].domain.constrain(at[k]);
        slope[k] = forward ? map.slope : 1 / map.slope;
        bend[k] = result.score[k] * map.curvature * (forward ? 1 : -std::pow(slope[k], 3));
        result.score[k] *= slope[k];
      }
      if (second) {
        result.hessian = linear_algebra::rescaled(std::move(result.hessian), slope);
        for (Index k = 0; k < d; ++k) {
          result.hessian(k, k) += bend[k];
        }
      }
    };
    chain(image, true);
    result.score = linear_algebra::transposed_times(c_, result.score);
    if (second) {
      result.hessian = linear_algebra::congruence(result.hessian, c_);
    }
    chain(x, false);
  }

 private:
  bool shift(const Eigen::VectorXd& x, Eigen::VectorXd& image) const {
    const Index d = x.size();
    image.setZero(d);
    for (Index j = 0; j < d; ++j) {
      // A closed end of a domain is infinitely far; at 40 a double cannot tell the difference.
      const double offset =
          std::isinf(x[j]) ? std::copysign(40.0, x[j]) : difference(scales_[j], x[j], center_[j]);
      for (Index i = 0; i < d; ++i) {
        image[i] += c_(i, j) * offset;
      }
    }
    for (Index k = 0; k < d; ++k) {
      if (!(std::abs(image[k]) <= (scales_[k].domain.is_angle() ? std::numbers::pi : 1e300))) {
        return false;
      }
      image[k] += center_[k];
    }
    return true;
  }

  std::vector<parameter> scales_;
  Eigen::VectorXd center_;
  Eigen::MatrixXd c_;
};

}  // namespace complik::detail
