#pragma once

#include <algorithm>
#include <complik/core/errors.hpp>
#include <complik/core/parameter.hpp>
#include <numeric>
#include <vector>

namespace complik {

/// One term of a composite likelihood: weight times log f(y_A | y_B). Columns count from 0.
struct component {
  std::vector<Index> variables;   ///< A
  std::vector<Index> given = {};  ///< B; empty for a marginal density
  double weight = 1;
};

/// Common lists of components, for data of `variables` columns.
namespace components {

/// The margin of each of these sets of columns, which may overlap.
[[nodiscard]] inline std::vector<component> blocks(const std::vector<std::vector<Index>>& sets) {
  std::vector<component> list;
  for (const std::vector<Index>& set : sets) {
    list.push_back({set});
  }
  return list;
}

/// The margin of every set of `size` columns, in lexical order. Refuses more than a million.
[[nodiscard]] inline std::vector<component> subsets(Index variables, Index size) {
  if (size < 1 || size > variables) {
    detail::refuse("components::subsets: there are no sets of ", size, " among ", variables,
                   " variables");
  }
  double count = 1;
  for (Index k = 0; k < size; ++k) {
    count *= static_cast<double>(variables - k) / static_cast<double>(k + 1);
  }
  if (count > 1e6) {
    detail::refuse("components::subsets: ", variables, " variables have ", count, " sets of ", size,
                   ", and the limit is a million; list the sets that matter with blocks");
  }
  std::vector<Index> set(size);
  std::iota(set.begin(), set.end(), 0);
  std::vector<component> list{{set}};
  while (set[0] < variables - size) {
    Index k = size - 1;
    while (set[k] == variables - size + k) {
      --k;
    }
    std::iota(set.begin() + k, set.end(), set[k] + 1);
    list.push_back({set});
  }
  return list;
}

/// Each variable's own margin.
[[nodiscard]] inline std::vector<component> independence(Index variables) {
  return subsets(variables, 1);
}

[[nodiscard]] inline std::vector<component> triples(Index variables) {
  return subsets(variables, 3);
}

/// Each variable given up to `order` before it: the full likelihood of a Markov chain of that
/// order.
[[nodiscard]] inline std::vector<component> markov(Index variables, Index order) {
  if (order < 0) {
    detail::refuse("components::markov: the order is ", order, " but cannot be negative");
  }
  std::vector<component> list;
  for (Index j = 0; j < variables; ++j) {
    std::vector<Index> past(std::min(j, order));
    std::iota(past.begin(), past.end(), j - std::ssize(past));
    list.push_back({{j}, past});
  }
  return list;
}

}  // namespace components

}  // namespace complik
