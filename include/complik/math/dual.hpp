#pragma once

#include <array>
#include <complik/math/pack.hpp>
#include <concepts>
#include <span>
#include <type_traits>
#include <utility>

// Forward-mode derivatives. Operands may mix built-in numbers, packs and duals of either, so a
// formula is written once, with bare constants, and what does not vary by lane stays scalar.

namespace complik {

/// A value with its derivatives in K variables up to the first or second order.
template <plain T, int K, int Order>
struct dual {
  static_assert(K >= 1 && (Order == 1 || Order == 2));
  static_assert(!std::is_integral_v<T>, "complik: a dual number is made of doubles or packs");

  static constexpr int size = 1 + K + (Order == 2 ? K * (K + 1) / 2 : 0);

  /// The value, the gradient, then the Hessian's lower triangle row by row.
  std::array<T, size> parts;

  /// Where `parts` holds the second derivative in variables a >= b.
  static constexpr int second(int a, int b) { return 1 + K + a * (a + 1) / 2 + b; }

  dual() = default;

  /// A constant.
  template <std::convertible_to<T> U>
  dual(const U& constant) {
    parts[0] = constant;
#pragma GCC unroll 64
    for (int k = 1; k < size; ++k) {
      parts[k] = 0.0;
    }
  }

  /// The same number in every lane.
  template <std::convertible_to<T> U>
  dual(const dual<U, K, Order>& scalar) {
#pragma GCC unroll 64
    for (int k = 0; k < size; ++k) {
      parts[k] = scalar.parts[k];
    }
  }

  /// Variable k at this value.
  [[nodiscard]] static dual variable(const T& value, int k) {
    dual x(value);
    x.parts[1 + k] = 1.0;
    return x;
  }
};

namespace detail {

template <class T>
inline constexpr bool is_dual = false;
template <class T, int K, int Order>
inline constexpr bool is_dual<dual<T, K, Order>> = true;

template <class A, class B>
struct promote {
  using type = std::conditional_t<!std::is_arithmetic_v<A>, A,
                                  std::conditional_t<!std::is_arithmetic_v<B>, B, double>>;
};
template <class A, int K, int Order, plain B>
struct promote<dual<A, K, Order>, B> {
  using type = dual<typename promote<A, B>::type, K, Order>;
};
template <plain A, class B, int K, int Order>
struct promote<A, dual<B, K, Order>> : promote<dual<B, K, Order>, A> {};
template <class A, class B, int K, int Order>
struct promote<dual<A, K, Order>, dual<B, K, Order>> : promote<dual<A, K, Order>, B> {};

/// The two variables of each entry of a lower triangle, as positions in `dual::parts`.
template <int K>
inline constexpr auto triangle = [] {
  std::array<std::pair<int, int>, K*(K + 1) / 2> entries{};
  int next = 0;
  for (int a = 1; a <= K; ++a) {
    for (int b = 1; b <= a; ++b) {
      entries[next++] = {a, b};
    }
  }
  return entries;
}();

}  // namespace detail

/// Anything a generic density is called with: a built-in number, a pack, or a dual of either.
template <class T>
concept number = plain<T> || detail::is_dual<T>;

/// The type of a sum or product of these two, which a variable that accumulates them needs.
template <number A, number B>
using promoted = typename detail::promote<A, B>::type;

/// What a function of a T returns: T itself, except that integers and floats become doubles.
template <number T>
using real_type = promoted<T, double>;

/// The value without its derivatives.
template <number T>
[[nodiscard]] inline const auto& primal(const T& x) {
  if constexpr (plain<T>) {
    return x;
  } else {
    return x.parts[0];
  }
}

namespace detail {

/// x in a type whose arithmetic does not truncate, overflow early or wrap around.
template <number T>
[[nodiscard]] inline std::conditional_t<std::is_arithmetic_v<T>, double, const T&> as_real(
    const T& x) {
  return x;
}

/// The plain type of a number's value.
template <number T>
using primal_type = std::remove_cvref_t<decltype(primal(std::declval<real_type<T>>()))>;

/// The dual whose part k is part(k).
template <number Result, std::invocable<int> Part>
[[nodiscard]] inline Result partwise(const Part& part) {
  Result result;
  [&]<int... K>(std::integer_sequence<int, K...>) {
    ((result.parts[K] = part(K)), ...);
  }(std::make_integer_sequence<int, Result::size>());
  return result;
}

/// A dual's parts, or a plain number as its own one part.
template <number T>
[[nodiscard]] inline auto parts_of(const T& x) {
  if constexpr (plain<T>) {
    return std::span<const T, 1>(&x, 1);
  } else {
    return std::span(x.parts);
  }
}

/// V itself for a value, and its dual in K variables for derivatives.
template <plain V, int K, int Order>
using differentiated =
    std::conditional_t<Order == 0, V, dual<V, (K > 0 ? K : 1), (Order > 0 ? Order : 1)>>;

/// What a number type is made of, and the same type with derivatives up to another order.
template <number T>
struct anatomy {
  static constexpr int order = 0;
  template <int>
  using at_order = T;
};
template <plain T, int K, int Order>
struct anatomy<dual<T, K, Order>> {
  static constexpr int order = Order;
  template <int Other>
  using at_order = differentiated<T, K, Other>;
};

/// x with its derivatives cut off above this order, or filled up to it with zeros.
template <int Order, number Like, number T>
[[nodiscard]] inline auto at_order(const T& x) {
  using result = typename anatomy<Like>::template at_order<Order>;
  if constexpr (plain<result>) {
    return result(primal(x));
  } else {
    const auto parts = parts_of(x);
    return partwise<result>([&](int k) { return k < std::ssize(parts) ? parts[k] : 0.0; });
  }
}

template <class A, class B>
concept dual_operands = number<A> && number<B> && (is_dual<A> || is_dual<B>);

template <plain T, int K, int Order>
[[nodiscard]] inline dual<double, K, Order> sum_lanes(const dual<T, K, Order>& x) {
  return partwise<dual<double, K, Order>>([&](int k) { return sum_lanes(x.parts[k]); });
}

}  // namespace detail

/// x with a more accurate value, and the derivatives that it had.
template <number T>
[[nodiscard]] inline real_type<T> with_value(T x, const detail::primal_type<T>& value) {
  if constexpr (plain<T>) {
    return value;
  } else {
    x.parts[0] = value;
    return x;
  }
}

/// f(x), given f and its first two derivatives at the value of x. This adds a function to duals.
template <plain T, int K, int Order>
[[nodiscard]] inline dual<T, K, Order> chain(const dual<T, K, Order>& x,
                                             const std::type_identity_t<T>& f,
                                             const std::type_identity_t<T>& slope,
                                             const std::type_identity_t<T>& curvature) {
  return detail::partwise<dual<T, K, Order>>([&](int k) -> T {
    if (k <= K) {
      return k == 0 ? f : slope * x.parts[k];
    }
    const auto [a, b] = detail::triangle<K>[k - K - 1];
    return slope * x.parts[k] + curvature * x.parts[a] * x.parts[b];
  });
}

/// On a number without derivatives, that is f.
template <plain T>
[[nodiscard]] inline real_type<T> chain(const T& /*x*/, const real_type<T>& f,
                                        const real_type<T>& /*slope*/,
                                        const real_type<T>& /*curvature*/) {
  return f;
}

template <plain T, int K, int Order>
[[nodiscard]] inline dual<T, K, Order> operator-(const dual<T, K, Order>& x) {
  return detail::partwise<dual<T, K, Order>>([&](int k) { return -x.parts[k]; });
}

template <number A, number B>
  requires detail::dual_operands<A, B>
[[nodiscard]] inline promoted<A, B> operator+(const A& x, const B& y) {
  if constexpr (plain<A>) {
    return y + x;
  } else if constexpr (plain<B>) {
    promoted<A, B> sum(x);
    sum.parts[0] += y;
    return sum;
  } else {
    return detail::partwise<promoted<A, B>>([&](int k) { return x.parts[k] + y.parts[k]; });
  }
}

template <number A, number B>
  requires detail::dual_operands<A, B>
[[nodiscard]] inline promoted<A, B> operator-(const A& x, const B& y) {
  if constexpr (plain<A> || plain<B>) {
    return x + -detail::as_real(y);
  } else {
    return detail::partwise<promoted<A, B>>([&](int k) { return x.parts[k] - y.parts[k]; });
  }
}

template <plain A, plain B, int K, int Order>
[[nodiscard]] inline dual<promoted<A, B>, K, Order> operator*(const dual<A, K, Order>& x,
                                                              const B& y) {
  return detail::partwise<dual<promoted<A, B>, K, Order>>([&](int k) { return x.parts[k] * y; });
}

template <plain A, plain B, int K, int Order>
[[nodiscard]] inline dual<promoted<A, B>, K, Order> operator*(const A& x,
                                                              const dual<B, K, Order>& y) {
  return y * x;
}

template <plain A, plain B, int K, int Order>
[[nodiscard]] inline dual<promoted<A, B>, K, Order> operator*(const dual<A, K, Order>& x,
                                                              const dual<B, K, Order>& y) {
  return detail::partwise<dual<promoted<A, B>, K, Order>>([&](int k) -> promoted<A, B> {
    if (k == 0) {
      return x.parts[0] * y.parts[0];
    }
    const promoted<A, B> linear = x.parts[0] * y.parts[k] + x.parts[k] * y.parts[0];
    if (k <= K) {
      return linear;
    }
    const auto [a, b] = detail::triangle<K>[k - K - 1];
    return linear + x.parts[a] * y.parts[b] + x.parts[b] * y.parts[a];
  });
}

template <number A, number B>
  requires detail::dual_operands<A, B>
[[nodiscard]] inline promoted<A, B> operator/(const A& x, const B& y) {
  const auto inverse = 1.0 / primal(y);
  if constexpr (plain<B>) {
    return x * inverse;
  } else {
    // Relative to y, so that no power of 1/y overflows where the quotient does not.
    return x * inverse * chain(y * inverse, 1.0, -1.0, 2.0);
  }
}

template <plain T, int K, int Order, number B>
inline dual<T, K, Order>& operator+=(dual<T, K, Order>& x, const B& y) {
  return x = x + y;
}
template <plain T, int K, int Order, number B>
inline dual<T, K, Order>& operator-=(dual<T, K, Order>& x, const B& y) {
  return x = x - y;
}
template <plain T, int K, int Order, number B>
inline dual<T, K, Order>& operator*=(dual<T, K, Order>& x, const B& y) {
  return x = x * y;
}
template <plain T, int K, int Order, number B>
inline dual<T, K, Order>& operator/=(dual<T, K, Order>& x, const B& y) {
  return x = x / y;
}

template <number A, number B>
  requires detail::dual_operands<A, B>
[[nodiscard]] inline auto operator<(const A& x, const B& y) {
  return primal(x) < primal(y);
}
template <number A, number B>
  requires detail::dual_operands<A, B>
[[nodiscard]] inline auto operator<=(const A& x, const B& y) {
  return primal(x) <= primal(y);
}
template <number A, number B>
  requires detail::dual_operands<A, B>
[[nodiscard]] inline auto operator>(const A& x, const B& y) {
  return primal(x) > primal(y);
}
template <number A, number B>
  requires detail::dual_operands<A, B>
[[nodiscard]] inline auto operator>=(const A& x, const B& y) {
  return primal(x) >= primal(y);
}
template <number A, number B>
  requires detail::dual_operands<A, B>
[[nodiscard]] inline auto operator==(const A& x, const B& y) {
  return primal(x) == primal(y);
}
template <number A, number B>
  requires detail::dual_operands<A, B>
[[nodiscard]] inline auto operator!=(const A& x, const B& y) {
  return primal(x) != primal(y);
}

/// `condition ? yes : no`, lane by lane. Both are computed; a NaN in the other does no harm.
template <condition_type Condition, number A, number B>
[[nodiscard]] inline auto select(const Condition& condition, const A& yes, const B& no) {
  using result = promoted<promoted<A, B>, typename detail::lanes_of<Condition>::type>;
  const result a(yes);
  const result b(no);
  if constexpr (std::same_as<Condition, bool>) {
    return condition ? a : b;
  } else if constexpr (plain<result>) {
    return blend(condition, a, b);
  } else {
    return detail::partwise<result>(
        [&](int k) { return blend(condition, a.parts[k], b.parts[k]); });
  }
}

namespace detail {

/// `chain` where the slope or curvature may be infinite, as those of sqrt are at 0. In a variable
/// that x does not depend on, the derivatives are still zero.
template <plain T, int K, int Order>
[[nodiscard, gnu::noinline, gnu::cold]] dual<T, K, Order> singular_chain(dual<T, K, Order> x, T f,
                                                                         T slope, T curvature) {
  const auto times = [&](const T& factor, int k) -> T {
    return select(x.parts[k] == 0.0, 0.0, factor * x.parts[k]);
  };
  dual<T, K, Order> result(f);
  for (int k = 1; k < result.size; ++k) {
    result.parts[k] = times(slope, k);
    if (k > K) {
      const auto [a, b] = triangle<K>[k - K - 1];
      result.parts[k] += times(times(curvature, a), b);
    }
  }
  return result;
}

}  // namespace detail

}  // namespace complik
