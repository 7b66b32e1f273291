#pragma once

#include <complik/math/instruction_set.hpp>
#include <concepts>
#include <cstddef>

namespace complik::detail {

/// Calls visit(i, j) for all pairs in the order (0, 1), (0, 2), ..., (1, 2), ..., which default
/// pairs, their weights and a field's couplings share.
template <std::invocable<std::ptrdiff_t, std::ptrdiff_t> Visit>
void for_each_pair(std::ptrdiff_t variables, const Visit& visit) {
  for (std::ptrdiff_t i = 0; i < variables; ++i) {
    for (std::ptrdiff_t j = i + 1; j < variables; ++j) {
      visit(i, j);
    }
  }
}

}  // namespace complik::detail
