#pragma once

#include <Eigen/Core>
#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>
#include <complik/math/vectors.hpp>
#include <concepts>
#include <optional>
#include <type_traits>

// The library's dense matrix operations. Eigen supplies the matrix product and the tridiagonal QR
// iteration. Its blocked Cholesky and Householder drivers would add five seconds to every user's
// compilation, so the unblocked forms stand here, on Eigen's vectorized columns. They skip zeros,
// since a model with a parameter for each pair has a diagonal Hessian of thousands of rows.

namespace complik {

/// `template <deferred = void>` marks a function that is a template only so that it costs no
/// compile time in a program that does not call it.
template <class T>
concept deferred = std::is_void_v<T>;

namespace linear_algebra {

/// A x.
[[nodiscard]] inline Eigen::VectorXd times(const Eigen::MatrixXd& a, const Eigen::VectorXd& x) {
  Eigen::VectorXd result = Eigen::VectorXd::Zero(a.rows());
  for (Eigen::Index j = 0; j < a.cols(); ++j) {
    detail::add_multiple(result.data(), x[j], a.col(j).data(), a.rows());
  }
  return result;
}

/// A' x.
[[nodiscard]] inline Eigen::VectorXd transposed_times(const Eigen::MatrixXd& a,
                                                      const Eigen::VectorXd& x) {
  Eigen::VectorXd result(a.cols());
  for (Eigen::Index j = 0; j < a.cols(); ++j) {
    result[j] = detail::dot(a.col(j).data(), x.data(), a.rows());
  }
  return result;
}

/// A B.
template <deferred = void>
[[nodiscard]] Eigen::MatrixXd product(const Eigen::MatrixXd& a, const Eigen::MatrixXd& b) {
  Eigen::MatrixXd result(a.rows(), b.cols());
  result.noalias() = a * b;
  return result;
}

/// A' B.
template <deferred = void>
[[nodiscard]] Eigen::MatrixXd cross_product(const Eigen::MatrixXd& a, const Eigen::MatrixXd& b) {
  if (std::min(a.cols(), b.cols()) > 12) {
    return product(a.transpose(), b);
  }
  Eigen::MatrixXd result(a.cols(), b.cols());
  for (Eigen::Index j = 0; j < b.cols(); ++j) {
    for (Eigen::Index i = 0; i < a.cols(); ++i) {
      result(i, j) = detail::dot(a.col(i).data(), b.col(j).data(), a.rows());
    }
  }
  return result;
}

/// (A + A') / 2.
[[nodiscard]] inline Eigen::MatrixXd symmetrized(Eigen::MatrixXd a) {
  for (Eigen::Index j = 0; j < a.cols(); ++j) {
    for (Eigen::Index i = 0; i < j; ++i) {
      a(i, j) = a(j, i) = (a(i, j) + a(j, i)) / 2;
    }
  }
  return a;
}

/// A' A.
template <deferred = void>
[[nodiscard]] Eigen::MatrixXd cross_product(const Eigen::MatrixXd& a) {
  return symmetrized(cross_product(a, a));
}

/// A' S A, for symmetric S.
template <deferred = void>
[[nodiscard]] Eigen::MatrixXd congruence(const Eigen::MatrixXd& s, const Eigen::MatrixXd& a) {
  return symmetrized(cross_product(a, product(s, a)));
}

/// diag(s) A diag(s).
[[nodiscard]] inline Eigen::MatrixXd rescaled(Eigen::MatrixXd a, const Eigen::VectorXd& s) {
  for (Eigen::Index j = 0; j < a.cols(); ++j) {
    for (Eigen::Index i = 0; i < a.rows(); ++i) {
      a(i, j) = a(i, j) * s[i] * s[j];
    }
  }
  return a;
}

/// The lower triangular L with L L' = A, or nothing unless A is finite and positive definite.
/// Reads the lower triangle.
[[nodiscard]] inline std::optional<Eigen::MatrixXd> cholesky(Eigen::MatrixXd a) {
  const Eigen::Index d = a.rows();
  for (Eigen::Index j = 0; j < d; ++j) {
    for (Eigen::Index k = 0; k < j; ++k) {
      if (a(j, k) != 0) {
        detail::add_multiple(&a(j, j), -a(j, k), &a(j, k), d - j);
      }
      a(k, j) = 0;
    }
    if (!(a(j, j) > 0) || !std::isfinite(a(j, j))) {
      return std::nullopt;
    }
    const double pivot = std::sqrt(a(j, j));
    for (Eigen::Index i = j; i < d; ++i) {
      a(i, j) /= pivot;
    }
  }
  return a;
}

/// L^-1 B, for lower triangular L. Here and below B may be a vector.
[[nodiscard]] inline Eigen::MatrixXd solve_lower(const Eigen::MatrixXd& l, Eigen::MatrixXd b) {
  const Eigen::Index d = l.rows();
  for (Eigen::Index c = 0; c < b.cols(); ++c) {
    for (Eigen::Index j = 0; j < d; ++j) {
      b(j, c) /= l(j, j);
      if (b(j, c) != 0) {
        detail::add_multiple(&b(j, c) + 1, -b(j, c), l.col(j).data() + j + 1, d - j - 1);
      }
    }
  }
  return b;
}

/// L'^-1 B, for lower triangular L.
[[nodiscard]] inline Eigen::MatrixXd solve_transposed(const Eigen::MatrixXd& l, Eigen::MatrixXd b) {
  const Eigen::Index d = l.rows();
  for (Eigen::Index c = 0; c < b.cols(); ++c) {
    for (Eigen::Index j = d - 1; j >= 0; --j) {
      b(j, c) = (b(j, c) - detail::dot(&b(j, c) + 1, l.col(j).data() + j + 1, d - j - 1)) / l(j, j);
    }
  }
  return b;
}

/// A^-1 B, from the Cholesky factor L of A.
[[nodiscard]] inline Eigen::MatrixXd cholesky_solve(const Eigen::MatrixXd& l,
                                                    const Eigen::MatrixXd& b) {
  return solve_transposed(l, solve_lower(l, b));
}

/// L^-1, for lower triangular L.
[[nodiscard]] inline Eigen::MatrixXd invert_lower(const Eigen::MatrixXd& l) {
  return solve_lower(l, Eigen::MatrixXd::Identity(l.rows(), l.rows()));
}

/// A^-1, or nothing unless A is finite and positive definite.
template <deferred = void>
[[nodiscard]] std::optional<Eigen::MatrixXd> inverse(const Eigen::MatrixXd& a) {
  const std::optional<Eigen::MatrixXd> l = cholesky(a);
  if (!l) {
    return std::nullopt;
  }
  return cross_product(invert_lower(*l));
}

/// log det A, from the Cholesky factor L of A.
[[nodiscard]] inline double log_determinant(const Eigen::MatrixXd& l) {
  double sum = 0;
  for (Eigen::Index j = 0; j < l.rows(); ++j) {
    sum += 2 * std::log(l(j, j));
  }
  return sum;
}

/// A = vectors diag(values) vectors'.
struct eigensystem {
  Eigen::VectorXd values;   ///< increasing
  Eigen::MatrixXd vectors;  ///< orthonormal columns; empty if only the values were wanted
};

/// The eigensystem of a finite symmetric matrix, each value to rounding of the largest.
template <deferred = void>
[[nodiscard]] eigensystem symmetric_eigen(Eigen::MatrixXd a, bool with_vectors = true) {
  const Eigen::Index d = a.rows();
  if (d == 0) {
    return {};
  }
  double scale = 1e-300;
  for (Eigen::Index k = 0; k < a.size(); ++k) {
    scale = std::max(scale, std::abs(a(k)));
  }
  a /= scale;

  // Reflection k is I - v v' with v'v = 2 or v = 0. It is left below the diagonal of column k.
  Eigen::VectorXd diagonal(d);
  Eigen::VectorXd below(d - 1);
  Eigen::VectorXd w(d);
  for (Eigen::Index k = 0; k + 1 < d; ++k) {
    const Eigen::Index m = d - k - 1;
    double* v = &a(k + 1, k);
    const double norm = std::copysign(std::sqrt(detail::dot(v, v, m)), v[0]);
    diagonal[k] = a(k, k);
    below[k] = -norm;
    v[0] += norm;
    const double factor = std::abs(norm) > 1e-100 ? 1 / std::sqrt(norm * v[0]) : 0.0;
    std::for_each(v, v + m, [factor](double& entry) { entry *= factor; });
    if (factor == 0) {
      continue;
    }
    for (Eigen::Index j = 0; j < m; ++j) {
      w[j] = detail::dot(&a(k + 1, k + 1 + j), v, m);
    }
    detail::add_multiple(w.data(), -detail::dot(w.data(), v, m) / 2, v, m);
    for (Eigen::Index j = 0; j < m; ++j) {
      detail::add_multiple(&a(k + 1, k + 1 + j), -w[j], v, m);
      detail::add_multiple(&a(k + 1, k + 1 + j), -v[j], w.data(), m);
    }
  }
  diagonal[d - 1] = a(d - 1, d - 1);

  Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver;
  solver.computeFromTridiagonal(diagonal, below,
                                with_vectors ? Eigen::ComputeEigenvectors : Eigen::EigenvaluesOnly);
  eigensystem result{solver.eigenvalues(), {}};
  result.values *= scale;
  if (with_vectors) {
    result.vectors = solver.eigenvectors();
    for (Eigen::Index k = d - 2; k >= 0; --k) {
      const double* v = &a(k + 1, k);
      for (Eigen::Index j = 0; j < d && v[0] != 0; ++j) {
        double* x = &result.vectors(k + 1, j);
        detail::add_multiple(x, -detail::dot(v, x, d - k - 1), v, d - k - 1);
      }
    }
  }
  return result;
}

/// f(A) = vectors diag(f(values)) vectors'.
template <std::invocable<double> Function>
[[nodiscard]] Eigen::MatrixXd matrix_function(const eigensystem& a, const Function& f) {
  Eigen::MatrixXd scaled = a.vectors;
  for (Eigen::Index j = 0; j < scaled.cols(); ++j) {
    scaled.col(j) *= f(a.values[j]);
  }
  return symmetrized(product(scaled, a.vectors.transpose()));
}

}  // namespace linear_algebra

}  // namespace complik
