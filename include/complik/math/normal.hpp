#pragma once

#include <array>
#include <complik/math/elementary.hpp>

namespace complik {

/// The log density of the standard normal distribution.
template <number T>
[[nodiscard]] inline T log_normal_density(const T& x) {
  return -0.5 * square(x) - 0.5 * log_two_pi;
}

/// Mills' ratio Phi(-x)/phi(x) for x >= 0: the normal tail with its exponential factored out.
/// A minimax rational function; relative error below 2e-15.
template <number T>
[[nodiscard]] inline T mills_ratio(const T& x) {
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
    const auto ratio = mills_ratio(primal(x));
    const auto slope = primal(x) * ratio - 1.0;
    return chain(x, ratio, slope, ratio + primal(x) * slope);
  }
}

/// log Phi(x), accurate in both tails.
template <number T>
[[nodiscard]] inline T log_normal_cdf(const T& x) {
  const T ratio = mills_ratio(abs(x));
  const T log_density = log_normal_density(x);
  return select(x < 0.0, log_density + log(ratio), log1p(-exp(log_density) * ratio));
}

/// Phi(x), the standard normal distribution function.
template <number T>
[[nodiscard]] inline T normal_cdf(const T& x) {
  const T tail = exp(log_normal_density(x)) * mills_ratio(abs(x));
  return select(x < 0.0, tail, 1.0 - tail);
}

}  // namespace complik
