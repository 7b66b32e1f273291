#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <complex>
#include <complik/core/domain.hpp>
#include <complik/core/errors.hpp>
#include <complik/math/linear_algebra.hpp>
#include <numbers>

namespace complik {

/// P(sum_j w_j Z_j^2 > x) for positive weights and independent standard normals: the limit law of
/// a composite likelihood ratio. The Laplace transform is inverted by the trapezoidal rule on a
/// parabola through its saddle point, so the relative error is below 1e-9 far into the tail.
/// With finite `degrees_of_freedom` m, the sum is divided by an independent chi-squared_m / m,
/// and the error is below 1e-8 from m = 2 on.
template <deferred = void>
[[nodiscard]] double weighted_chi_squared_tail(const Eigen::VectorXd& weights, double x,
                                               double degrees_of_freedom = infinity) {
  const double m = degrees_of_freedom;
  if (weights.size() == 0 || std::isnan(x) || !(m >= 1) ||
      !std::all_of(weights.begin(), weights.end(), [](double w) { return w > 0 && w < 1e300; })) {
    detail::refuse(
        "weighted_chi_squared_tail: it takes positive weights, a number x and at least 1 degree of "
        "freedom");
  }
  const double largest = *std::max_element(weights.begin(), weights.end());
  const auto r = static_cast<double>(weights.size());
  const bool divided = m < 1e7;  // beyond, rounding costs more than the divisor changes
  if (x <= 1e-40 * largest || x > largest * (divided ? 1e100 : 1600 + 4 * r)) {
    return x <= largest ? 1.0 : 0.0;
  }

  // The integrand is exp(K(s) - s x) / s, where K(s) = -sum log(1 - 2 w_j s) / 2. To the right of
  // the pole at 0 it gives the upper tail, and to the left minus the lower one. A divisor
  // turns exp(-s x) into (1 + 2 s x / m)^(-m/2).
  const double bend = divided ? 2 * x / m : 0;
  const bool upper = x > weights.sum();
  double left = upper ? 0 : -(r / 2 + 1) / (x + (r / 2 + 1) * bend);
  double right = upper ? 1 / (2 * largest) : 0;
  double saddle = 0;
  double curvature = 0;
  for (int halving = 0; halving < 400 && right - left > 1e-14 * std::abs(saddle); ++halving) {
    saddle = (left + right) / 2;
    const double pull = x / (1 + bend * saddle);
    double slope = -pull - 1 / saddle;
    curvature = pull * bend / (1 + bend * saddle) + 1 / (saddle * saddle);
    for (const double w : weights) {
      const double term = w / (1 - 2 * w * saddle);
      slope += term;
      curvature += 2 * term * term;
    }
    (slope < 0 ? left : right) = saddle;
  }

  const double width = 1 / std::sqrt(curvature);
  constexpr double step = 0.1;
  constexpr double opening = 0.1;
  constexpr double growth = 0.1;  // of the steps, since with a divisor the integrand falls slowly
  double sum = 0;
  for (int k = 0; k < 2000; ++k) {
    const double t = std::sinh(step * k * growth) / growth;
    const std::complex<double> s(saddle + width * opening * t * t, width * t);
    std::complex<double> exponent = divided ? -m / 2 * std::log(1.0 + bend * s) : -s * x;
    for (const double w : weights) {
      exponent -= std::log(1.0 - 2 * w * s) / 2.0;
    }
    const std::complex<double> term = std::exp(exponent) / s *
                                      std::complex<double>(2 * width * opening * t, width) *
                                      std::cosh(step * k * growth);
    sum += (k == 0 ? 0.5 : 1.0) * term.imag();
    if (std::abs(term) <= 1e-16 * std::abs(sum)) {
      break;
    }
  }
  return std::clamp((upper ? 0 : 1) + sum * step / std::numbers::pi, 0.0, 1.0);
}

}  // namespace complik
