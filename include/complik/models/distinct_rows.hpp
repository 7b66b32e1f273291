#pragma once

#include <Eigen/Core>
#include <bit>
#include <complik/core/model.hpp>
#include <cstdint>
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

}  // namespace complik
