#pragma once

#include <Eigen/Core>
#include <cmath>
#include <complik/core/errors.hpp>
#include <complik/inference/fit.hpp>
#include <complik/inference/information.hpp>
#include <complik/math/linear_algebra.hpp>
#include <vector>

// The matrices that turn H into the Godambe information H J^-1 H.

namespace complik {

namespace detail {

/// (H^-1 J / lambda)^power on the unconstrained scale, and the identity on the boundary.
template <deferred = void>
[[nodiscard]] Eigen::MatrixXd ratio_power(const sandwich_result& info, double lambda,
                                          double power) {
  namespace la = linear_algebra;
  const sensitivity_roots roots = factor_sensitivity(info);
  const Eigen::MatrixXd change =
      la::matrix_function(la::symmetric_eigen(la::congruence(info.variability, roots.inverse)),
                          [&](double value) { return std::pow(value / lambda, power) - 1; });
  Eigen::MatrixXd c = la::product(la::product(roots.inverse, change), roots.root.transpose());
  const Eigen::VectorXd slope = slopes(info.parameters, info.estimate);
  for (Index j = 0; j < c.cols(); ++j) {
    for (Index i = 0; i < c.rows(); ++i) {
      c(i, j) = c(i, j) * slope[j] / slope[i] + (i == j ? 1 : 0);
    }
  }
  return c;
}

/// M^-1 N, where M'M = H and N'N = H J^-1 H are upper triangular.
template <deferred = void>
[[nodiscard]] Eigen::MatrixXd cholesky_stretch(const sandwich_result& info) {
  return linear_algebra::solve_transposed(
      linear_algebra::cholesky(info.sensitivity).value(),
      linear_algebra::cholesky(info.godambe).value().transpose());
}

/// The same with symmetric M and N.
template <deferred = void>
[[nodiscard]] Eigen::MatrixXd spectral_stretch(const sandwich_result& info) {
  namespace la = linear_algebra;
  const auto power = [](const Eigen::MatrixXd& a, double exponent) {
    const la::eigensystem system = la::symmetric_eigen(a);
    if (!(system.values[0] > 1e-13 * system.values[a.rows() - 1])) {
      refuse(
          "calibrate: the parameters' units differ too much for curvature_spectral; "
          "use calibration::curvature, which does not depend on them");
    }
    return la::matrix_function(system, [&](double value) { return std::pow(value, exponent); });
  };
  return la::product(power(info.sensitivity, -0.5), power(info.godambe, 0.5));
}

}  // namespace detail

/// Shaby's open-faced sandwich: draws made under `calibration::none` (a row a draw, natural scale),
/// spread about the estimate by (H^-1 J)^(1/2) on the unconstrained scale, so that they stay in
/// the domain. The draws of a parameter on the boundary have no estimate to spread about, and are
/// refused.
template <deferred = void>
[[nodiscard]] Eigen::MatrixXd open_faced_sandwich(const sandwich_result& info,
                                                  Eigen::MatrixXd draws) {
  const Index d = info.estimate.size();
  if (draws.cols() != d) {
    detail::refuse("open_faced_sandwich: the draws have ", draws.cols(), " columns but there are ",
                   d, " parameters");
  }
  if (std::ssize(info.interior) < d) {
    detail::refuse(
        "open_faced_sandwich: an estimate is on the boundary, so the draws cannot be "
        "spread about it; sample from a calibrated likelihood instead");
  }
  const Eigen::VectorXd center = unconstrained(info.parameters, info.estimate);
  for (Index k = 0; k < d; ++k) {
    const parameter& entry = info.parameters[k];
    for (Index i = 0; i < draws.rows(); ++i) {
      const double phi = entry.domain.unconstrain(draws(i, k));
      if (!std::isfinite(phi)) {
        detail::refuse("open_faced_sandwich: draw ", i + 1, " has ", entry.name, " = ", draws(i, k),
                       ", which is not inside its domain ", entry.domain);
      }
      draws(i, k) = detail::difference(entry, phi, center[k]);
    }
  }
  draws = linear_algebra::product(draws, detail::ratio_power(info, 1, 0.5).transpose());
  for (Index k = 0; k < d; ++k) {
    const domain& values = info.parameters[k].domain;
    for (Index i = 0; i < draws.rows(); ++i) {
      const double theta = values.constrain(center[k] + draws(i, k)).value;
      draws(i, k) = values.is_angle() ? wrap_angle(theta) : theta;
    }
  }
  return draws;
}

}  // namespace complik
