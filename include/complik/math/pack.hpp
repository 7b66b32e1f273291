#pragma once

#include <array>
#include <cmath>
#include <complik/math/batch.hpp>
#include <concepts>
#include <cstddef>
#include <type_traits>
#include <utility>

// A pack is several doubles that are computed on at once. It acts as a number, except that a
// comparison gives a mask, one truth value a lane, which goes to `select`, `any` or `all`.
// Without xsimd a pack is a double and a mask a bool.

namespace complik {

[[nodiscard]] inline bool any(bool condition) { return condition; }
[[nodiscard]] inline bool all(bool condition) { return condition; }

namespace detail {

template <class T>
inline constexpr int lane_count = std::is_arithmetic_v<T> ? 1 : 0;

inline void store(double* to, double x) { *to = x; }

#ifdef COMPLIK_USE_XSIMD

/// A pack or mask whose registers are `operation` of the operands' registers.
template <class Result, class Operation, class... Operands>
[[nodiscard]] inline Result registerwise(const Operation& operation, const Operands&... operands) {
  Result result;
  result.registers[0] = operation(operands.registers[0]...);
  if constexpr (sizeof(result.registers) > sizeof(result.registers[0])) {
    result.registers[1] = operation(operands.registers[1]...);
  }
  return result;
}

template <bool Allowed>
constexpr bool may_branch() {
  static_assert(
      Allowed,
      "complik: a generic density runs on several rows at once, so it cannot branch on a "
      "number with if or ?:; use complik::select(condition, a, b) (see docs/writing-a-model.md)");
  return Allowed;
}

template <int Registers>
struct basic_mask {
  std::array<batch_mask, Registers> registers;

  friend basic_mask operator&&(const basic_mask& a, const basic_mask& b) {
    return registerwise<basic_mask>([](batch_mask x, batch_mask y) { return x & y; }, a, b);
  }
  friend basic_mask operator||(const basic_mask& a, const basic_mask& b) {
    return registerwise<basic_mask>([](batch_mask x, batch_mask y) { return x | y; }, a, b);
  }
  friend basic_mask operator!(const basic_mask& a) {
    return registerwise<basic_mask>([](batch_mask x) { return ~x; }, a);
  }

  /// Only here to explain itself.
  explicit operator bool() const { return may_branch<Registers == 0>(); }
};

template <int Registers>
struct basic_pack {
  static_assert(Registers == 1 || Registers == 2);

  using mask = basic_mask<Registers>;

  std::array<batch, Registers> registers;

  basic_pack() = default;
  basic_pack(double x) { registers.front() = registers.back() = batch(x); }

  friend basic_pack operator-(const basic_pack& a) {
    return registerwise<basic_pack>([](batch x) { return -x; }, a);
  }
  friend basic_pack operator+(const basic_pack& a, const basic_pack& b) {
    return registerwise<basic_pack>([](batch x, batch y) { return x + y; }, a, b);
  }
  friend basic_pack operator-(const basic_pack& a, const basic_pack& b) {
    return registerwise<basic_pack>([](batch x, batch y) { return x - y; }, a, b);
  }
  friend basic_pack operator*(const basic_pack& a, const basic_pack& b) {
    return registerwise<basic_pack>([](batch x, batch y) { return x * y; }, a, b);
  }
  friend basic_pack operator/(const basic_pack& a, const basic_pack& b) {
    return registerwise<basic_pack>([](batch x, batch y) { return x / y; }, a, b);
  }
  basic_pack& operator+=(const basic_pack& b) { return *this = *this + b; }
  basic_pack& operator-=(const basic_pack& b) { return *this = *this - b; }
  basic_pack& operator*=(const basic_pack& b) { return *this = *this * b; }
  basic_pack& operator/=(const basic_pack& b) { return *this = *this / b; }

  friend mask operator<(const basic_pack& a, const basic_pack& b) {
    return registerwise<mask>([](batch x, batch y) { return x < y; }, a, b);
  }
  friend mask operator<=(const basic_pack& a, const basic_pack& b) {
    return registerwise<mask>([](batch x, batch y) { return x <= y; }, a, b);
  }
  friend mask operator==(const basic_pack& a, const basic_pack& b) {
    return registerwise<mask>([](batch x, batch y) { return x == y; }, a, b);
  }
  friend mask operator>(const basic_pack& a, const basic_pack& b) { return b < a; }
  friend mask operator>=(const basic_pack& a, const basic_pack& b) { return b <= a; }
  friend mask operator!=(const basic_pack& a, const basic_pack& b) { return !(a == b); }
};

template <int Registers>
inline constexpr int lane_count<basic_pack<Registers>> = Registers * static_cast<int>(batch::size);

template <int Registers>
[[nodiscard]] inline basic_pack<Registers> blend(const basic_mask<Registers>& condition,
                                                 const basic_pack<Registers>& yes,
                                                 const basic_pack<Registers>& no) {
  return registerwise<basic_pack<Registers>>(
      [](batch_mask m, batch a, batch b) { return xsimd::select(m, a, b); }, condition, yes, no);
}

template <int Registers>
inline void store(double* to, const basic_pack<Registers>& x) {
  x.registers[0].store_unaligned(to);
  if constexpr (Registers == 2) {
    x.registers[1].store_unaligned(to + batch::size);
  }
}

#endif

/// The number type that has a lane for each of a condition's.
template <class Condition>
struct lanes_of {};
template <>
struct lanes_of<bool> {
  using type = double;
};

}  // namespace detail

#ifdef COMPLIK_USE_XSIMD

/// One register. Derivatives run on these, since a dual number already fills the pipeline.
using pack = detail::basic_pack<1>;
/// Two registers, whose chains of dependent operations overlap. Values run on these.
using wide_pack = detail::basic_pack<2>;

template <int Registers>
struct detail::lanes_of<detail::basic_mask<Registers>> {
  using type = basic_pack<Registers>;
};

template <int Registers>
[[nodiscard]] inline bool any(const detail::basic_mask<Registers>& condition) {
  return xsimd::any(condition.registers.front() | condition.registers.back());
}

template <int Registers>
[[nodiscard]] inline bool all(const detail::basic_mask<Registers>& condition) {
  return !any(!condition);
}

#else

using pack = double;
using wide_pack = double;

#endif

/// A number with no derivatives: a built-in one or a pack.
template <class T>
concept plain = detail::lane_count<T> > 0;

/// What a comparison of numbers gives: a bool or a mask.
template <class T>
concept condition_type = requires { typename detail::lanes_of<T>::type; };

template <plain T>
inline constexpr int lanes = detail::lane_count<T>;

namespace detail {

template <plain T>
using lane_array = std::array<double, lanes<T>>;

template <plain T>
[[nodiscard]] inline T load(const double* from) {
  if constexpr (std::is_arithmetic_v<T>) {
    return *from;
  } else {
    T x;
    auto& first = x.registers[0];
    first = first.load_unaligned(from);
    if constexpr (sizeof(x) > sizeof(first)) {
      x.registers[1] = first.load_unaligned(from + first.size);
    }
    return x;
  }
}

template <plain T>
[[nodiscard]] inline lane_array<T> to_lanes(const T& x) {
  lane_array<T> values;
  store(values.data(), x);
  return values;
}

/// The pack whose lane k is lane(k).
template <plain T, std::invocable<int> Lane>
[[nodiscard]] inline T generate(const Lane& lane) {
  if constexpr (std::is_arithmetic_v<T>) {
    return lane(0);
  } else {
    // Built in registers: a wide load of what was just stored a double at a time would stall.
    T x;
    using part = typename decltype(x.registers)::value_type;
    const auto from = [&]<int... K>(int first, std::integer_sequence<int, K...>) {
      return part{static_cast<double>(lane(first + K))...};
    };
    x.registers[0] = from(0, std::make_integer_sequence<int, part::size>());
    if constexpr (sizeof(x) > sizeof(part)) {
      x.registers[1] = from(part::size, std::make_integer_sequence<int, part::size>());
    }
    return x;
  }
}

[[nodiscard]] inline double sum_lanes(double x) { return x; }

#ifdef COMPLIK_USE_XSIMD
template <int Registers>
[[nodiscard]] inline double sum_lanes(const basic_pack<Registers>& x) {
  const batch sum = Registers == 1 ? x.registers[0] : x.registers.front() + x.registers.back();
#if XSIMD_VERSION_MAJOR >= 9
  return xsimd::reduce_add(sum);
#else
  return xsimd::hadd(sum);
#endif
}
#endif

}  // namespace detail

}  // namespace complik
