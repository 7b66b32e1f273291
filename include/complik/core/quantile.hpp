#pragma once

#include <algorithm>
#include <cmath>
#include <complik/math/instruction_set.hpp>
#include <concepts>
#include <cstddef>
#include <functional>
#include <vector>

namespace complik::detail {

/// Linear interpolation between order statistics: R's default, type 7. `value` gives an item's
/// number, and there must be an item.
template <std::copyable Item, std::invocable<const Item&> Value = std::identity>
[[nodiscard]] double sorted_quantile(const std::vector<Item>& sorted, double probability,
                                     const Value& value = {}) {
  const double position = probability * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<std::size_t>(position);
  return std::lerp(std::invoke(value, sorted[below]),
                   std::invoke(value, sorted[std::min(below + 1, sorted.size() - 1)]),
                   position - static_cast<double>(below));
}

}  // namespace complik::detail
