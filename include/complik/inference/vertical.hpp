#pragma once

#include <Eigen/Core>
#include <cmath>
#include <complik/core/evaluation.hpp>
#include <complik/core/parameter.hpp>
#include <complik/inference/fit.hpp>
#include <complik/math/linear_algebra.hpp>
#include <span>

namespace complik::detail {

/// The vertical part of a calibration (Chandler and Bate, 2007). It changes the curvature of a log
/// likelihood f at its top from `actual` to `wanted`, by scaling its fall in each direction:
///
///   top + (f - top) r,      r = a / b = (x' wanted x) / (x' actual x).
///
/// With t = theta - center, x_k is t_k / (1 + bend_k t_k / 2). A zero bend gives Chandler and
/// Bate's own form. The bend of the unconstrained scale makes x_k proportional to
/// tanh((phi_k - center) / 2), so that a parameter far out on a plateau does not set r for all.
struct vertical_scaling {
  Eigen::VectorXd center;
  Eigen::VectorXd bend;
  double top = 0;
  Eigen::MatrixXd actual;
  Eigen::MatrixXd wanted;

  /// Adjusts an evaluation of f, whose value must be finite.
  void apply(std::span<const parameter> parameters, const Eigen::VectorXd& theta,
             evaluation& result) const {
    const Index d = theta.size();
    Eigen::VectorXd x(d);
    double a = 0;
    double b = 0;
    for (Index j = 0; j < d; ++j) {
      const double t = difference(parameters[j], theta[j], center[j]);
      x[j] = t / (1 + bend[j] * t / 2);
      double wanted_sum = wanted(j, j) * x[j] / 2;
      double actual_sum = actual(j, j) * x[j] / 2;
      for (Index i = 0; i < j; ++i) {
        wanted_sum += wanted(i, j) * x[i];
        actual_sum += actual(i, j) * x[i];
      }
      a += 2 * wanted_sum * x[j];
      b += 2 * actual_sum * x[j];
    }
    if (b <= 1e-10 * std::abs(top)) {  // the fall is mostly rounding, and r has no limit
      result.value = top - a / 2;
      if (result.score.size() > 0) {
        result.score = -linear_algebra::times(wanted, x);
      }
      if (result.hessian.size() > 0) {
        result.hessian = -wanted;
      }
      return;
    }
    if (result.score.size() > 0) {
      differentiate(x, a / b, b, result);
    }
    result.value = top + (result.value - top) * a / b;
  }

 private:
  void differentiate(const Eigen::VectorXd& x, double r, double b, evaluation& result) const {
    const Index d = x.size();
    const double fall = result.value - top;
    const Eigen::VectorXd ax = linear_algebra::times(wanted, x);
    const Eigen::VectorXd bx = linear_algebra::times(actual, x);
    const auto in_x = [&](Index k) { return 2 * (ax[k] - r * bx[k]) / b; };  // dr/dx_k
    const auto root = [&](Index k) { return 1 - bend[k] * x[k] / 2; };       // of dx_k/dtheta_k
    const auto in_theta = [&](Index k) { return in_x(k) * root(k) * root(k); };
    for (Index j = 0; j < result.hessian.cols(); ++j) {
      for (Index i = 0; i < d; ++i) {
        const double slopes = root(i) * root(i) * root(j) * root(j);
        const double second =
            2 * (wanted(i, j) - r * actual(i, j) - in_x(i) * bx[j] - in_x(j) * bx[i]) / b * slopes -
            (i == j ? bend[i] * root(i) * in_theta(i) : 0.0);
        result.hessian(i, j) = r * result.hessian(i, j) + result.score[i] * in_theta(j) +
                               result.score[j] * in_theta(i) + fall * second;
      }
    }
    for (Index k = 0; k < d; ++k) {
      result.score[k] = r * result.score[k] + fall * in_theta(k);
    }
  }
};

}  // namespace complik::detail
