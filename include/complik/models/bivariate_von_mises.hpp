#pragma once

#include <Eigen/Core>
#include <array>
#include <complik/core/model.hpp>
#include <complik/core/priors.hpp>
#include <complik/models/circular.hpp>
#include <complik/models/sine_marginal.hpp>
#include <numbers>
#include <span>
#include <vector>

namespace complik {

/// The sine model of Singh, Hnizdo and Demchuk (2002) for two angles in radians,
///
///   f(x, y) = exp(kappa1 cos(x - mu1) + kappa2 cos(y - mu2) + lambda sin(x - mu1) sin(y - mu2))/C,
///
/// with theta = (kappa1, kappa2, lambda, mu1, mu2). It has two modes when lambda^2 > kappa1 kappa2.
/// The conditionals are von Mises and need no C.
struct bivariate_von_mises {
  static constexpr bool generic = true;

  template <number S>
  using theta_type = std::array<S, 5>;

  [[nodiscard]] static std::array<parameter, 5> parameters(const variable_names& names) {
    if (names.size() != 2) {
      detail::refuse("bivariate_von_mises: the data have ", names.size(),
                     " columns but the model has 2 angles");
    }
    return {parameter{"kappa1", domain::non_negative()},
            parameter{"kappa2", domain::non_negative()}, parameter{"lambda", domain::real()},
            parameter{"mu1", domain::angle()}, parameter{"mu2", domain::angle()}};
  }

  [[nodiscard]] static half_angle<double> prepare(double angle) { return halve(angle); }

  template <number S>
  using means = std::array<half_angle<S>, 2>;

  template <number S>
  struct normalized {
    means<S> mu;
    S log_normalizer;  ///< log C - kappa1 - kappa2
  };

  template <number S>
  [[nodiscard]] static means<S> conditional_constants(const theta_type<S>& theta,
                                                      std::span<const Index> /*variables*/) {
    return {halve(theta[3]), halve(theta[4])};
  }

  template <number V, number S>
  [[nodiscard]] static promoted<V, S> conditional(std::span<const half_angle<V>> y, Index j,
                                                  const theta_type<S>& theta, const means<S>& mu) {
    return tilted_von_mises(deviation_of(y[j], mu[j]), theta[j],
                            theta[2] * deviation_of(y[1 - j], mu[1 - j]).sine);
  }

  template <number S>
  [[nodiscard]] static normalized<S> pair_constants(const theta_type<S>& theta) {
    const detail::sine_grid grid(primal(theta[0]), primal(theta[1]), primal(theta[2]));
    return {conditional_constants(theta, {}), grid.log_normalizer(theta[0], theta[1], theta[2])};
  }

  template <number V, number S>
  [[nodiscard]] static promoted<V, S> pair(const half_angle<V>& x, const half_angle<V>& y,
                                           const theta_type<S>& theta, const normalized<S>& law) {
    const auto first = deviation_of(x, law.mu[0]);
    const auto second = deviation_of(y, law.mu[1]);
    return theta[2] * first.sine * second.sine - theta[0] * first.versine -
           theta[1] * second.versine - law.log_normalizer;
  }

  template <number S>
  [[nodiscard]] static normalized<S> joint_constants(const theta_type<S>& theta,
                                                     std::span<const Index> /*variables*/) {
    return pair_constants(theta);
  }

  template <number V, number S>
  [[nodiscard]] static promoted<V, S> joint(std::span<const half_angle<V>> y,
                                            const theta_type<S>& theta, const normalized<S>& law) {
    return pair(y[0], y[1], theta, law);
  }

  template <number S>
  [[nodiscard]] static normalized<S> margin_constants(const theta_type<S>& theta,
                                                      std::span<const Index> /*variables*/) {
    return pair_constants(theta);
  }

  template <number V, number S>
  [[nodiscard]] static promoted<V, S> margin(const half_angle<V>& x, Index j,
                                             const theta_type<S>& theta, const normalized<S>& law) {
    return detail::sine_kernel(deviation_of(x, law.mu[j]), theta[j], theta[1 - j], theta[2]) +
           (log_two_pi - law.log_normalizer);
  }

  /// The first angle from its marginal law and the second given it, both in (-pi, pi].
  [[nodiscard]] static Eigen::MatrixXd simulate(const Eigen::VectorXd& theta, Index rows,
                                                Index /*variables*/, generator& random) {
    const std::vector<double> first =
        detail::sine_grid(theta[0], theta[1], theta[2]).draw(rows, random);
    Eigen::MatrixXd y(rows, 2);
    for (Index i = 0; i < rows; ++i) {
      y(i, 0) = wrap_angle(theta[3] + first[i]);
      y(i, 1) =
          wrap_angle(theta[4] + draw_tilted_von_mises(random, theta[1], theta[2] * sin(first[i])));
    }
    return y;
  }

  static void check_scale(const Eigen::MatrixXd& y, const variable_names& names) {
    check_radians(y, names);
  }

  /// Moment estimates. A diffuse angle says little about its mean, and the likelihood then has
  /// several maxima, so its mean starts from each quarter of the circle.
  [[nodiscard]] static std::vector<Eigen::VectorXd> starts(const Eigen::MatrixXd& y) {
    const std::array moments{circular_moments_of(y, 0), circular_moments_of(y, 1)};
    const auto quarters = [&](int j) { return moments[j].length < 0.5 ? 4 : 1; };
    std::vector<Eigen::VectorXd> points;
    for (int a = 0; a < quarters(0); ++a) {
      for (int b = 0; b < quarters(1); ++b) {
        const double mu1 = wrap_angle(moments[0].direction + a * std::numbers::pi / 2);
        const double mu2 = wrap_angle(moments[1].direction + b * std::numbers::pi / 2);
        points.push_back(Eigen::VectorXd{{moments[0].concentration, moments[1].concentration,
                                          rough_lambda(y, mu1, mu2), mu1, mu2}});
      }
    }
    return points;
  }

  [[nodiscard]] static std::vector<scalar_prior> default_prior(const Eigen::MatrixXd& y) {
    return detail::sine_model_prior(y);
  }

 private:
  /// The covariance of the sines over the product of their variances: lambda when it is small.
  [[nodiscard]] static double rough_lambda(const Eigen::MatrixXd& y, double mu1, double mu2) {
    double count = 0;
    double products = 0;
    double first = 0;
    double second = 0;
    for (Index i = 0; i < y.rows(); ++i) {
      const double s1 = sin(y(i, 0) - mu1);
      const double s2 = sin(y(i, 1) - mu2);
      if (!std::isnan(s1 * s2)) {
        count += 1;
        products += s1 * s2;
        first += square(s1);
        second += square(s2);
      }
    }
    return first * second > 0 ? count * products / (first * second) : 0;
  }
};

}  // namespace complik
