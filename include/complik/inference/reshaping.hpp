#pragma once

#include <Eigen/Core>
#include <array>
#include <cmath>
#include <complik/core/evaluation.hpp>
#include <complik/core/parameter.hpp>
#include <complik/inference/fit.hpp>
#include <complik/inference/surface.hpp>
#include <complik/math/linear_algebra.hpp>
#include <numbers>
#include <vector>

namespace complik::detail {

/// The horizontal part of a calibration. With x for theta on the scale of the given domains, and
/// t = x + bias - center, the point that stands in for x is
///
///   center + t + (C - I) h(t).
///
/// h(t) is t, but sin t for an angle if the map is `periodic`.
struct reshaping {
  std::vector<parameter> scales;
  Eigen::VectorXd center;
  Eigen::MatrixXd c;
  Eigen::VectorXd bias = Eigen::VectorXd::Zero(center.size());
  bool periodic = false;

  /// t.
  [[nodiscard]] Eigen::VectorXd offset(Eigen::VectorXd x) const {
    for (Index k = 0; k < x.size(); ++k) {
      // A closed end of a domain is infinitely far; at 40 a double cannot tell the difference.
      x[k] = difference(scales[k], std::isinf(x[k]) ? std::copysign(40.0, x[k]) : x[k] + bias[k],
                        center[k]);
    }
    return x;
  }

  /// The theta that stands in for x. Returns false where a linear h carries an angle beyond half a
  /// turn, since the mode would otherwise reappear elsewhere on the circle.
  [[nodiscard]] bool apply(const Eigen::VectorXd& x, Eigen::VectorXd& theta) const {
    theta = shifted(offset(x));
    for (Index k = 0; k < x.size(); ++k) {
      const bool is_cut = scales[k].domain.is_angle() && !periodic;
      if (!(std::abs(theta[k]) <= (is_cut ? std::numbers::pi : 1e300))) {
        return false;
      }
      theta[k] = scales[k].domain.constrain(center[k] + theta[k]).value;
    }
    return true;
  }

  /// Whether a logarithm or a logit lies so far from the center that a density need not be
  /// defined there, although a stretch may lead to it.
  [[nodiscard]] bool is_remote(const Eigen::VectorXd& theta) const {
    for (Index k = 0; k < theta.size(); ++k) {
      const domain& values = scales[k].domain;
      if (has_end(values) && std::abs(values.unconstrain(theta[k]) - center[k]) > 15) {
        return true;
      }
    }
    return false;
  }

  /// Turns derivatives in the stand-in into derivatives in theta, where x = x(theta).
  template <deferred = void>
  void pull_back(const Eigen::VectorXd& x, evaluation& result) const {
    const Index d = x.size();
    const bool second = result.hessian.size() > 0;
    const Eigen::VectorXd t = offset(x);
    Eigen::VectorXd slope(d);
    Eigen::VectorXd bend(d);
    const auto add_bend = [&] {
      for (Index k = 0; k < d && second; ++k) {
        result.hessian(k, k) += bend[k];
      }
    };
    const auto chain = [&](const Eigen::VectorXd& at, bool forward) {
      for (Index k = 0; k < d; ++k) {
        const constrained_value map = scales[k].domain.constrain(at[k]);
        slope[k] = forward ? map.slope : 1 / map.slope;
        bend[k] = result.score[k] * map.curvature * (forward ? 1 : -std::pow(slope[k], 3));
        result.score[k] *= slope[k];
      }
      result.hessian = linear_algebra::rescaled(std::move(result.hessian), slope);
      add_bend();
    };
    chain(moved(center, 1, shifted(t)), true);
    const Eigen::VectorXd pull =
        moved(linear_algebra::transposed_times(c, result.score), -1, result.score);
    Eigen::MatrixXd jacobian = second ? c : Eigen::MatrixXd();
    for (Index k = 0; k < d; ++k) {
      const auto [value, first, curvature] = wave(k, t[k]);
      result.score[k] += first * pull[k];
      bend[k] = curvature * pull[k];
      if (second) {
        jacobian.col(k) *= first;
        jacobian(k, k) += 1 - first;
      }
    }
    if (second) {
      result.hessian = linear_algebra::congruence(result.hessian, jacobian);
    }
    add_bend();
    chain(x, false);
  }

 private:
  /// h and its two derivatives.
  [[nodiscard]] std::array<double, 3> wave(Index k, double t) const {
    if (periodic && scales[k].domain.is_angle()) {
      return {std::sin(t), std::cos(t), -std::sin(t)};
    }
    return {t, 1, 0};
  }

  [[nodiscard]] Eigen::VectorXd shifted(const Eigen::VectorXd& t) const {
    Eigen::VectorXd image = t;
    for (Index k = 0; k < t.size(); ++k) {
      const double h = wave(k, t[k])[0];
      add_multiple(image.data(), h, &c(0, k), t.size());
      image[k] -= h;
    }
    return image;
  }
};

}  // namespace complik::detail
