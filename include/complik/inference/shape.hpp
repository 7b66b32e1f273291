#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <complik/inference/information.hpp>
#include <complik/inference/stretch.hpp>
#include <complik/inference/surface.hpp>
#include <complik/math/linear_algebra.hpp>

// How the default calibration shapes a likelihood that is far from quadratic. Both rules read the
// standard deviations of the logarithms and logits among phi: at 0.1 a parameter is ten of them
// from the end of its domain, and at 1 the likelihood levels off before that end. The thresholds
// come from pilot runs of the coverage study.

namespace complik::detail {

/// 0 up to `low`, 1 from `high` on, and linear in log x between them.
[[nodiscard]] inline double ramp(double x, double low, double high) {
  return x <= low ? 0.0 : std::min(std::log(x / low) / std::log(high / low), 1.0);
}

/// The rows of P that belong to parameters with an end, on the unconstrained scale, so that their
/// squares sum to the variances under the magnitude calibration. The other rows are zero.
[[nodiscard]] inline Eigen::MatrixXd bounded_spread(const sandwich_result& info,
                                                    const sensitivity_roots& roots) {
  const Eigen::VectorXd slope = slopes(info.parameters, info.estimate);
  Eigen::MatrixXd spread = roots.inverse;
  for (Index k = 0; k < spread.rows(); ++k) {
    for (Index j = 0; j < spread.cols(); ++j) {
      spread(k, j) *= has_end(info.parameters[k].domain) ? std::sqrt(info.lambda) / slope[k] : 0.0;
    }
  }
  return spread;
}

struct shape_plan {
  /// The power of C that is applied; vertical scaling does the rest. A stretch moves the plateau at
  /// the end of a domain but leaves its height wrong, and drags the other parameters along it.
  double horizontal_share = 1;
  /// The curvature to reach, on the natural scale: the Godambe information, except that along a
  /// direction that levels off, where J rests on a few rows, a factor below lambda is raised
  /// halfway to it, and at most fourfold.
  Eigen::MatrixXd curvature;
};

template <deferred = void>
[[nodiscard]] shape_plan plan_shape(const sandwich_result& info) {
  namespace la = linear_algebra;
  const sensitivity_roots roots = factor_sensitivity(info);
  const Eigen::MatrixXd spread = bounded_spread(info, roots);
  const Eigen::VectorXd slope = slopes(info.parameters, info.estimate);
  double widest = 0;
  double widest_error = 0;
  for (Index k = 0; k < spread.rows(); ++k) {
    if (has_end(info.parameters[k].domain)) {
      widest_error = std::max(widest_error, info.standard_error[k] / slope[k]);
      widest = std::max({widest, std::sqrt(squared_norm(row_of(spread, k))), widest_error});
    }
  }
  shape_plan plan{1 - ramp(widest, 0.1, 0.2), info.godambe};

  constexpr double weak = 0.6;
  constexpr double level = 1.5;
  // lambda is a guide to a doubtful factor only among parameters of one kind. Coefficients such as
  // a margin's have far larger factors, and set it when they are there.
  const bool alike = std::all_of(info.parameters.begin(), info.parameters.end(),
                                 [](const parameter& entry) { return has_end(entry.domain); });
  if (alike && squared_norm(spread) > weak * weak) {
    const Eigen::MatrixXd weakness = la::matrix_function(
        la::symmetric_eigen(la::cross_product(spread)),
        [](double variance) { return std::sqrt(ramp(variance, weak * weak, level * level)); });
    Eigen::MatrixXd ratio = la::congruence(info.variability, roots.inverse);
    const Eigen::MatrixXd shortfall =
        la::matrix_function(la::symmetric_eigen(ratio), [&](double value) {
          // Far below lambda a factor is no accident of sampling, as long as the standard errors
          // are small.
          const double doubt =
              std::max(ramp(value / info.lambda, 1.0 / 20, 1.0 / 7), ramp(widest_error, weak, 1));
          return doubt * std::clamp((info.lambda - value) / 2, 0.0, 3 * value);
        });
    ratio += la::congruence(shortfall, weakness);
    plan.curvature = la::congruence(la::inverse(ratio).value(), roots.root.transpose());
  }
  return plan;
}

}  // namespace complik::detail
