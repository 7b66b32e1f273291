#pragma once

#include <array>
#include <complik/math/elementary.hpp>

namespace complik {

/// The log density of the standard normal distribution.
template <number T>
[[nodiscard]] inline real_type<T> log_normal_density(const T& x) {
  return -0.5 * detail::as_real(x) * detail::as_real(x) - 0.5 * log_two_pi;
}

namespace detail {

/// Mills' ratio for 0 <= x <= 1e30, with no branch. A minimax rational function; relative error
/// below 2e-15. That of its derivative of order k grows like x^(2k).
template <number T>
[[nodiscard]] inline T upper_mills_ratio(const T& x) {
  if constexpr (plain<T>) {
    static constexpr std::array numerator{
        1.2533141373154997,     2.0125798975052756,   1.5927049142206098,   0.8004860299924785,
        0.2792153130061898,     0.06987805321845192,  0.012558232990333719, 0.0015700998651421792,
        0.00012510302370083087, 4.930492960668901e-06};
    static constexpr std::array denominator{1.0,
                                            2.4036909884044637,
                                            2.6886625895625795,
                                            1.8480538399294695,
                                            0.8672732287033761,
                                            0.2915233387450197,
                                            0.07143829212140423,
                                            0.012683336013756043,
                                            0.0015750303581044847,
                                            0.00012510302370082757,
                                            4.930492960668901e-06};
    const T bounded = min(x, 1e30);  // where the powers would overflow, phi is long since zero
    return polynomial(numerator, bounded) / polynomial(denominator, bounded);
  } else {
    const auto ratio = upper_mills_ratio(primal(x));
    const auto slope = primal(x) * ratio - 1.0;
    return chain(x, ratio, slope, ratio + primal(x) * slope);
  }
}

/// Mills' ratio for x >= 12, by its asymptotic series 1/x - 1/x^3 + 3/x^5 - ...
template <number T>
[[nodiscard]] inline T far_mills_ratio(const T& x) {
  static constexpr auto series = [] {
    std::array<double, 20> c{1.0};
    for (int k = 1; k < 20; ++k) {
      c[k] = -c[k - 1] * (2 * k - 1);
    }
    return c;
  }();
  const T inverse = 1.0 / x;
  return inverse * polynomial(series, square(inverse));
}

/// Beyond this the normal density is zero as a double. Phi is then a constant, even of an infinite
/// limit, whose own derivatives may be NaN.
inline constexpr double normal_reach = 40;

}  // namespace detail

/// Mills' ratio Phi(-x)/phi(x): the normal tail with its exponential factored out. Relative error
/// below 2e-15, and about x^2 ulp for a negative x.
template <number T>
[[nodiscard]] inline real_type<T> mills_ratio(const T& x) {
  const real_type<T> size = abs(detail::as_real(x));
  real_type<T> ratio = detail::upper_mills_ratio(size);
  if (const auto far = size >= 12.0; any(far)) {
    ratio = select(far, detail::far_mills_ratio(size), ratio);
  }
  const auto negative = detail::as_real(x) < 0.0;
  return any(negative) ? select(negative, exp(-log_normal_density(x)) - ratio, ratio) : ratio;
}

/// log Phi(x), accurate in both tails.
template <number T>
[[nodiscard]] inline real_type<T> log_normal_cdf(const T& argument) {
  const real_type<T> x = argument;
  const real_type<T> ratio = mills_ratio(abs(x));
  const real_type<T> log_density = log_normal_density(x);
  return select(x < 0.0, log_density + log(ratio),
                select(x > detail::normal_reach, 0.0, log1p(-exp(log_density) * ratio)));
}

/// Phi(x), the standard normal distribution function.
template <number T>
[[nodiscard]] inline real_type<T> normal_cdf(const T& argument) {
  const real_type<T> x = argument;
  const real_type<T> size = abs(x);
  const real_type<T> tail = select(size > detail::normal_reach, 0.0,
                                   exp(log_normal_density(x)) * detail::upper_mills_ratio(size));
  return select(x < 0.0, tail, 1.0 - tail);
}

}  // namespace complik
