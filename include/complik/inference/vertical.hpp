#pragma once

#include <Eigen/Core>
#include <cmath>
#include <complik/core/any_likelihood.hpp>
#include <complik/inference/fit.hpp>
#include <complik/math/linear_algebra.hpp>

namespace complik::detail {

/// Chandler and Bate's (2007) vertical scaling. It changes the curvature of a log likelihood at its
/// top from `actual` to `wanted`, by scaling its fall in each direction x = theta - center:
///
///   top + (cl - top) r,      r = (x' wanted x) / (x' actual x).
struct vertical_scaling {
  Eigen::VectorXd center;
  double top = 0;
  Eigen::MatrixXd actual;
  Eigen::MatrixXd wanted;

  [[nodiscard]] evaluation evaluate(const any_likelihood& likelihood, const Eigen::VectorXd& theta,
                                    int order) const {
    const Index d = theta.size();
    evaluation result = likelihood.evaluate(theta, {.order = order});
    if (!std::isfinite(result.value)) {
      return result;
    }
    Eigen::VectorXd x(d);
    for (Index k = 0; k < d; ++k) {
      x[k] = difference(likelihood.parameters()[k], theta[k], center[k]);
    }
    const Eigen::VectorXd wanted_x = linear_algebra::times(wanted, x);
    const Eigen::VectorXd actual_x = linear_algebra::times(actual, x);
    const double form = dot(x, actual_x);
    if (form <= 1e-10 * std::abs(top)) {  // r has no limit here, but the product does
      result.value = top - dot(x, wanted_x) / 2;
      if (order > 0) {
        result.score = scaled(wanted_x, -1);
      }
      if (order > 1) {
        result.hessian = scaled(wanted, -1);
      }
      return result;
    }

    const double r = dot(x, wanted_x) / form;
    const Eigen::VectorXd slope = scaled(moved(wanted_x, -r, actual_x), 2 / form);
    const double fall = result.value - top;
    for (Index j = 0; j < result.hessian.cols(); ++j) {
      for (Index i = 0; i < d; ++i) {
        const double bend =
            2 / form *
            (wanted(i, j) - r * actual(i, j) - slope[i] * actual_x[j] - slope[j] * actual_x[i]);
        result.hessian(i, j) = r * result.hessian(i, j) + result.score[i] * slope[j] +
                               result.score[j] * slope[i] + fall * bend;
      }
    }
    for (Index k = 0; k < result.score.size(); ++k) {
      result.score[k] = r * result.score[k] + fall * slope[k];
    }
    result.value = top + r * fall;
    return result;
  }
};

}  // namespace complik::detail
