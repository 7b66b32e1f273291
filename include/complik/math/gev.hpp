#pragma once

#include <array>
#include <complik/math/elementary.hpp>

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
  using detail::as_real;
  const auto t = (as_real(x) - as_real(mu)) / as_real(sigma);
  const auto w = as_real(xi) * t;
  auto log_z = t * detail::log1p_ratio(w);
  if (const auto overflows = w == detail::inf; any(overflows)) [[unlikely]] {
    log_z = select(overflows, (log(abs(as_real(xi))) + log(abs(t))) / as_real(xi), log_z);
  }
  const auto end = primal(t) * detail::inf;
  return select(w <= -1.0, end, select(primal(t) == end, end, log_z));
}

/// The GEV log density, minus infinity outside the support.
template <number X, number Mu, number Sigma, number Xi>
[[nodiscard]] inline auto gev_log_density(const X& x, const Mu& mu, const Sigma& sigma,
                                          const Xi& xi) {
  const auto log_z = gev_log_frechet(x, mu, sigma, xi);
  return select(abs(primal(log_z)) >= detail::inf, -detail::inf,
                -log(detail::as_real(sigma)) - (1.0 + detail::as_real(xi)) * log_z - exp(-log_z));
}

/// The x whose image is exp(log_z).
[[nodiscard]] inline double gev_from_log_frechet(double log_z, double mu, double sigma, double xi) {
  const double w = xi * log_z;
  return mu + sigma * (xi == 0 || abs(w) < 1e-17 ? log_z : expm1(w) / xi);
}

}  // namespace complik
