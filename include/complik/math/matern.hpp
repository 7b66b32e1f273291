#pragma once

#include <algorithm>
#include <complik/math/elementary.hpp>

namespace complik {

namespace detail {

/// The rule takes log x between these. Above, the correlation is 0, and below, the complement is a
/// power of x.
inline constexpr double matern_least_log = -300;
inline constexpr double matern_greatest_log = 40;

/// `matern_complement` for a positive nu that is `order` in every lane.
template <number T>
[[nodiscard]] T matern_rule(const T& log_distance, const T& nu, double order) {
  const T above_least = max(matern_least_log, log_distance);
  if (order > 1e9) {  // the Gaussian limit, now nearer than the rule's rounding
    return -expm1(-0.25 * exp(min(2.0 * above_least - log(nu), 9.0)));
  }
  const T log_x = min(above_least, matern_greatest_log);
  const auto logs = to_lanes(primal(log_x));
  const double step = std::min(0.25, 0.45 / sqrt(order));
  const double center = std::max(order, 1.0);
  // Below this s the integrand is a short series of exponentials, and its nodes sum geometrically.
  const double log_floor =
      std::min(log(1e-5), 2 * *std::min_element(logs.begin(), logs.end()) - log(160.0));
  const T quarter_square = 0.25 * exp(2.0 * log_x);

  T mass(0.0);
  T mean(0.0);
  const auto weight_at = [&](double u) {
    return exp(nu * u - center * expm1(u));
  };  // s = center e^u
  const auto negligible = [&](double u, double power) {
    return power * u - center * expm1(u) < -38;
  };
  const auto add = [&](double u) {
    const T weight = weight_at(u);
    mass += weight;
    mean -= weight * expm1(quarter_square * (-exp(-u) / center));
  };
  for (int k = 0; !negligible(k * step, order); ++k) {
    add(k * step);
  }
  int k = -1;
  for (; log(center) + k * step > log_floor && k > -4000; --k) {
    if (negligible(k * step, order - 1)) {  // the factor can grow like 1/s
      return mean / mass;
    }
    add(k * step);
  }
  const double s = center * exp(k * step);
  const auto geometric = [&](double power) { return -1.0 / expm1(-step * (nu + power)); };
  const T tail =
      weight_at(k * step) * exp(s) * (geometric(0) - s * geometric(1) + 0.5 * s * s * geometric(2));
  return (mean + tail) / (mass + tail);
}

}  // namespace detail

/// One minus the Whittle-Matern correlation 2^(1 - nu) x^nu K_nu(x)/Gamma(nu), given log x. NaN
/// unless nu > 0.
///
/// It is the mean of 1 - exp(-x^2/(4 s)) for s ~ Gamma(nu), found by the trapezoidal rule in log s.
/// That has derivatives in nu, which Bessel routines lack, and does not cancel at short distances.
/// Relative error below 1e-12 up to nu = 1e6, and below 1e-8 beyond, for results above 1e-240. The
/// rule runs once for each different nu among the lanes.
template <number A, number B>
[[nodiscard]] promoted<A, B> matern_complement(const A& log_distance, const B& smoothness) {
  using T = promoted<A, B>;
  const T log_x = log_distance;
  const T nu = smoothness;
  T complement(detail::not_a_number);
  const auto orders = detail::to_lanes(primal(nu));
  for (auto order = orders.begin(); order != orders.end(); ++order) {
    if (*order > 0 && std::find(orders.begin(), order, *order) == order) {
      const double bounded = std::max(*order, 1e-100);  // the rule divides by it
      complement = select(nu == *order,
                          detail::matern_rule(log_x, with_value(nu, bounded), bounded), complement);
    }
  }
  if (const auto within = log_x >= detail::matern_least_log; !all(within)) {
    const T power = exp(2.0 * min(nu, 1.0) * (log_x - detail::matern_least_log));
    complement = select(within, complement, complement * select(log_x == -detail::inf, 0.0, power));
  }
  return complement;
}

}  // namespace complik
