#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <complik/core/domain.hpp>
#include <complik/core/pair_order.hpp>
#include <complik/core/priors.hpp>
#include <complik/core/random.hpp>
#include <complik/math/bessel.hpp>
#include <complik/models/scale_checks.hpp>
#include <vector>

// What the von Mises models share.

namespace complik {

/// An angle as the sine and cosine of its half, from which a difference of angles needs no
/// trigonometry, and 1 - cos keeps its digits.
template <number V>
using half_angle = std::array<V, 2>;

template <number V>
[[nodiscard]] inline half_angle<V> halve(const V& angle) {
  return {sin(0.5 * angle), cos(0.5 * angle)};
}

/// sin(x - mu) and 1 - cos(x - mu).
template <number T>
struct deviation {
  T sine;
  T versine;
};

template <number V, number S>
[[nodiscard]] inline deviation<promoted<V, S>> deviation_of(const half_angle<V>& x,
                                                            const half_angle<S>& mu) {
  const auto sine = x[0] * mu[1] - x[1] * mu[0];
  const auto cosine = x[1] * mu[1] + x[0] * mu[0];
  return {2.0 * sine * cosine, 2.0 * square(sine)};
}

/// The log density proportional to exp(kappa cos(x - mu) + c sin(x - mu)): a von Mises one with
/// concentration hypot(kappa, c), and each conditional of the sine model.
template <number T, number Kappa, number C>
[[nodiscard]] inline auto tilted_von_mises(const deviation<T>& x, const Kappa& kappa, const C& c) {
  return c * x.sine - kappa * x.versine - detail::bessel_excess(kappa, c) - log_two_pi;
}

/// A von Mises angle about 0, in (-pi, pi). Half of it has a Bingham law, drawn by rejection from
/// an angular central Gaussian (Kent, Ganeiber and Mardia, 2018); nothing cancels at any kappa.
[[nodiscard]] inline double draw_von_mises(generator& random, double kappa) {
  const double b = 1 + 1 / (2 * kappa + std::hypot(1.0, 2 * kappa));
  const double narrowing = 1 / sqrt(1 + 4 * kappa / b);
  while (true) {
    const double across = draw_normal(random) * narrowing;
    const double along = draw_normal(random);
    const double u = 2 * kappa * square(across) / (square(across) + square(along));
    if (draw_uniform(random) < exp(1 - b / 2 - u) * (b / 2 + u)) {
      return 2 * std::atan(across / along);
    }
  }
}

/// A draw from `tilted_von_mises`, measured from mu.
[[nodiscard]] inline double draw_tilted_von_mises(generator& random, double kappa, double c) {
  return std::atan2(c, kappa) + draw_von_mises(random, std::hypot(kappa, c));
}

/// A column's mean direction and resultant length, and about the concentration that they imply.
struct circular_moments {
  double direction;
  double length;
  double concentration;
};

[[nodiscard]] inline circular_moments circular_moments_of(const Eigen::MatrixXd& y, Index column) {
  const double direction = std::atan2(mean_of(y, column, [](double x) { return sin(x); }).mean,
                                      mean_of(y, column, [](double x) { return cos(x); }).mean);
  const double spread = std::clamp(
      mean_of(y, column, [&](double x) { return 2 * square(sin((x - direction) / 2)); }).mean,
      1e-15, 0.95);
  const double length = 1 - spread;
  return {direction, length, length * (2 - square(length)) / (spread * (1 + length))};
}

namespace detail {

/// The default prior of a sine model's kappas, lambdas and means, in that order.
/// Nearly flat over ten times the concentrations that the data suggest; uniform for the means.
[[nodiscard]] inline std::vector<scalar_prior> sine_model_prior(const Eigen::MatrixXd& y) {
  std::vector<double> scales;
  std::vector<scalar_prior> factors;
  for (Index j = 0; j < y.cols(); ++j) {
    scales.push_back(10 * (1 + circular_moments_of(y, j).concentration));
    factors.push_back(priors::half_cauchy(scales[j]));
  }
  for_each_pair(y.cols(), [&](Index j, Index k) {
    factors.push_back(priors::cauchy(0.0, sqrt(scales[j] * scales[k])));
  });
  factors.insert(factors.end(), y.cols(), priors::uniform_angle());
  return factors;
}

}  // namespace detail

}  // namespace complik
