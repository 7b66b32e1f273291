#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <complik/core/errors.hpp>
#include <complik/core/random.hpp>
#include <complik/math/linear_algebra.hpp>
#include <complik/models/extremal_functions.hpp>
#include <concepts>
#include <numeric>
#include <utility>
#include <vector>

// Exact simulators for the max-stable laws whose spectral vectors come from a Gaussian one.

namespace complik::detail {

/// A simulated row costs the cube of the number of variables.
inline constexpr Index most_simulated_sites = 5000;

/// entry(i, j) for i < j, mirrored, around this diagonal.
template <std::invocable<Index, Index> Entry>
[[nodiscard]] Eigen::MatrixXd symmetric_matrix(Index size, double diagonal, const Entry& entry) {
  if (size > most_simulated_sites) {
    refuse("simulate: ", size, " sites; exact simulation is limited to ", most_simulated_sites);
  }
  Eigen::MatrixXd matrix = Eigen::MatrixXd::Constant(size, size, diagonal);
  for (Index j = 0; j < size; ++j) {
    for (Index i = 0; i < j; ++i) {
      matrix(i, j) = matrix(j, i) = entry(i, j);
    }
  }
  return matrix;
}

/// For each variable, the few earlier ones that are least far from it.
[[nodiscard]] inline std::vector<std::vector<Index>> closest_earlier(const Eigen::MatrixXd& far) {
  std::vector<std::vector<Index>> closest(far.cols());
  for (Index j = 0; j < far.cols(); ++j) {
    std::vector<Index> earlier(j);
    std::iota(earlier.begin(), earlier.end(), 0);
    const auto end = earlier.begin() + std::min<Index>(j / 8, 12);
    std::ranges::partial_sort(earlier, end, {}, [&](Index i) { return far(i, j); });
    closest[j].assign(earlier.begin(), end);
  }
  return closest;
}

/// A centered Gaussian vector whose entries are drawn only when asked for.
template <deferred = void>
class lazy_gaussian {
 public:
  /// A smooth process has a singular covariance, so the diagonal is raised by rounding's worth.
  lazy_gaussian(Eigen::MatrixXd covariance, generator& random)
      : random_(random), noise_(covariance.rows()) {
    for (const double raise : {1e-13, 1e-11, 1e-9}) {
      covariance.diagonal() *= 1 + raise;
      if (const auto factor = linear_algebra::cholesky(covariance)) {
        rows_ = factor->transpose();
        return;
      }
    }
    refuse("simulate: no process has these pairs at these sites (its covariance is not positive ",
           "definite); with great-circle distances smooth may have to be lower");
  }

  void restart() { drawn_ = 0; }

  [[nodiscard]] double operator[](Index i) {
    for (; drawn_ <= i; ++drawn_) {
      noise_[drawn_] = draw_normal(random_);
    }
    return rows_.col(i).head(i + 1).dot(noise_.head(i + 1));
  }

 private:
  generator& random_;
  Eigen::MatrixXd rows_;
  Eigen::VectorXd noise_;
  Index drawn_ = 0;
};

/// Husler-Reiss rows, whose pairs have parameter a(i, j). The spectral vector tilted at j is
/// exp(W_i - W_j - a_ij^2/2), for any Gaussian W with Var(W_i - W_j) = a_ij^2.
template <std::invocable<Index, Index> A>
[[nodiscard]] Eigen::MatrixXd simulate_husler_reiss(Index rows, Index variables, generator& random,
                                                    const A& a) {
  const Eigen::MatrixXd gamma =
      symmetric_matrix(variables, 0, [&](Index i, Index j) { return 0.5 * a(i, j) * a(i, j); });
  // Increments from the first variable, which is itself given some variance to keep a pivot.
  Eigen::MatrixXd covariance(variables, variables);
  for (Index j = 0; j < variables; ++j) {
    for (Index i = 0; i < variables; ++i) {
      covariance(i, j) = gamma(i, 0) + gamma(j, 0) - gamma(i, j) + gamma(0, variables - 1);
    }
  }
  lazy_gaussian<> w(std::move(covariance), random);
  return simulate_max_stable(
      rows, variables, random,
      [&](Index j) {
        w.restart();
        return [&, j, pivot = w[j]](Index i) { return w[i] - pivot - gamma(i, j); };
      },
      closest_earlier(gamma));
}

/// Extremal-t rows. The spectral vector tilted at j is max(T, 0)^dof, for a Student vector T on
/// dof + 1 degrees of freedom centered at the correlations with j.
template <std::invocable<Index, Index> Correlation>
[[nodiscard]] Eigen::MatrixXd simulate_extremal_t(Index rows, Index variables, generator& random,
                                                  double dof, const Correlation& correlation) {
  const Eigen::MatrixXd rho = symmetric_matrix(variables, 1, correlation);
  lazy_gaussian<> w(rho, random);
  return simulate_max_stable(
      rows, variables, random,
      [&](Index j) {
        w.restart();
        const double scale = 1 / std::sqrt(2 * draw_gamma(random, (dof + 1) / 2));
        return [&, j, scale, pivot = w[j]](Index i) {
          const double t = rho(i, j) + scale * (w[i] - rho(i, j) * pivot);
          return t > 0 ? dof * std::log(t) : -infinity;
        };
      },
      closest_earlier(-rho));
}

}  // namespace complik::detail
