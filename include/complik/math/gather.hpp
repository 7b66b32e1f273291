#pragma once

#include <complik/math/dual.hpp>
#include <cstddef>
#include <span>
#include <stdexcept>
#include <string>

namespace complik {

/// table[index], lane by lane. Throws `std::out_of_range` if a lane is outside the table.
template <number S, plain V>
[[nodiscard]] inline promoted<V, S> gather(std::span<const S> table, const V& index) {
  const real_type<V> place = index;
  if (!all(place >= 0.0 && place < static_cast<double>(table.size()))) [[unlikely]] {
    throw std::out_of_range("gather: an index is outside the table of " +
                            std::to_string(table.size()));
  }
  const detail::lane_array<V> places = detail::to_lanes(place);
  const auto entry = [&](int lane) -> const S& {
    return table[static_cast<std::size_t>(static_cast<std::ptrdiff_t>(places[lane]))];
  };
  if constexpr (plain<S>) {
    return detail::generate<real_type<V>>(entry);
  } else {
    return detail::partwise<promoted<V, S>>([&](int k) {
      return detail::generate<real_type<V>>([&](int lane) { return entry(lane).parts[k]; });
    });
  }
}

}  // namespace complik
