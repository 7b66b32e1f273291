#pragma once

#include <array>
#include <complik/math/elementary.hpp>

// Log gamma and log beta of positive arguments, by Stirling's series after a shift by ten. One
// formula serves packs and duals, which then need no digamma or trigamma. Absolute error about
// 1e-14 max(1, |result|).

namespace complik {

namespace detail {

/// lgamma(x) - [(x - 1/2) log x - x + log(2 pi)/2] for x >= 10.
template <number T>
[[nodiscard]] inline T stirling_remainder(const T& x) {
  static constexpr std::array<double, 7> series{
      1.0 / 12, -1.0 / 360, 1.0 / 1260, -1.0 / 1680, 1.0 / 1188, -691.0 / 360360.0, 1.0 / 156};
  const T inverse = 1.0 / x;
  return inverse * polynomial(series, square(inverse));
}

/// x (x + 1) ... (x + 9) / (x + 10)^10, which takes Gamma(x + 10) back to Gamma(x).
template <number T>
[[nodiscard]] inline T shift_by_ten(const T& x) {
  const T unit = 1.0 / (x + 10.0);
  const T unit_squared = square(unit);
  // (x + k)(x + 9 - k) = x (x + 9) + k (9 - k)
  const T outer = (x * unit) * (1.0 - unit);
  return outer * (outer + 8.0 * unit_squared) * (outer + 14.0 * unit_squared) *
         ((outer + 18.0 * unit_squared) * (outer + 20.0 * unit_squared));
}

}  // namespace detail

/// log Gamma(x) for x > 0. Unlike std::lgamma it writes no global sign, so threads may share it.
template <number T>
[[nodiscard]] inline promoted<T, double> lgamma(const T& argument) {
  const promoted<T, double> x(argument);
  const auto shifted = x + 10.0;
  return (x - 0.5) * log(shifted) - shifted + 0.5 * log_two_pi +
         detail::stirling_remainder(shifted) - log(detail::shift_by_ten(x));
}

/// log Beta(a, b) for a, b > 0. The large terms of the three log gammas are cancelled by hand.
template <number T>
[[nodiscard]] inline T log_beta(const T& a, const T& b) {
  const T sum = a + b + 10.0;
  const T shifted_a = a + 10.0;
  const T shifted_b = b + 10.0;
  const T shifts = detail::shift_by_ten(a + b) / detail::shift_by_ten(a) / detail::shift_by_ten(b);
  return log(shifts / sqrt(sum)) - (a - 0.5) * log1p(b / shifted_a) -
         (b - 0.5) * log1p(a / shifted_b) + (0.5 * log_two_pi - 10.0) +
         (detail::stirling_remainder(shifted_a) + detail::stirling_remainder(shifted_b) -
          detail::stirling_remainder(sum));
}

}  // namespace complik
