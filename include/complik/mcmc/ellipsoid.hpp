#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <complik/core/errors.hpp>
#include <complik/core/parameter.hpp>
#include <complik/math/linear_algebra.hpp>
#include <optional>
#include <utility>

namespace complik::detail {

/// The James-Stein weight of an estimate that lies at a squared distance `change` from a guess,
/// where chance alone would give `noise`.
[[nodiscard]] inline double trust(double change, double noise) {
  return change > noise ? 1 - noise / change : 0;
}

/// The factor by which to multiply the standard deviation of a normal log acceptance ratio to move
/// the acceptance rate, 2 Phi(-sd / 2), from `rate` to `wanted`. Phi is taken to be logistic.
[[nodiscard]] inline double acceptance_factor(double rate, double wanted) {
  const auto spread = [](double r) { return std::log(2 / r - 1); };
  // With almost nothing accepted, the rate falls only as a power of the step.
  return std::clamp(rate < 0.05 ? rate / wanted : spread(wanted) / spread(rate), 0.1, 10.0);
}

/// A covariance L L', which proposals draw from and which learns from weighted points.
class ellipsoid {
 public:
  ellipsoid() = default;

  explicit ellipsoid(const Eigen::MatrixXd& covariance) {
    std::optional<Eigen::MatrixXd> factor;
    if (covariance.rows() == covariance.cols()) {
      factor = linear_algebra::cholesky(covariance);
    }
    if (!factor) {
      refuse("metropolis: the proposal's covariance (", covariance.rows(), " x ", covariance.cols(),
             ") must be square, finite and positive definite");
    }
    factor_ = std::move(*factor);
  }

  [[nodiscard]] Index size() const { return factor_.rows(); }

  /// log det L.
  [[nodiscard]] double log_volume() const { return linear_algebra::log_determinant(factor_) / 2; }

  /// Multiplies every length.
  void stretch(double factor) { factor_ *= factor; }

  /// x += scale L z.
  void add(double* x, double scale, const double* z) const {
    for (Index j = 0; j < size(); ++j) {
      add_multiple(x + j, scale * z[j], &factor_(j, j), size() - j);
    }
  }

  /// z += scale L' x.
  void add_transposed(double* z, double scale, const double* x) const {
    for (Index j = 0; j < size(); ++j) {
      z[j] += scale * dot(&factor_(j, j), x + j, size() - j);
    }
  }

  /// Replaces x by L^-1 x, and returns its squared length.
  double whiten(double* x) const {
    double length = 0;
    for (Index j = 0; j < size(); ++j) {
      x[j] /= factor_(j, j);
      length += x[j] * x[j];
      add_multiple(x + j + 1, -x[j], &factor_(j, j) + 1, size() - j - 1);
    }
    return length;
  }

  /// Gives every coordinate variance 1, and returns the standard deviations that they had.
  Eigen::VectorXd standardize() {
    Eigen::VectorXd scales(size());
    for (Index k = 0; k < size(); ++k) {
      scales[k] = std::sqrt(variance(k));
      stretch_coordinate(k, 1 / scales[k]);
    }
    return scales;
  }

  /// L^-1 S L^-T - I, where S is the covariance of centered points, a column each.
  template <deferred = void>
  [[nodiscard]] Eigen::MatrixXd relative_spread(Eigen::MatrixXd points,
                                                const Eigen::VectorXd& weights) const {
    for (Index s = 0; s < points.cols(); ++s) {
      points.col(s) *= std::sqrt(weights[s]);
      whiten(&points(0, s));
    }
    Eigen::MatrixXd change = linear_algebra::cross_product(points.transpose());
    for (Index k = 0; k < size(); ++k) {
      change(k, k) -= 1;
    }
    return change;
  }

  /// Becomes L (I + change) L', unless that is not positive definite.
  template <deferred = void>
  void deform(Eigen::MatrixXd change) {
    for (Index k = 0; k < size(); ++k) {
      change(k, k) += 1;
    }
    if (const std::optional<Eigen::MatrixXd> root = linear_algebra::cholesky(std::move(change))) {
      factor_ = linear_algebra::product(factor_, *root);
    }
  }

  /// Moves toward the covariance of centered points (a column each), as far as their effective
  /// number warrants: first as a whole, then each variance. Returns the mean of the new precision's
  /// eigenvalues relative to the old, which is what sets a random walk's acceptance rate.
  template <deferred = void>
  double learn(const Eigen::MatrixXd& points, const Eigen::VectorXd& weights,
               double effective_size) {
    const Eigen::MatrixXd before = factor_;
    const Index d = size();
    const auto dimension = static_cast<double>(d);
    Eigen::MatrixXd change = relative_spread(points, weights);
    const double distance = squared_norm(change);
    const double trace = change.trace() + dimension;
    const double noise = (trace * trace + distance + 2 * trace - dimension) / effective_size;
    const double caution = 1 + std::min(1.0, dimension / effective_size);
    change *=
        std::min(trust(distance, caution * noise), effective_size / (effective_size + dimension));
    deform(std::move(change));

    Eigen::VectorXd variances = Eigen::VectorXd::Zero(d);
    for (Index s = 0; s < points.cols(); ++s) {
      for (Index k = 0; k < d; ++k) {
        variances[k] += weights[s] * points(k, s) * points(k, s);
      }
    }
    for (Index k = 0; k < d; ++k) {
      const double ratio = std::log(variances[k] / variance(k));
      if (std::isfinite(ratio)) {
        stretch_coordinate(k, std::exp(trust(ratio * ratio, 8 / effective_size) * ratio / 2));
      }
    }
    return squared_norm(linear_algebra::solve_lower(factor_, before)) / dimension;
  }

 private:
  [[nodiscard]] double variance(Index k) const { return squared_norm(row_of(factor_, k)); }

  void stretch_coordinate(Index k, double by) {
    set_row(factor_, k, scaled(row_of(factor_, k), by));
  }

  Eigen::MatrixXd factor_;
};

/// Subtracts a vector from each column.
[[nodiscard]] inline Eigen::MatrixXd centered(Eigen::MatrixXd points,
                                              const Eigen::VectorXd& center) {
  for (Index s = 0; s < points.cols(); ++s) {
    add_multiple(&points(0, s), -1, center.data(), center.size());
  }
  return points;
}

}  // namespace complik::detail
