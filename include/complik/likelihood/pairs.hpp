#pragma once

#include <algorithm>
#include <complik/core/model.hpp>
#include <complik/core/pair_order.hpp>
#include <complik/likelihood/checks.hpp>
#include <complik/likelihood/pair_list.hpp>
#include <optional>
#include <utility>
#include <vector>

namespace complik {

struct pairwise_options {
  /// Pairs of columns, counted from 0. By default all: (0, 1), (0, 2), ..., (1, 2), ...
  std::vector<std::pair<Index, Index>> pairs = {};
  /// One for each pair, in that order. By default all 1.
  std::vector<double> weights = {};
  /// One for each column; they appear in parameters' names and in messages.
  variable_names names = {};
};

namespace detail {

/// Listing every pair of more variables than this would take gigabytes.
inline constexpr Index most_variables_for_all_pairs = 10000;

/// The pairs that have a positive weight, each with its lower variable first.
[[nodiscard]] inline std::vector<weighted_pair> checked_pairs(const char* caller,
                                                              const pairwise_options& options,
                                                              const variable_names& names) {
  const Index q = std::ssize(names);
  if (q < 2) {
    refuse(caller, ": the data have ", q, " column, and a pair needs 2");
  }
  std::vector<weighted_pair> pairs;
  for (const auto& [i, j] : options.pairs) {
    check_variable(caller, i, q);
    check_variable(caller, j, q);
    if (i == j) {
      refuse(caller, ": the pair (", i, ", ", j, ") names one variable twice");
    }
    pairs.push_back({std::min(i, j), std::max(i, j), 1});
  }
  if (pairs.empty()) {
    if (q > most_variables_for_all_pairs) {
      refuse(caller, ": all pairs of ", q, " variables are too many (the limit is ",
             most_variables_for_all_pairs, " variables); choose some pairs, or check that ",
             "the data have a row a replicate");
    }
    pairs.reserve(q * (q - 1) / 2);
    for_each_pair(q, [&](Index i, Index j) { pairs.push_back({i, j, 1}); });
  }
  const std::vector<double> weights =
      checked_weights(caller, options.weights, std::ssize(pairs), [&](Index k) {
        return text("the pair of columns ", names[pairs[k].first], " and ", names[pairs[k].second]);
      });
  for (std::size_t k = 0; k < pairs.size(); ++k) {
    pairs[k].weight = weights[k];
  }
  std::erase_if(pairs, [](const weighted_pair& pair) { return pair.weight == 0; });
  return pairs;
}

/// The pairs that have this variable.
[[nodiscard]] inline std::vector<weighted_pair> pairs_with(const pair_list& pairs, Index variable) {
  std::vector<weighted_pair> kept;
  for (Index c = 0; c < pairs.size(); ++c) {
    if (pairs[c].first == variable || pairs[c].second == variable) {
      kept.push_back(pairs[c]);
    }
  }
  return kept;
}

}  // namespace detail

}  // namespace complik
