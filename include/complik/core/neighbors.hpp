#pragma once

#include <algorithm>
#include <cmath>
#include <complik/core/errors.hpp>
#include <complik/core/pair_order.hpp>
#include <complik/core/sites.hpp>
#include <concepts>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

// Choosing and weighting the pairs of a spatial likelihood, without listing all of them:
//
//   const auto near = cl::nearest_pairs(places, 10);
//   cl::pairwise_marginal likelihood{model, y, {.pairs = near}};

namespace complik {

/// Pairs (i, j) with i < j, in increasing order.
using site_pairs = std::vector<std::pair<Index, Index>>;

namespace detail {

inline constexpr Index most_site_pairs = 50'000'000;

/// A k-d tree, kept as an order of the sites: a range's middle site splits the rest.
class site_tree {
 public:
  explicit site_tree(const sites& places)
      : places_(places), order_(places.size()), axis_(places.size()) {
    std::iota(order_.begin(), order_.end(), 0);
    build(0, places.size());
  }

  /// Visits at least the other sites whose squared chord from i is at most `reach`, which the
  /// visitor may shrink as it goes.
  template <std::invocable<Index, double> Visit>
  void search(Index i, const double& reach, const Visit& visit) const {
    search(i, reach, visit, 0, places_.size());
  }

 private:
  void build(Index first, Index last) {
    if (last - first < 2) {
      return;
    }
    const Index middle = (first + last) / 2;
    const auto along = [&](int axis) {
      return [this, axis](Index i, Index j) { return places_[i][axis] < places_[j][axis]; };
    };
    double widest = -1;
    for (int axis = 0; axis < 3; ++axis) {
      const auto [low, high] =
          std::minmax_element(order_.begin() + first, order_.begin() + last, along(axis));
      if (const double width = places_[*high][axis] - places_[*low][axis]; width > widest) {
        widest = width;
        axis_[middle] = axis;
      }
    }
    std::nth_element(order_.begin() + first, order_.begin() + middle, order_.begin() + last,
                     along(axis_[middle]));
    build(first, middle);
    build(middle + 1, last);
  }

  template <std::invocable<Index, double> Visit>
  void search(Index i, const double& reach, const Visit& visit, Index first, Index last) const {
    if (first == last) {
      return;
    }
    const Index middle = (first + last) / 2;
    const Index j = order_[middle];
    if (j != i) {
      visit(j, sites::squared_chord(places_[i], places_[j]));
    }
    const double offset = places_[i][axis_[middle]] - places_[j][axis_[middle]];
    const bool below = offset < 0;
    search(i, reach, visit, below ? first : middle + 1, below ? middle : last);
    if (offset * offset <= reach) {
      search(i, reach, visit, below ? middle + 1 : first, below ? last : middle);
    }
  }

  sites places_;
  std::vector<Index> order_;
  std::vector<int> axis_;
};

[[nodiscard]] inline site_pairs sorted_once(site_pairs pairs) {
  std::sort(pairs.begin(), pairs.end());
  pairs.erase(std::unique(pairs.begin(), pairs.end()), pairs.end());
  return pairs;
}

}  // namespace detail

/// The pairs of sites at most this far apart. Throws if there are none, or over 50 million.
[[nodiscard]] inline site_pairs pairs_within(const sites& places, double distance) {
  const detail::site_tree tree(places);
  const double reach = distance * distance * (1 + 1e-12);  // a chord is no longer than its arc
  site_pairs pairs;
  for (Index i = 0; i < places.size(); ++i) {
    tree.search(i, reach, [&](Index j, double squared_chord) {
      if (i < j && squared_chord <= reach && places.distance(i, j) <= distance * (1 + 1e-13)) {
        pairs.emplace_back(i, j);
      }
    });
    if (std::ssize(pairs) > detail::most_site_pairs) {
      detail::refuse("pairs_within: over ", detail::most_site_pairs, " pairs lie within ",
                     distance);
    }
  }
  if (pairs.empty()) {
    detail::refuse("pairs_within: no two sites lie within ", distance, " of each other");
  }
  return detail::sorted_once(std::move(pairs));
}

/// Each site with its `count` nearest others, a pair once. Of sites equally far, the first counts.
[[nodiscard]] inline site_pairs nearest_pairs(const sites& places, Index count) {
  if (count < 1 || std::min(count, places.size()) * places.size() > 2 * detail::most_site_pairs) {
    detail::refuse("nearest_pairs: ", count, " neighbors of ", places.size(),
                   " sites; ask for at least 1, and for at most ", detail::most_site_pairs,
                   " pairs");
  }
  const detail::site_tree tree(places);
  site_pairs pairs;
  std::vector<std::pair<double, Index>> nearest;  // a heap, the farthest on top
  for (Index i = 0; i < places.size(); ++i) {
    nearest.clear();
    double reach = infinity;
    tree.search(i, reach, [&](Index j, double squared_chord) {
      if (squared_chord > reach) {
        return;
      }
      nearest.emplace_back(squared_chord, j);
      std::push_heap(nearest.begin(), nearest.end());
      if (std::ssize(nearest) > count) {
        std::pop_heap(nearest.begin(), nearest.end());
        nearest.pop_back();
        reach = nearest.front().first;
      }
    });
    for (const auto& [squared_chord, j] : nearest) {
      pairs.emplace_back(std::min(i, j), std::max(i, j));
    }
  }
  return detail::sorted_once(std::move(pairs));
}

/// weight(distance) for each of these pairs, or if none are listed for all, as `.weights` wants.
template <std::invocable<double> Weight>
[[nodiscard]] std::vector<double> distance_weights(const sites& places, const site_pairs& pairs,
                                                   const Weight& weight) {
  std::vector<double> weights;
  for (const auto& [i, j] : pairs) {
    if (std::min(i, j) < 0 || std::max(i, j) >= places.size()) {
      detail::refuse("distance_weights: the pair (", i, ", ", j, ") is not among ", places.size(),
                     " sites");
    }
    weights.push_back(weight(places.distance(i, j)));
  }
  if (pairs.empty()) {
    detail::for_each_pair(
        places.size(), [&](Index i, Index j) { weights.push_back(weight(places.distance(i, j))); });
  }
  return weights;
}

}  // namespace complik
