#pragma once

#include <Eigen/Core>
#include <cmath>
#include <complik/core/model.hpp>

namespace complik {

/// At most 2q weighted rows with the count, means and cross products of the complete rows y, so
/// that every quadratic function has the same sum over both: a normal model's `condense`. They lie
/// at the mean plus and minus the rows of the triangular factor of the centered data, which keeps
/// the digits that a covariance matrix would lose when columns are nearly collinear.
[[nodiscard]] inline weighted_rows same_moments(const Eigen::MatrixXd& y) {
  const Index q = y.cols();
  const auto n = static_cast<double>(y.rows());
  if (y.rows() <= 2 * q) {
    return {y, Eigen::VectorXd::Ones(y.rows())};
  }
  weighted_rows points{Eigen::MatrixXd(2 * q, q),
                       Eigen::VectorXd::Constant(2 * q, n / static_cast<double>(2 * q))};
  const double reach = std::sqrt(static_cast<double>(q) / n);
  Eigen::MatrixXd basis(y.rows(), q);  // by modified Gram-Schmidt
  for (Index j = 0; j < q; ++j) {
    const double mean = y.col(j).mean();
    Eigen::VectorXd rest = y.col(j).array() - mean;
    points.y.col(j).setConstant(mean);
    for (Index k = 0; k <= j; ++k) {
      const double length = k < j ? basis.col(k).dot(rest) : rest.norm();
      if (k < j) {
        rest -= length * basis.col(k);
      } else {
        basis.col(j) = (length > 0 ? 1 / length : 0) * rest;
      }
      points.y(2 * k, j) += reach * length;
      points.y(2 * k + 1, j) -= reach * length;
    }
  }
  return points;
}

}  // namespace complik
