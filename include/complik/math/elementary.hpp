#pragma once

#include <array>
#include <cmath>
#include <complik/math/dual.hpp>
#include <complik/math/pack.hpp>
#include <limits>
#include <numbers>
#include <span>

// The functions that a generic density calls, on doubles, packs and duals alike. An integer counts
// as the double of the same value. Where a function or its slope is infinite, so that there are no
// derivatives, a dual number still has the right value.

namespace complik {

inline constexpr double log_two_pi = 1.8378770664093454836;

namespace detail {

inline constexpr double inf = std::numeric_limits<double>::infinity();
inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
/// Below this a double loses digits, and its reciprocal can overflow.
inline constexpr double least_normal = std::numeric_limits<double>::min();

}  // namespace detail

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
  const auto result = detail::registerwise<detail::basic_pack<N>>(
      [](detail::batch v) { return xsimd::expm1(v); }, x);
  const auto large = x > 700.0;  // xsimd overflows before exp does
  return any(large) ? select(large, exp(x), result) : result;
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
  return with_value(x * select(x < 0.0, -1.0, 1.0), abs(primal(x)));
}

template <plain T, int K, int Order>
[[nodiscard]] inline dual<T, K, Order> sqrt(const dual<T, K, Order>& x) {
  const T root = sqrt(primal(x));
  if (any(abs(primal(x)) < detail::least_normal)) [[unlikely]] {
    return detail::singular_chain<T>(x, root, 0.5 / root, -0.25 / root / primal(x));
  }
  return chain(x / primal(x), root, 0.5 * root, -0.25 * root);
}

/// 1 / sqrt(x), with one division at any order.
template <number T>
[[nodiscard]] inline real_type<T> inverse_sqrt(const T& x) {
  const auto root = 1.0 / sqrt(detail::as_real(primal(x)));
  return chain(detail::as_real(x) * (root * root), root, -0.5 * root, 0.75 * root);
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

template <number T>
[[nodiscard]] inline real_type<T> square(const T& x) {
  return detail::as_real(x) * detail::as_real(x);
}

/// As std::min, the first if either is NaN.
template <number A, number B>
[[nodiscard]] inline promoted<A, B> min(const A& x, const B& y) {
  return select(detail::as_real(y) < detail::as_real(x), y, x);
}

/// As std::max, the first if either is NaN.
template <number A, number B>
[[nodiscard]] inline promoted<A, B> max(const A& x, const B& y) {
  return select(detail::as_real(x) < detail::as_real(y), y, x);
}

/// log(exp x + exp y), for infinite x and y too.
template <number A, number B>
[[nodiscard]] inline promoted<A, B> log_add_exp(const A& x, const B& y) {
  const auto first = detail::as_real(y) < detail::as_real(x);
  const auto high = select(first, x, y);
  const auto low = select(first, y, x);
  return select(abs(primal(low)) >= detail::inf, high, high + log1p(exp(low - high)));
}

namespace detail {

/// The whole number nearest to x >= 0. Adding and removing 2^52 rounds to it.
template <plain T>
[[nodiscard]] inline T nearest_whole(const T& x) {
  return select(x < 0x1p52, (x + 0x1p52) - 0x1p52, x);
}

/// std::pow in each lane. Relative error about 2 (1 + |y log x|) ulp.
template <plain T>
[[nodiscard]] inline T real_power(const T& x, const T& y) {
  if constexpr (std::is_arithmetic_v<T>) {
    return std::pow(x, y);
  } else {
    const T size = select(y == 0.0 || abs(x) == 1.0, 1.0, exp(y * log(abs(x))));
    if (all(x > 0.0)) {
      return size;
    }
    const auto whole = nearest_whole(abs(y)) == abs(y);
    const auto odd = whole && 2.0 * nearest_whole(0.5 * abs(y)) != abs(y);
    const auto negative = x < 0.0 || 1.0 / x < 0.0;  // -0 included
    return select(x < 0.0 && x > -inf && !whole, not_a_number,
                  select(negative && odd, -size, size));
  }
}

template <plain T, int K, int Order>
[[nodiscard]] inline dual<T, K, Order> real_power(const dual<T, K, Order>& x, const T& y) {
  const T power = real_power(primal(x), y);
  const T falling = y * (y - 1.0);
  const dual<T, K, Order> usual = chain(x / primal(x), power, y * power, falling * power);
  const auto lost = min(abs(power), abs(primal(x))) < least_normal;
  if (!any(lost)) {
    return usual;
  }
  const auto term = [&](const T& factor, const T& exponent) -> T {
    return select(factor == 0.0, 0.0, factor * real_power(primal(x), exponent));
  };
  return select(lost, singular_chain(x, power, term(y, y - 1.0), term(falling, y - 2.0)), usual);
}

/// x^n by repeated squaring.
template <number T>
[[nodiscard]] inline T whole_power(T x, unsigned n) {
  T power = n % 2 == 1 ? x : T(1.0);
  while ((n /= 2) > 0) {
    x *= x;
    if (n % 2 == 1) {
      power *= x;
    }
  }
  return power;
}

}  // namespace detail

/// x^y as std::pow has it. A small y of an integer type costs only multiplications.
template <number A, number B>
  requires(!(std::is_arithmetic_v<A> && std::is_arithmetic_v<B>))
[[nodiscard]] inline promoted<A, B> pow(const A& x, const B& y) {
  using V = detail::primal_type<promoted<A, B>>;
  const V exponent = primal(y);
  if constexpr (std::is_integral_v<B>) {
    if (const double n = y; abs(n) <= 64) {
      return detail::whole_power(n < 0 ? 1.0 / x : x, static_cast<unsigned>(abs(n)));
    }
  }
  const auto power = detail::real_power(promoted<A, V>(x), exponent);
  if constexpr (plain<B>) {
    return power;
  } else {
    // The second factor is 1, and carries the derivatives in y. At x = 0 it has none.
    const auto size = abs(detail::as_real(x));
    return select(size > 0.0 && size < detail::inf, power * exp(with_value(y, 0.0) * log(size)),
                  power);
  }
}

/// log(factor) + rest, not yet taken. A pair density may return this in place of a number, and a
/// sum of many then multiplies the factors and takes one logarithm.
template <number T>
struct log_plus {
  log_plus() = default;
  log_plus(const std::type_identity_t<T>& positive, const std::type_identity_t<T>& added)
      : factor(positive), rest(added) {}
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

template <number A, number B>
log_plus(A, B) -> log_plus<promoted<A, B>>;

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
[[nodiscard]] inline real_type<T> polynomial(std::span<const double> c, const T& x) {
  if (c.empty()) {
    return 0.0;
  }
  const detail::primal_type<T> at = primal(x);
  detail::primal_type<T> value = c.back();
  decltype(value) slope = 0.0;
  decltype(value) half_curvature = 0.0;
#pragma GCC unroll 12
  for (std::size_t k = c.size() - 1; k > 0; --k) {
    if constexpr (!plain<T>) {
      half_curvature = half_curvature * at + slope;
      slope = slope * at + value;
    }
    value = value * at + c[k - 1];
  }
  return chain(x, value, slope, 2.0 * half_curvature);
}

}  // namespace complik
