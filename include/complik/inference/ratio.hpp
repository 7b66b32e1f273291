#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <complik/inference/fit.hpp>
#include <complik/inference/jackknife.hpp>
#include <complik/inference/surface.hpp>
#include <complik/math/linear_algebra.hpp>
#include <utility>

// The ratio H^-1/2 J H^-1/2, whose eigenvalues are the factors by which a composite likelihood
// overstates its information. The roots are those of H scaled to a unit diagonal, so the ratio has
// no units, and that of simulated data can be set beside that of the real data.

namespace complik::detail {

/// diag(A)^(1/2), with ones for zeros.
[[nodiscard]] inline Eigen::VectorXd diagonal_root(const Eigen::MatrixXd& a) {
  Eigen::VectorXd root(a.rows());
  for (Index k = 0; k < a.rows(); ++k) {
    root[k] = a(k, k) != 0 ? std::sqrt(std::abs(a(k, k))) : 1.0;
  }
  return root;
}

/// Q = S R^(1/2) and P = S^-1 R^(-1/2), where A = S R S has no negative eigenvalue and R has a unit
/// diagonal. An eigenvalue of R counts by its magnitude, and as no less than rounding.
template <deferred = void>
[[nodiscard]] sensitivity_roots symmetric_roots(const Eigen::MatrixXd& a) {
  namespace la = linear_algebra;
  const Eigen::VectorXd scale = diagonal_root(a);
  const la::eigensystem system = la::symmetric_eigen(la::rescaled(a, scale.cwiseInverse()));
  const auto root = [](double value) { return std::sqrt(std::max(std::abs(value), 1e-15)); };
  sensitivity_roots roots{la::matrix_function(system, root),
                          la::matrix_function(system, [&](double v) { return 1 / root(v); })};
  for (Index j = 0; j < a.cols(); ++j) {
    for (Index i = 0; i < a.rows(); ++i) {
      roots.root(i, j) *= scale[i];
      roots.inverse(i, j) /= scale[i];
    }
  }
  return roots;
}

/// The larger of A and diag(floor) along each axis that makes both diagonal.
template <deferred = void>
[[nodiscard]] Eigen::MatrixXd at_least(const Eigen::MatrixXd& a, const Eigen::VectorXd& floor) {
  namespace la = linear_algebra;
  const auto plus_floor = [&](Eigen::MatrixXd sum, double times) {
    for (Index k = 0; k < floor.size(); ++k) {
      sum(k, k) += times * floor[k];
    }
    return sum;
  };
  if (la::cholesky(plus_floor(a, -1))) {
    return a;
  }
  // Where A + floor is the identity, A has the shares s and the floor 1 - s.
  const sensitivity_roots sum = symmetric_roots(plus_floor(a, 1));
  const Eigen::MatrixXd shares =
      la::congruence(plus_floor(Eigen::MatrixXd::Zero(a.rows(), a.rows()), 1), sum.inverse);
  return la::congruence(
      la::matrix_function(la::symmetric_eigen(shares),
                          [](double share) { return std::max(share, 1 - share); }),
      sum.root.transpose());
}

/// For each parameter, the information in phi below which its direction counts as flat: that of
/// a standard deviation of 2 in a logarithm, a logit or an angle.
[[nodiscard]] inline Eigen::VectorXd least_information(const fit_result& fit, double weight) {
  Eigen::VectorXd least(fit.estimate.size());
  for (Index k = 0; k < least.size(); ++k) {
    const bool has_unit = fit.parameters[k].domain != domain::real() || fit.on_boundary(k);
    least[k] = has_unit ? weight / 4 : 0.0;
  }
  return least;
}

/// H and J on the unconstrained scale, as a ratio. Along a flat direction both vanish and their
/// ratio means nothing. So H is raised to the least information, and J to that times the mean
/// factor of the other directions, which a flat one thus takes and does not alter.
struct information_ratio {
  sensitivity_roots roots;  ///< of the raised H
  Eigen::MatrixXd ratio;

  template <deferred = void>
  [[nodiscard]] static information_ratio of(const Eigen::MatrixXd& h, const Eigen::MatrixXd& j,
                                            const fit_result& fit, double weight) {
    namespace la = linear_algebra;
    const Eigen::VectorXd least = least_information(fit, weight);
    sensitivity_roots roots = symmetric_roots(at_least(h, least));
    const Eigen::MatrixXd inverse = la::cross_product(roots.inverse.transpose());
    const double usual = std::max(weight, dot(inverse, j) / std::max(dot(inverse, h), 1.0));
    Eigen::MatrixXd ratio = la::congruence(at_least(j, scaled(least, usual)), roots.inverse);
    return {std::move(roots), std::move(ratio)};
  }

  /// The diagonals of H^-1 and of H^-1 J H^-1.
  [[nodiscard]] Eigen::VectorXd naive_variances() const {
    return row_dots(roots.inverse, roots.inverse);
  }
  template <deferred = void>
  [[nodiscard]] Eigen::VectorXd variances() const {
    return row_dots(linear_algebra::product(roots.inverse, ratio), roots.inverse);
  }

  /// Each parameter's own factor: the second diagonal over the first.
  template <deferred = void>
  [[nodiscard]] Eigen::VectorXd own_factors() const {
    return variances().cwiseQuotient(naive_variances());
  }
};

}  // namespace complik::detail
