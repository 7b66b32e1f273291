#pragma once

#include <array>
#include <complik/core/errors.hpp>
#include <complik/core/model.hpp>
#include <complik/math/elementary.hpp>
#include <concepts>
#include <cstddef>
#include <tuple>
#include <type_traits>

// A density that counts from 1, or expects one more parameter or column than there is, reads past
// the end of its argument. What lies there is often zero, and the fit then looks sound.

namespace complik::detail {

/// A std::span cannot check an index, so this many NaNs follow what it views. A density that reads
/// one is NaN, which is reported.
inline constexpr int guard_size = 2;

[[noreturn, gnu::noinline, gnu::cold]] inline void refuse_entry(std::size_t entry, int size) {
  refuse("the model reads entry ", static_cast<Index>(entry),
         " of its parameters or locals, which have ", size, "; entries count from 0");
}

/// An array that checks its index. Where that is a constant, the check is compiled away.
template <number S, int Count>
struct argument_array : std::array<S, Count> {
  [[nodiscard]] auto& operator[](this auto&& self, std::size_t entry) {
    if (entry >= Count) {
      refuse_entry(entry, Count);
    }
    return self.data()[entry];
  }

  /// Only a model of doubles can name a std::span as the type of its argument.
  struct unguarded {};
  struct guarded {
    std::array<double, guard_size> numbers{not_a_number, not_a_number};
  };
  [[no_unique_address]] std::conditional_t<std::same_as<S, double>, guarded, unguarded> beyond;
};

template <number S, int Count>
inline constexpr int array_size<argument_array<S, Count>> = Count;

}  // namespace complik::detail

// For structured bindings.
template <complik::number S, int Count>
struct std::tuple_size<complik::detail::argument_array<S, Count>>
    : std::tuple_size<std::array<S, Count>> {};
template <std::size_t K, complik::number S, int Count>
struct std::tuple_element<K, complik::detail::argument_array<S, Count>> : std::type_identity<S> {};
