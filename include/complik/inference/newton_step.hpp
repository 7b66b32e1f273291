#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <complik/inference/surface.hpp>
#include <complik/math/linear_algebra.hpp>
#include <vector>

namespace complik::detail {

struct newton_step {
  Eigen::VectorXd step;
  double decrement = 0;    ///< score' step: twice the gain that the quadratic model predicts
  double pivot = 0;        ///< the least squared Cholesky pivot; 0 unless positive definite
  Eigen::VectorXd escape;  ///< a direction of upward curvature 1, if there is one
};

/// The Newton step in the `active` coordinates, with H's eigenvalues replaced by their magnitudes.
template <deferred = void>
[[nodiscard]] newton_step solve_newton(const surface_point& at, const std::vector<Index>& active) {
  namespace la = linear_algebra;
  const auto m = std::ssize(active);
  Eigen::VectorXd scale(m);
  Eigen::VectorXd score(m);
  for (Index k = 0; k < m; ++k) {
    const double diagonal = std::abs(at.sensitivity(active[k], active[k]));
    scale[k] = diagonal > 1e-300 ? 1 / std::sqrt(diagonal) : 1.0;
    score[k] = scale[k] * at.score[active[k]];
  }
  const Eigen::MatrixXd h = la::rescaled(principal_block(at.sensitivity, active), scale);
  const auto unscaled = [&](const double* x, double factor) {
    Eigen::VectorXd full = Eigen::VectorXd::Zero(at.phi.size());
    for (Index k = 0; k < m; ++k) {
      full[active[k]] = factor * scale[k] * x[k];
    }
    return full;
  };

  constexpr double singular = 1e-13;
  newton_step result;
  if (const auto factor = la::cholesky(h)) {
    result.pivot = 1;
    for (Index k = 0; k < m; ++k) {
      result.pivot = std::min(result.pivot, (*factor)(k, k) * (*factor)(k, k));
    }
    result.step = unscaled(la::cholesky_solve(*factor, score).data(), 1);
  }
  if (result.pivot < singular) {
    result.pivot = 0;
    const la::eigensystem system = la::symmetric_eigen(h);
    Eigen::VectorXd along = la::transposed_times(system.vectors, score);
    for (Index k = 0; k < m; ++k) {
      along[k] /= std::max(std::abs(system.values[k]), singular);
    }
    result.step = unscaled(la::times(system.vectors, along).data(), 1);
    if (system.values[0] < -1e-4) {
      result.escape = unscaled(system.vectors.data(),
                               std::copysign(1 / std::sqrt(-system.values[0]), along[0]));
    }
  }
  result.decrement = dot(at.score, result.step);
  return result;
}

}  // namespace complik::detail
