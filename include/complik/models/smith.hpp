#pragma once

#include <Eigen/Core>
#include <array>
#include <complik/models/husler_reiss.hpp>
#include <complik/models/spatial.hpp>
#include <utility>
#include <vector>

namespace complik {

/// Smith's storm process, whose storms have the shape of a normal density with covariance
/// (cov11, cov12, cov22). A pair is Husler-Reiss with a the Mahalanobis length of its lag.
class smith_dependence : public detail::spatial_dependence, public husler_reiss_pair {
 public:
  explicit smith_dependence(complik::sites places) : spatial_dependence(std::move(places), false) {}

  [[nodiscard]] std::array<parameter, 3> parameters(const variable_names& names) const {
    sites().check_columns("smith", std::ssize(names));
    return {parameter{"cov11", domain::positive()}, parameter{"cov12", domain::real()},
            parameter{"cov22", domain::positive()}};
  }

  /// The covariance must be positive definite.
  [[nodiscard]] static bool admits(const Eigen::VectorXd& theta) {
    return theta[2] - theta[1] * (theta[1] / theta[0]) > 0;
  }

  [[nodiscard]] std::array<double, 2> pair_covariates(Index i, Index j) const {
    return sites().lag(i, j);
  }

  /// As a sum of two squares, which does not cancel when the covariance is nearly singular.
  template <number S, plain V>
  [[nodiscard]] static std::array<S, 1> pair_locals(const std::array<S, 3>& theta,
                                                    const std::array<V, 2>& h) {
    const auto& [cov11, cov12, cov22] = theta;
    const S slope = cov12 / cov11;
    return {sqrt(square(h[0]) / cov11 + square(h[1] - h[0] * slope) / (cov22 - cov12 * slope))};
  }

  template <deferred = void>
  [[nodiscard]] Eigen::MatrixXd simulate(const Eigen::VectorXd& theta, Index rows, Index variables,
                                         generator& random) const {
    return detail::simulate_husler_reiss(rows, variables, random, [&](Index i, Index j) {
      return pair_locals(std::array{theta[0], theta[1], theta[2]}, pair_covariates(i, j))[0];
    });
  }

  [[nodiscard]] std::vector<Eigen::VectorXd> starts(const Eigen::MatrixXd& y) const {
    const double variance = square(rough_power_law(y, 1.85, {1, 1}, rough_local).range);
    return {Eigen::VectorXd{{variance, 0, variance}}};
  }

  [[nodiscard]] std::vector<scalar_prior> default_prior(const Eigen::MatrixXd& /*y*/) const {
    const double variance = square(typical_distance());
    return {priors::log_normal(log(variance), 6.0), priors::cauchy(0.0, 10 * variance),
            priors::log_normal(log(variance), 6.0)};
  }
};

using smith = max_stable<smith_dependence>;

}  // namespace complik
