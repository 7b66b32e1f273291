#pragma once

#include <Eigen/Core>
#include <complik/math/instruction_set.hpp>
#include <concepts>

// Arithmetic on whole vectors and matrices. Each distinct Eigen expression is some thirty functions
// to compile, so the code that every program instantiates goes through these few.

namespace complik::detail {

/// y += a x, over `size` adjacent numbers.
inline void add_multiple(double* y, double a, const double* x, Eigen::Index size) {
  Eigen::Map<Eigen::VectorXd>(y, size) += a * Eigen::Map<const Eigen::VectorXd>(x, size);
}

/// x' y, over `size` adjacent numbers.
[[nodiscard]] inline double dot(const double* x, const double* y, Eigen::Index size) {
  return Eigen::Map<const Eigen::VectorXd>(x, size).dot(Eigen::Map<const Eigen::VectorXd>(y, size));
}

/// Subtracts the mean of `size` adjacent numbers from each, and returns it. Equal numbers become
/// exactly zero.
inline double center(double* x, Eigen::Index size) {
  const double first = size > 0 ? x[0] : 0;
  double shift = 0;
  for (Eigen::Index i = 0; i < size; ++i) {
    shift += x[i] - first;
  }
  shift /= static_cast<double>(size);
  for (Eigen::Index i = 0; i < size; ++i) {
    x[i] = (x[i] - first) - shift;
  }
  return first + shift;
}

template <class T>
concept dense = std::same_as<T, Eigen::VectorXd> || std::same_as<T, Eigen::MatrixXd>;

template <dense T>
void add_multiple(T& y, double a, const T& x) {
  add_multiple(y.data(), a, x.data(), y.size());
}

template <dense T>
[[nodiscard]] double dot(const T& x, const T& y) {
  return dot(x.data(), y.data(), x.size());
}

template <dense T>
[[nodiscard]] double squared_norm(const T& x) {
  return dot(x, x);
}

/// a x.
template <dense T>
[[nodiscard]] T scaled(T x, double a) {
  x *= a;
  return x;
}

/// x + t step.
[[nodiscard]] inline Eigen::VectorXd moved(Eigen::VectorXd x, double t,
                                           const Eigen::VectorXd& step) {
  add_multiple(x, t, step);
  return x;
}

[[nodiscard]] inline Eigen::VectorXd row_of(const Eigen::MatrixXd& a, Eigen::Index i) {
  Eigen::VectorXd row(a.cols());
  for (Eigen::Index j = 0; j < a.cols(); ++j) {
    row[j] = a(i, j);
  }
  return row;
}

inline void set_row(Eigen::MatrixXd& a, Eigen::Index i, const Eigen::VectorXd& row) {
  for (Eigen::Index j = 0; j < a.cols(); ++j) {
    a(i, j) = row[j];
  }
}

/// The dot product of each row of A with that row of B.
[[nodiscard]] inline Eigen::VectorXd row_dots(const Eigen::MatrixXd& a, const Eigen::MatrixXd& b) {
  Eigen::VectorXd dots = Eigen::VectorXd::Zero(a.rows());
  for (Eigen::Index j = 0; j < a.cols(); ++j) {
    for (Eigen::Index i = 0; i < a.rows(); ++i) {
      dots[i] += a(i, j) * b(i, j);
    }
  }
  return dots;
}

}  // namespace complik::detail
