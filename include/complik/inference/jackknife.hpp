#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <complik/core/any_likelihood.hpp>
#include <complik/math/linear_algebra.hpp>
#include <utility>
#include <vector>

// Deleting unit i (a row or a cluster) moves the estimate by about -(I - L_i)^-1 H^-1 u_i, where
// the leverage L_i is H^-1 H_i on the unconstrained scale. With L_i's eigenvalues clipped to
// +-1/2, H times that move is the unit's jackknife score, and J is the sum of their squares.

namespace complik::detail {

/// The independent units of the data.
struct units {
  Index count = 0;
  std::vector<Index> of_row;  ///< empty when each row is its own

  [[nodiscard]] const char* name() const { return of_row.empty() ? "rows" : "clusters"; }

  /// A matrix with a row for each row, summed to one with a row for each unit.
  [[nodiscard]] Eigen::MatrixXd sum(Eigen::MatrixXd rows) const {
    if (of_row.empty()) {
      return rows;
    }
    Eigen::MatrixXd sums = Eigen::MatrixXd::Zero(count, rows.cols());
    for (Index j = 0; j < rows.cols(); ++j) {
      for (Index i = 0; i < rows.rows(); ++i) {
        sums(of_row[i], j) += rows(i, j);
      }
    }
    return sums;
  }

  /// A matrix with a row for each unit, repeated to one with a row for each row.
  [[nodiscard]] Eigen::MatrixXd repeat(Eigen::MatrixXd sums) const {
    if (of_row.empty()) {
      return sums;
    }
    Eigen::MatrixXd rows(std::ssize(of_row), sums.cols());
    for (Index j = 0; j < rows.cols(); ++j) {
      for (Index i = 0; i < rows.rows(); ++i) {
        rows(i, j) = sums(of_row[i], j);
      }
    }
    return rows;
  }
};

/// Two d x m factors of the sensitivity in its m interior parameters, with zero rows for the rest.
struct sensitivity_roots {
  Eigen::MatrixXd root;     ///< Q, with Q Q' = H
  Eigen::MatrixXd inverse;  ///< P, with P P' = H^-1 and P' Q = I
};

/// theta'' / theta'^2 for each parameter. Up to the slopes, a Hessian in phi is the one in theta
/// plus the score times this on the diagonal.
[[nodiscard]] inline Eigen::VectorXd bends(const std::vector<parameter>& parameters,
                                           const Eigen::VectorXd& theta) {
  Eigen::VectorXd bend(theta.size());
  for (Index k = 0; k < theta.size(); ++k) {
    const domain& values = parameters[k].domain;
    const constrained_value map = values.constrain(values.unconstrain(theta[k]));
    bend[k] = map.curvature / map.slope / map.slope;
  }
  return bend;
}

/// z becomes (I - L)^-1 z, with L's eigenvalues clipped. `term` and `next` are work space.
template <deferred = void>
void deflate(const Eigen::MatrixXd& leverage, Eigen::VectorXd& z, Eigen::VectorXd& term,
             Eigen::VectorXd& next) {
  namespace la = linear_algebra;
  const Index m = z.size();
  const double bound = std::sqrt(squared_norm(leverage));
  if (bound > 0.5) {
    const la::eigensystem system = la::symmetric_eigen(leverage);
    term = la::transposed_times(system.vectors, z);
    for (Index k = 0; k < m; ++k) {
      term[k] /= 1 - std::clamp(system.values[k], -0.5, 0.5);
    }
    z = la::times(system.vectors, term);
    return;
  }
  term = z;  // nothing to clip, and the geometric series converges
  for (double left = bound; left > 1e-13; left *= bound) {
    for (Index k = 0; k < m; ++k) {
      next[k] = dot(leverage.col(k).data(), term.data(), m);
      z[k] += next[k];
    }
    term.swap(next);
  }
}

/// The jackknife scores from the units' scores (units x d) and Hessians (units x d^2).
template <deferred = void>
[[nodiscard]] Eigen::MatrixXd jackknife_scores(const Eigen::MatrixXd& scores,
                                               Eigen::MatrixXd hessians,
                                               const Eigen::VectorXd& bend,
                                               const sensitivity_roots& roots) {
  namespace la = linear_algebra;
  const Index n = scores.rows();
  const Index d = scores.cols();
  const Index m = roots.inverse.cols();
  for (Index k = 0; k < d; ++k) {
    add_multiple(hessians.col(k + d * k).data(), bend[k], scores.col(k).data(), n);
  }
  // P' H_i P for all units at once, one index at a time. Resizing to an equal size keeps the data.
  hessians.resize(n * d, d);
  hessians = la::product(hessians, roots.inverse);
  std::vector<Eigen::MatrixXd> columns;
  for (Index j = 0; j < m; ++j) {
    Eigen::MatrixXd half(n, d);
    std::copy_n(hessians.col(j).data(), n * d, half.data());
    columns.push_back(la::product(half, roots.inverse));
  }

  Eigen::MatrixXd whitened = la::product(scores, roots.inverse);
  Eigen::MatrixXd leverage(m, m);
  Eigen::VectorXd z(m);
  Eigen::VectorXd term(m);
  Eigen::VectorXd next(m);
  for (Index i = 0; i < n; ++i) {
    for (Index j = 0; j < m; ++j) {
      z[j] = whitened(i, j);
      for (Index k = 0; k <= j; ++k) {
        leverage(k, j) = leverage(j, k) = -columns[j](i, k);
      }
    }
    deflate(leverage, z, term, next);
    for (Index j = 0; j < m; ++j) {
      whitened(i, j) = z[j];
    }
  }
  return la::product(whitened, roots.root.transpose());
}

/// The same without the units' Hessians, by the series (I + L_i + L_i^2 + ...) H^-1 u_i, whose
/// terms need one pass of Hessian-vector products each. In place of the clipping, a term is cut
/// to half the length of the one before. It stops after a term below 5% of the first.
template <deferred = void>
[[nodiscard]] Eigen::MatrixXd jackknife_scores_by_series(const any_likelihood& likelihood,
                                                         const Eigen::VectorXd& theta,
                                                         const units& groups,
                                                         const Eigen::MatrixXd& scores,
                                                         const sensitivity_roots& roots) {
  namespace la = linear_algebra;
  const Index n = scores.rows();
  const Eigen::VectorXd bend = bends(likelihood.parameters(), theta);
  const Eigen::MatrixXd inverse = la::product(roots.inverse, roots.inverse.transpose());

  Eigen::MatrixXd total = scores;
  Eigen::MatrixXd move = la::product(scores, inverse);
  Eigen::VectorXd lengths = row_dots(scores, move);
  const double first = lengths.sum();
  for (int pass = 0; pass < 8 && lengths.sum() > 0.05 * 0.05 * first; ++pass) {
    Eigen::MatrixXd term = groups.sum(likelihood
                                          .evaluate(theta, {.order = 2,
                                                            .by_row = true,
                                                            .directions = groups.repeat(move),
                                                            .with_first_step = false})
                                          .row_products);
    for (Index j = 0; j < term.cols(); ++j) {
      for (Index i = 0; i < n; ++i) {
        term(i, j) = -term(i, j) - bend[j] * scores(i, j) * move(i, j);
      }
    }
    move = la::product(term, inverse);
    Eigen::VectorXd cut = row_dots(term, move);
    for (Index i = 0; i < n; ++i) {
      const double length = cut[i];
      lengths[i] = std::clamp(length, 0.0, std::max(lengths[i], 0.0) / 4);
      cut[i] = length > lengths[i] ? std::sqrt(lengths[i] / length) : 1.0;
    }
    for (Index j = 0; j < term.cols(); ++j) {
      for (Index i = 0; i < n; ++i) {
        total(i, j) += cut[i] * term(i, j);
        move(i, j) *= cut[i];
      }
    }
  }
  return total;
}

}  // namespace complik::detail
