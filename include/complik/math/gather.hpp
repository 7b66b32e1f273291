#pragma once

#include <complik/math/dual.hpp>
#include <cstddef>
#include <span>

namespace complik {

/// table[index], lane by lane. Each lane of the index must be a whole number inside the table.
template <number S, plain V>
[[nodiscard]] inline promoted<V, S> gather(std::span<const S> table, const V& index) {
  const detail::lane_array<V> places = detail::to_lanes(index);
  const auto entry = [&](int lane) -> const S& {
    return table[static_cast<std::size_t>(static_cast<std::ptrdiff_t>(places[lane]))];
  };
  if constexpr (plain<S>) {
    return detail::generate<V>(entry);
  } else {
    return detail::partwise<promoted<V, S>>(
        [&](int k) { return detail::generate<V>([&](int lane) { return entry(lane).parts[k]; }); });
  }
}

}  // namespace complik
