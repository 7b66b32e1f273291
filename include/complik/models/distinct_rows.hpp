#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <bit>
#include <cmath>
#include <complik/core/model.hpp>
#include <cstdint>
#include <utility>
#include <vector>

namespace complik {

/// Each of the complete rows y once, in order of appearance, weighted by how often it occurs: a
/// discrete model's `condense`.
[[nodiscard]] inline weighted_rows distinct_rows(const Eigen::MatrixXd& y) {
  // A hash table with linear probing, at most half full, of positions in `firsts`.
  std::vector<Index> slots(std::bit_ceil(static_cast<std::size_t>(2 * y.rows() + 1)), -1);
  std::vector<Index> firsts;
  std::vector<double> counts;
  for (Index i = 0; i < y.rows(); ++i) {
    std::uint64_t hash = 0;
    for (Index j = 0; j < y.cols(); ++j) {
      hash ^= std::bit_cast<std::uint64_t>(y(i, j));
      hash = (hash ^ (hash >> 32U)) * 0x9e3779b97f4a7c15U + 1;
    }
    std::size_t slot = (hash >> 24U) & (slots.size() - 1);
    while (slots[slot] >= 0 && y.row(firsts[slots[slot]]) != y.row(i)) {
      slot = (slot + 1) & (slots.size() - 1);
    }
    if (slots[slot] < 0) {
      slots[slot] = std::ssize(firsts);
      firsts.push_back(i);
      counts.push_back(0);
    }
    counts[slots[slot]] += 1;
  }
  weighted_rows distinct{Eigen::MatrixXd(std::ssize(firsts), y.cols()),
                         Eigen::VectorXd(std::ssize(firsts))};
  for (Index i = 0; i < distinct.y.rows(); ++i) {
    distinct.y.row(i) = y.row(firsts[i]);
    distinct.weights[i] = counts[i];
  }
  return distinct;
}

/// The reverse: row k of `cells`, counts[k] times. J is a sum over individuals, so a table in long
/// form needs a row for each. They come in a fixed random order, since sorted rows would pass for
/// dependent ones. Refuses more than ten million.
[[nodiscard]] inline Eigen::MatrixXd rows_from_counts(const Eigen::MatrixXd& cells,
                                                      const Eigen::VectorXd& counts) {
  if (counts.size() != cells.rows()) {
    detail::refuse("rows_from_counts: there are ", counts.size(), " counts for ", cells.rows(),
                   " cells");
  }
  for (Index k = 0; k < counts.size(); ++k) {
    if (!(counts[k] >= 0) || counts[k] != std::floor(counts[k])) {
      detail::refuse("rows_from_counts: the count in row ", k + 1, " is ", counts[k],
                     " but must be a whole number, 0 or more");
    }
  }
  if (counts.sum() > 1e7) {
    detail::refuse("rows_from_counts: the counts add up to ", counts.sum(),
                   ", and the limit is ten million");
  }
  std::vector<Index> order;
  generator random = make_generator(1);
  for (Index k = 0; k < counts.size(); ++k) {
    for (Index copy = 0; copy < static_cast<Index>(counts[k]); ++copy) {
      order.push_back(k);
      std::swap(order.back(), order[random() % order.size()]);
    }
  }
  return detail::take_rows(cells, order);
}

}  // namespace complik
