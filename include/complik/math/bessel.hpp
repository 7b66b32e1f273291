#pragma once

#include <algorithm>
#include <array>
#include <complik/math/elementary.hpp>
#include <span>

namespace complik {

namespace detail {

/// Below this the power series of I0 is used, and from it on the asymptotic one.
inline constexpr double bessel_switch = 20;
/// Beyond this the squares and their derivatives need scaling.
inline constexpr double bessel_reach = 1e75;

/// I0(x) as a series in x^2/4.
inline constexpr auto bessel_power_series = [] {
  std::array<double, 40> c{1.0};
  for (int k = 1; k < 40; ++k) {
    c[k] = c[k - 1] / (k * k);
  }
  return c;
}();

/// sqrt(2 pi x) exp(-x) I0(x) as a series in 1/x.
inline constexpr auto bessel_asymptotic_series = [] {
  std::array<double, 26> c{1.0};
  for (int k = 1; k < 26; ++k) {
    c[k] = c[k - 1] * (2 * k - 1) * (2 * k - 1) / (8 * k);
  }
  return c;
}();

/// `log_bessel_excess` for kappa >= 0, with kappa and c below `bessel_reach` in size.
template <number A, number B>
[[nodiscard]] inline promoted<A, B> bessel_excess(const A& kappa, const B& c) {
  using T = promoted<A, B>;
  const T norm_squared = square(kappa) + square(c);
  const auto small = norm_squared < square(bessel_switch);
  T excess(0.0);
  if (any(small)) {
    const std::size_t terms = all(norm_squared < 16.0) ? 17 : all(norm_squared < 100.0) ? 26 : 40;
    excess =
        log(polynomial(std::span(bessel_power_series).first(terms), 0.25 * norm_squared)) - kappa;
  }
  if (!all(small)) {
    const T norm = sqrt(norm_squared);
    const T inverse = 1.0 / norm;
    const T scaled = polynomial(bessel_asymptotic_series, inverse);
    excess =
        select(small, excess,
               square(c) / (norm + kappa) + 0.5 * (log(square(scaled) * inverse) - log_two_pi));
  }
  return excess;
}

}  // namespace detail

/// log I0(hypot(kappa, c)) - kappa: the log normalizer of a von Mises density with exponent
/// kappa (cos x - 1) + c sin x, less log(2 pi). It is smooth at the origin and does not subtract
/// two numbers of the size of kappa. Absolute error about 1e-14 max(1, |result|).
template <number A, number B>
[[nodiscard]] inline promoted<A, B> log_bessel_excess(const A& along, const B& across) {
  using T = promoted<A, B>;
  const real_type<A> kappa = along;
  const real_type<B> c = across;
  const real_type<A> size = abs(kappa);
  T excess = detail::bessel_excess(size, c);
  const auto unit = max(primal(size), abs(primal(c)));
  if (const auto huge = unit > detail::bessel_reach; any(huge)) {
    const T norm = sqrt(square(size / unit) + square(c / unit));  // in that unit
    const T far =
        c * (c / unit / (norm + size / unit)) - 0.5 * (log(norm) + log(unit) + log_two_pi);
    const auto limit = select(kappa > abs(primal(c)), -detail::inf, detail::inf + abs(primal(c)));
    excess = select(huge, select(unit < detail::inf, far, limit), excess);
  }
  return excess - select(kappa < 0.0, 2.0 * kappa, 0.0);
}

/// log I0(x) - x, for a negative x too.
template <number T>
[[nodiscard]] inline real_type<T> log_scaled_bessel_i0(const T& x) {
  return log_bessel_excess(x, 0.0);
}

/// I1(x)/I0(x), the mean resultant length of a von Mises distribution with concentration x.
[[nodiscard]] inline double bessel_ratio(double x) {
  using first_order = dual<double, 1, 1>;
  const double bounded = std::clamp(x, -detail::bessel_reach, detail::bessel_reach);
  return detail::bessel_excess(0.0, first_order::variable(bounded, 0)).parts[1];
}

}  // namespace complik
