#pragma once

#include <array>
#include <complik/math/elementary.hpp>
#include <limits>

// The map from a generalized extreme value variable to the unit Frechet scale,
// z = (1 + xi (x - mu)/sigma)^(1/xi), in a form that is smooth through xi = 0.

namespace complik {

namespace detail {

/// log1p(w)/w for w > -1. Near zero the quotient's derivatives cancel, so a series takes over.
template <number T>
[[nodiscard]] inline T log1p_ratio(const T& w) {
  static constexpr auto series = [] {
    std::array<double, 19> c{};
    for (int k = 0; k < 19; ++k) {
      c[k] = (k % 2 == 0 ? 1.0 : -1.0) / (k + 1);
    }
    return c;
  }();
  const auto near_zero = abs(primal(w)) <= 0.1;
  if (all(near_zero)) {
    return polynomial(series, w);
  }
  const T quotient = log1p(w) / w;
  return any(near_zero) ? select(near_zero, polynomial(series, w), quotient) : quotient;
}

}  // namespace detail

/// log z: minus infinity below the support and plus infinity above it.
template <number X, number Mu, number Sigma, number Xi>
[[nodiscard]] inline auto gev_log_frechet(const X& x, const Mu& mu, const Sigma& sigma,
                                          const Xi& xi) {
  const auto t = (x - mu) / sigma;
  const auto w = xi * t;
  return select(w <= -1.0, primal(t) * std::numeric_limits<double>::infinity(),
                t * detail::log1p_ratio(w));
}

/// The GEV log density, minus infinity outside the support.
template <number X, number Mu, number Sigma, number Xi>
[[nodiscard]] inline auto gev_log_density(const X& x, const Mu& mu, const Sigma& sigma,
                                          const Xi& xi) {
  constexpr double outside = std::numeric_limits<double>::infinity();
  const auto log_z = gev_log_frechet(x, mu, sigma, xi);
  return select(abs(primal(log_z)) >= outside, -outside,
                -log(sigma) - (1.0 + xi) * log_z - exp(-log_z));
}

/// The x whose image is exp(log_z).
[[nodiscard]] inline double gev_from_log_frechet(double log_z, double mu, double sigma, double xi) {
  const double w = xi * log_z;
  return mu + sigma * (xi == 0 || abs(w) < 1e-17 ? log_z : expm1(w) / xi);
}

}  // namespace complik
