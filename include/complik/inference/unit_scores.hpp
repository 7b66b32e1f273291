#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <complik/inference/ratio.hpp>
#include <complik/math/linear_algebra.hpp>

// What the scores of independent units (rows, clusters or projections of a time series) say of J,
// and how far that can be trusted. Scores are units x d, and their squares sum to J.

namespace complik::detail {

/// Satterthwaite's degrees of freedom of a variance from these scores, at most those of normal
/// ones.
[[nodiscard]] inline double satterthwaite(const Eigen::MatrixXd& scores, double at_most) {
  double noise = 0;  // the relative variance of a sum of squares, summed over the columns
  double columns = 0;
  for (Index k = 0; k < scores.cols(); ++k) {
    const Eigen::VectorXd squares = scores.col(k).cwiseAbs2();
    if (const double sum = squares.sum(); sum > 0) {
      noise += squared_norm(squares) / (sum * sum) - 1 / static_cast<double>(scores.rows());
      ++columns;
    }
  }
  return std::max(noise > 0 ? std::min(2 * columns / noise, at_most) : at_most, 1.0);
}

/// (t / z)^2 at 97.5%: the factor on a variance that turns a 95% normal interval into Student's.
/// This is the Cornish-Fisher series; from 3 degrees of freedom it is good to 0.3%.
[[nodiscard]] inline double student_widening(double degrees_of_freedom) {
  const double x = 1 / degrees_of_freedom;
  const double ratio = 1 + x * (1.21036 + x * (1.44008 + x * (1.30403 + x * 0.81101)));
  return ratio * ratio;
}

/// In each direction the larger of the model's ratio and the data's. The data's many entries are
/// noisy, and the larger of two would gather that noise, so it is first shrunk toward a multiple of
/// the model's as far as the noise explains their difference (Ledoit-Wolf shrinkage). `rows` are
/// the scores before dependent rows were merged: what merging adds is added to the model's too.
template <deferred = void>
[[nodiscard]] Eigen::MatrixXd larger_ratio(const Eigen::MatrixXd& model,
                                           const Eigen::MatrixXd& units,
                                           const Eigen::MatrixXd& rows) {
  namespace la = linear_algebra;
  const sensitivity_roots roots = symmetric_roots(model);
  const Eigen::MatrixXd z = la::product(units, roots.inverse);
  const Eigen::MatrixXd seen = la::cross_product(z);
  const auto d = static_cast<double>(seen.rows());
  const double mean = seen.trace() / d;
  const double distance = squared_norm(seen) - d * mean * mean;
  const double noise =
      squared_norm(row_dots(z, z)) - squared_norm(seen) / static_cast<double>(z.rows());
  const double kept = distance > noise ? 1 - noise / distance : 0.0;
  const double design_effect =
      std::max(1.0, seen.trace() / squared_norm(la::product(rows, roots.inverse)));
  return la::congruence(
      la::matrix_function(
          la::symmetric_eigen(seen),
          [&](double value) { return std::max(design_effect, mean + kept * (value - mean)); }),
      roots.root.transpose());
}

}  // namespace complik::detail
