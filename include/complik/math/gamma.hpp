#pragma once

#include <array>
#include <complik/math/elementary.hpp>
#include <limits>
#include <numbers>

// Log gamma and log beta, by Stirling's series after a shift by ten. One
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

/// Below this, `shift_by_ten` would come near to underflow.
inline constexpr double tiny_gamma_argument = 1e-100;

/// log Gamma(x) for a finite x that is not tiny.
template <number T>
[[nodiscard]] inline T stirling_lgamma(const T& x) {
  const T shifted = x + 10.0;
  return (x - 0.5) * (log(shifted) - 1.0) + (0.5 * log_two_pi - 10.5) +
         stirling_remainder(shifted) - log(shift_by_ten(x));
}

/// log |sin(pi x)/pi|, from the distance of x to the nearest whole number, which is exact.
template <number T>
[[nodiscard]] T log_sine_over_pi(const T& x) {
  static constexpr auto sine_ratio = [] {  // sin(pi r)/(pi r) as a series in r^2
    std::array<double, 13> c{1.0};
    for (int k = 1; k < 13; ++k) {
      c[k] = -c[k - 1] * std::numbers::pi * std::numbers::pi / (2 * k * (2 * k + 1));
    }
    return c;
  }();
  const T r = abs(x) - nearest_whole(abs(primal(x)));
  return log(abs(r)) + log(polynomial(sine_ratio, square(r)));
}

/// log Beta(a, b) for finite a and b that are not tiny. The large terms of the three log gammas are
/// cancelled by hand.
template <number T>
[[nodiscard]] inline T stirling_log_beta(const T& a, const T& b) {
  const T sum = min(a + b, std::numeric_limits<double>::max());
  const T shifted_a = a + 10.0;
  const T shifted_b = b + 10.0;
  const T shifted_sum = sum + 10.0;
  const T shifts = shift_by_ten(sum) / shift_by_ten(a) / shift_by_ten(b);
  return log(shifts * sqrt(shifted_sum / shifted_a / shifted_b)) - a * log1p(b / shifted_a) -
         b * log1p(a / shifted_b) + (0.5 * log_two_pi - 10.0) +
         (stirling_remainder(shifted_a) + stirling_remainder(shifted_b) -
          stirling_remainder(shifted_sum));
}

}  // namespace detail

/// log |Gamma(x)|, infinite at 0, -1, -2, ... Unlike std::lgamma it writes no global sign, so
/// threads may share it.
template <number T>
[[nodiscard]] inline real_type<T> lgamma(const T& argument) {
  const real_type<T> x = argument;
  const auto reflected = x < detail::tiny_gamma_argument;  // Gamma(x) Gamma(1 - x) = pi/sin(pi x)
  real_type<T> result = detail::stirling_lgamma(select(reflected, 1.0 - x, x));
  if (any(reflected)) {
    const real_type<T> log_sine = detail::log_sine_over_pi(x);
    result =
        select(reflected, select(log_sine > -detail::inf, -log_sine - result, detail::inf), result);
  }
  return select(x == detail::inf, detail::inf, result);
}

/// log Beta(a, b): infinite where either is 0 or infinite, and NaN where either is negative.
template <number A, number B>
[[nodiscard]] inline promoted<A, B> log_beta(const A& first, const B& second) {
  using T = promoted<A, B>;
  const T a = first;
  const T b = second;
  const auto low = min(primal(a), primal(b));
  const auto tiny = low < detail::tiny_gamma_argument;
  const auto endless = max(primal(a), primal(b)) == detail::inf;
  const auto step = select(tiny, 1.0, 0.0);
  const T stepped = detail::stirling_log_beta<T>(a + step, b + step);
  if (!any(tiny || endless)) {
    return stepped;
  }
  // Beta(a, b) = Beta(a + 1, b + 1) (a + b) (a + b + 1)/(a b)
  const T result = select(tiny, stepped + log(a + b) + log1p(a + b) - log(a) - log(b), stepped);
  return select(!(a >= 0.0 && b >= 0.0), detail::not_a_number,
                select(low == 0.0, detail::inf, select(endless, -detail::inf, result)));
}

}  // namespace complik
