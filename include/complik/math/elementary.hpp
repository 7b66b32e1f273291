#pragma once

#include <array>
#include <cmath>
#include <complik/math/dual.hpp>
#include <complik/math/pack.hpp>
#include <limits>
#include <numbers>
#include <span>

// The functions that a generic density calls, on doubles, packs and duals alike.

namespace complik {

inline constexpr double log_two_pi = 1.8378770664093454836;

using std::abs;
using std::cos;
using std::exp;
using std::expm1;
using std::log;
using std::log1p;
using std::pow;
using std::sin;
using std::sqrt;

#ifdef COMPLIK_USE_XSIMD

template <int N>
[[nodiscard]] inline detail::basic_pack<N> abs(const detail::basic_pack<N>& x) {
  return detail::registerwise<detail::basic_pack<N>>([](detail::batch v) { return xsimd::abs(v); },
                                                     x);
}

template <int N>
[[nodiscard]] inline detail::basic_pack<N> sqrt(const detail::basic_pack<N>& x) {
  return detail::registerwise<detail::basic_pack<N>>([](detail::batch v) { return xsimd::sqrt(v); },
                                                     x);
}

template <int N>
[[nodiscard]] inline detail::basic_pack<N> exp(const detail::basic_pack<N>& x) {
  return detail::registerwise<detail::basic_pack<N>>(
      [](detail::batch v) { return detail::batch_exp(v); }, x);
}

template <int N>
[[nodiscard]] inline detail::basic_pack<N> log(const detail::basic_pack<N>& x) {
  return detail::registerwise<detail::basic_pack<N>>(
      [](detail::batch v) { return detail::batch_log(v); }, x);
}

/// log(1 + x), corrected for the rounding of the sum.
template <int N>
[[nodiscard]] inline detail::basic_pack<N> log1p(const detail::basic_pack<N>& x) {
  const detail::basic_pack<N> sum = 1.0 + x;
  return log(sum) + select(abs(x) < 1.0, (x - (sum - 1.0)) / sum, 0.0);
}

template <int N>
[[nodiscard]] inline detail::basic_pack<N> expm1(const detail::basic_pack<N>& x) {
  return detail::registerwise<detail::basic_pack<N>>(
      [](detail::batch v) { return xsimd::expm1(v); }, x);
}

// xsimd's reduction of large angles is long, so these two are compiled once and not inlined.
template <int N>
[[nodiscard, gnu::noinline]] detail::basic_pack<N> sin(const detail::basic_pack<N>& x) {
  return detail::registerwise<detail::basic_pack<N>>([](detail::batch v) { return xsimd::sin(v); },
                                                     x);
}

template <int N>
[[nodiscard, gnu::noinline]] detail::basic_pack<N> cos(const detail::basic_pack<N>& x) {
  return detail::registerwise<detail::basic_pack<N>>([](detail::batch v) { return xsimd::cos(v); },
                                                     x);
}

#endif

template <plain T, int K, int Order>
[[nodiscard]] inline dual<T, K, Order> abs(const dual<T, K, Order>& x) {
  return x * select(x < 0.0, -1.0, 1.0);
}

template <plain T, int K, int Order>
[[nodiscard]] inline dual<T, K, Order> sqrt(const dual<T, K, Order>& x) {
  const T root = sqrt(primal(x));
  return chain(x / primal(x), root, 0.5 * root, -0.25 * root);
}

/// 1 / sqrt(x), with one division at any order.
template <number T>
[[nodiscard]] inline T inverse_sqrt(const T& x) {
  const auto root = 1.0 / sqrt(primal(x));
  if constexpr (plain<T>) {
    return root;
  } else {
    return chain(x * (root * root), root, -0.5 * root, 0.75 * root);
  }
}

template <plain T, int K, int Order>
[[nodiscard]] inline dual<T, K, Order> exp(const dual<T, K, Order>& x) {
  const T power = exp(primal(x));
  return chain(x, power, power, power);
}

template <plain T, int K, int Order>
[[nodiscard]] inline dual<T, K, Order> expm1(const dual<T, K, Order>& x) {
  const T power = exp(primal(x));
  return chain(x, expm1(primal(x)), power, power);
}

template <plain T, int K, int Order>
[[nodiscard]] inline dual<T, K, Order> log(const dual<T, K, Order>& x) {
  return chain(x / primal(x), log(primal(x)), 1.0, -1.0);
}

template <plain T, int K, int Order>
[[nodiscard]] inline dual<T, K, Order> log1p(const dual<T, K, Order>& x) {
  return chain(x / (1.0 + primal(x)), log1p(primal(x)), 1.0, -1.0);
}

template <plain T, int K, int Order>
[[nodiscard]] inline dual<T, K, Order> sin(const dual<T, K, Order>& x) {
  const T sine = sin(primal(x));
  return chain(x, sine, cos(primal(x)), -sine);
}

template <plain T, int K, int Order>
[[nodiscard]] inline dual<T, K, Order> cos(const dual<T, K, Order>& x) {
  const T cosine = cos(primal(x));
  return chain(x, cosine, -sin(primal(x)), -cosine);
}

/// x^y as std::pow has it. At x = 0, derivatives need a y of an integer type.
template <number A, number B>
  requires(!(std::is_arithmetic_v<A> && std::is_arithmetic_v<B>))
[[nodiscard]] inline promoted<A, B> pow(const A& x, const B& y) {
  if constexpr (std::is_integral_v<B>) {
    promoted<A, B> power(1.0);
    for (B k = y < 0 ? -y : y; k > 0; --k) {
      power *= x;
    }
    return y < 0 ? 1.0 / power : power;
  } else {
    const auto at_zero =
        select(y > 0.0, 0.0, select(y < 0.0, std::numeric_limits<double>::infinity(), 1.0));
    const auto size = exp(y * log(abs(x)));
    // Adding and removing 2^52 rounds to a whole number, and 2^53 to an even one.
    const auto exponent = abs(primal(y) + 0.0);
    const auto sign = select((exponent + 0x1p53) - 0x1p53 == exponent, 1.0,
                             select((exponent + 0x1p52) - 0x1p52 == exponent, -1.0,
                                    std::numeric_limits<double>::quiet_NaN()));
    return select(primal(x) == 0.0, at_zero, size * select(x < 0.0, sign, 1.0));
  }
}

template <number T>
[[nodiscard]] inline T square(const T& x) {
  return x * x;
}

template <number A, number B>
[[nodiscard]] inline promoted<A, B> min(const A& x, const B& y) {
  return select(y < x, y, x);
}

template <number A, number B>
[[nodiscard]] inline promoted<A, B> max(const A& x, const B& y) {
  return select(x < y, y, x);
}

/// log(exp x + exp y), minus infinity if both are.
template <number A, number B>
[[nodiscard]] inline promoted<A, B> log_add_exp(const A& x, const B& y) {
  const auto first = y < x;
  const auto high = select(first, x, y);
  const auto low = select(first, y, x);
  return select(low <= -std::numeric_limits<double>::infinity(), high,
                high + log1p(exp(low - high)));
}

/// log(factor) + rest, not yet taken. A pair density may return this in place of a number, and a
/// sum of many then multiplies the factors and takes one logarithm.
template <number T>
struct log_plus {
  log_plus() = default;
  log_plus(const T& positive, const T& added) : factor(positive), rest(added) {}
  [[nodiscard]] T value() const { return log(factor) + rest; }

  /// That less the logarithm of the factor's value, which has no derivatives.
  [[nodiscard]] T less_logarithm() const {
    if constexpr (plain<T>) {
      return rest;
    } else {
      return chain(factor / primal(factor), 0.0, 1.0, -1.0) + rest;
    }
  }

  T factor;
  T rest;
};

namespace detail {

template <class T>
inline constexpr bool is_log_plus = false;
template <class T>
inline constexpr bool is_log_plus<log_plus<T>> = true;

}  // namespace detail

/// What a log density returns.
template <class T>
concept log_value = number<T> || detail::is_log_plus<T>;

/// A log density as a number.
template <log_value T>
[[nodiscard]] inline auto value_of(const T& x) {
  if constexpr (number<T>) {
    return x;
  } else {
    return x.value();
  }
}

/// c[0] + c[1] x + ..., by Horner's rule. Derivatives cost one more pass an order.
template <number T>
[[nodiscard]] inline T polynomial(std::span<const double> c, const T& x) {
  const auto& at = primal(x);
  std::remove_cvref_t<decltype(at)> value = c.back();
  [[maybe_unused]] decltype(value) slope = 0.0;
  [[maybe_unused]] decltype(value) half_curvature = 0.0;
#pragma GCC unroll 12
  for (std::size_t k = c.size() - 1; k > 0; --k) {
    if constexpr (!plain<T>) {
      half_curvature = half_curvature * at + slope;
      slope = slope * at + value;
    }
    value = value * at + c[k - 1];
  }
  if constexpr (plain<T>) {
    return value;
  } else {
    return chain(x, value, slope, 2.0 * half_curvature);
  }
}

}  // namespace complik
