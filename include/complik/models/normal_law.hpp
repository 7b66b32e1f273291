#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <complik/core/model.hpp>
#include <complik/core/random.hpp>
#include <complik/math/elementary.hpp>
#include <complik/models/scale_checks.hpp>
#include <concepts>
#include <span>
#include <utility>
#include <vector>

// What the multivariate normal models share. The Cholesky factor is written out here because its
// entries carry derivatives.

namespace complik {

/// A normal distribution with its mean in S and its covariance in C.
template <number S, number C>
class normal_law {
 public:
  /// `covariance(a, b)` is called with a >= b. It must be positive definite.
  template <std::invocable<Index, Index> Covariance>
  normal_law(std::vector<S> mean, const Covariance& covariance)
      : mean_(std::move(mean)), p_(std::ssize(mean_)), whitener_(p_ * p_, C(0.0)) {
    // Row a of W = L^-1 needs only the rows above it: L's row a is W times the covariances.
    std::vector<C> row(p_, C(0.0));
    std::vector<C> column(p_, C(0.0));
    for (Index a = 0; a < p_; ++a) {
      C variance = covariance(a, a);
      for (Index b = 0; b < a; ++b) {
        column[b] = covariance(a, b);
        row[b] = C(0.0);
        for (Index k = 0; k <= b; ++k) {
          row[b] += whitener_[b * p_ + k] * column[k];
        }
        variance -= square(row[b]);
      }
      const C unit = 1.0 / sqrt(variance);
      constant_ += log(unit) - 0.5 * log_two_pi;
      whitener_[a * p_ + a] = unit;
      for (Index b = 0; b < a; ++b) {
        const C factor = row[b] * unit;
        for (Index k = 0; k <= b; ++k) {
          whitener_[a * p_ + k] -= factor * whitener_[b * p_ + k];
        }
      }
    }
  }

  template <plain V>
  [[nodiscard]] promoted<V, S> joint(std::span<const V> y) const {
    promoted<V, S> squares(0.0);
    for (Index a = 0; a < p_; ++a) {
      squares += square(residual(y.first(a + 1), &whitener_[a * p_]));
    }
    return constant_ - 0.5 * squares;
  }

  /// Prepares for `conditional`: row j becomes that of the precision over the root of its diagonal.
  [[nodiscard]] normal_law for_conditionals() && {
    std::vector<C> precision(p_ * p_, C(0.0));
    for (Index a = 0; a < p_; ++a) {
      for (Index b = 0; b <= a; ++b) {
        for (Index k = a; k < p_; ++k) {
          precision[a * p_ + b] += whitener_[k * p_ + a] * whitener_[k * p_ + b];
        }
        precision[b * p_ + a] = precision[a * p_ + b];
      }
    }
    for (Index j = 0; j < p_; ++j) {
      const C unit = 1.0 / sqrt(precision[j * p_ + j]);
      log_roots_.push_back(-log(unit) - 0.5 * log_two_pi);
      for (Index k = 0; k < p_; ++k) {
        whitener_[j * p_ + k] = unit * precision[j * p_ + k];
      }
    }
    return std::move(*this);
  }

  template <plain V>
  [[nodiscard]] promoted<V, S> conditional(std::span<const V> y, Index j) const {
    return log_roots_[j] - 0.5 * square(residual(y, &whitener_[j * p_]));
  }

  /// After `for_conditionals`: z becomes the precision matrix times y - mean.
  void find_scores(std::span<const double> y, std::vector<S>& z) const {
    z.resize(p_);
    for (Index j = 0; j < p_; ++j) {
      z[j] = scaled_precision(j, j) * residual(y, &whitener_[j * p_]);
    }
  }

  /// After `for_conditionals`: entry (j, k) of the precision over the root of entry (j, j).
  [[nodiscard]] const C& scaled_precision(Index j, Index k) const { return whitener_[j * p_ + k]; }

  /// Whether the covariance was positive definite.
  [[nodiscard]] bool proper() const { return std::isfinite(primal(constant_)); }

  /// Independent rows: W (y - mean) is standard normal.
  [[nodiscard]] Eigen::MatrixXd draw(Index rows, generator& random) const {
    Eigen::MatrixXd y(rows, p_);
    std::vector<double> centered(p_);
    for (Index i = 0; i < rows; ++i) {
      for (Index a = 0; a < p_; ++a) {
        double rest = draw_normal(random);
        for (Index b = 0; b < a; ++b) {
          rest -= whitener_[a * p_ + b] * centered[b];
        }
        centered[a] = rest / whitener_[a * p_ + a];
        y(i, a) = mean_[a] + centered[a];
      }
    }
    return y;
  }

 private:
  template <plain V>
  [[nodiscard]] promoted<V, S> residual(std::span<const V> y, const C* weights) const {
    promoted<V, S> sum(0.0);
    for (std::size_t k = 0; k < y.size(); ++k) {
      sum += weights[k] * (y[k] - mean_[k]);
    }
    return sum;
  }

  std::vector<S> mean_;
  Index p_;
  std::vector<C> whitener_;  ///< row by row
  C constant_ = 0.0;
  std::vector<C> log_roots_;
};

/// The densities, by the stages of core/stages.hpp, of a model whose constants are a `normal_law`.
struct normal_densities {
  static constexpr bool generic = true;
  static constexpr bool closed = true;

  template <plain V, number S, number C>
  [[nodiscard]] static promoted<V, S> joint(std::span<const V> y, std::span<const S> /*theta*/,
                                            const normal_law<S, C>& law) {
    return law.joint(y);
  }

  template <plain V, number S, number C>
  [[nodiscard]] static promoted<V, S> conditional(std::span<const V> y, Index j,
                                                  std::span<const S> /*theta*/,
                                                  const normal_law<S, C>& law) {
    return law.conditional(y, j);
  }
};

}  // namespace complik
