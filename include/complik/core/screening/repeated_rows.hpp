#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <bit>
#include <cmath>
#include <complik/core/errors.hpp>
#include <complik/core/model.hpp>
#include <complik/core/screening/column.hpp>
#include <cstdint>
#include <unordered_map>
#include <utility>
#include <vector>

// Finds rows that were pasted or joined in twice, among rows that rounding makes equal by chance.

namespace complik::detail {

/// The rows of a table, grouped by their values in some columns.
struct row_groups {
  std::vector<Index> group;  ///< of each row
  std::vector<Index> first;  ///< the first row of each group
  std::vector<double> size;

  /// Rows are told apart by a hash of 64 bits.
  row_groups(const Eigen::MatrixXd& y, Index begin, Index end) {
    std::vector<std::uint64_t> hashes(y.rows());
    for (Index j = begin; j < end; ++j) {
      for (Index i = 0; i < y.rows(); ++i) {
        std::uint64_t& hash = hashes[i];
        hash ^= std::isnan(y(i, j)) ? 1 : std::bit_cast<std::uint64_t>(y(i, j) + 0.0);
        for (int round = 0; round < 2; ++round) {
          hash = (hash ^ (hash >> 32U)) * 0x9e3779b97f4a7c15U + 1;
        }
      }
    }
    std::unordered_map<std::uint64_t, Index> known(hashes.size());
    for (Index i = 0; i < y.rows(); ++i) {
      group.push_back(known.try_emplace(hashes[i], std::ssize(first)).first->second);
      if (group.back() == std::ssize(first)) {
        first.push_back(i);
        size.push_back(0);
      }
      size[group.back()] += 1;
    }
  }
};

[[noreturn]] inline void refuse_repeats(Index repeats, Index rows, Index original, Index copy) {
  throw input_error(problem::repeated_rows,
                    text(repeats, " of the ", rows, " rows repeat earlier ones, which chance does ",
                         "not explain and which makes standard errors too small"),
                    text("row ", copy + 1, " is row ", original + 1, " again, so keep each once",
                         or_overrule("repeated_rows")),
                    {text(original), text(copy)});
}

/// Throws if the table's last quarter or more repeats its first rows in order, which tells even in
/// discrete data. Only a change from one row to the next is evidence, and for at most a bit, since
/// the rows may be sorted or a slow series.
inline void check_repeated_block(const row_groups& rows) {
  constexpr double enough_evidence = 25;
  const std::vector<Index>& group = rows.group;
  const Index n = std::ssize(group);
  std::vector<Index> border(n, 0);  // Knuth, Morris and Pratt's
  for (Index i = 1, k = 0; i < n; ++i) {
    while (k > 0 && group[i] != group[k]) {
      k = border[k - 1];
    }
    border[i] = k += group[i] == group[k] ? 1 : 0;
  }
  double evidence = 0;
  for (Index i = 1; i < std::min(border.back(), n - border.back()); ++i) {
    const double chance = rows.size[group[i]] / (static_cast<double>(n) - rows.size[group[i - 1]]);
    evidence -= group[i] == group[i - 1] ? 0 : std::log(std::clamp(chance, 0.3, 1.0));
  }
  if (4 * border.back() >= n && evidence > enough_evidence) {
    refuse_repeats(border.back(), n, 0, n - border.back());
  }
}

/// Rows that are equal by chance come with many more that agree outside columns [begin, end) and
/// differ inside. A value of frequency f follows from the other columns with a chance of at most
/// 1 / (1 + 0.05 / f), as under a correlation of 0.998. Rows with no rare value there do not count.
[[nodiscard]] inline double evidence_of_repeats(const Eigen::MatrixXd& distinct,
                                                const std::vector<double>& times, Index begin,
                                                Index end) {
  std::vector<double> chances(times.size(), 1);
  for (Index j = begin; j < end; ++j) {
    const sorted_values x(observed(distinct, j));
    const double least = 0.5 / std::max(x.fineness(), 0.5);
    for (Index i = 0; i < distinct.rows(); ++i) {
      if (times[i] > 1 && !std::isnan(distinct(i, j))) {
        const double frequency = std::max(least, (x.count(distinct(i, j)) - 1) / x.size());
        chances[i] = std::min(chances[i], 1 / (1 + 0.05 / frequency));
      }
    }
  }
  double repeated = 0;
  double total = 0;
  for (const double chance : chances) {
    repeated += chance < 0.8 ? 1 : 0;
    total += chance < 0.8 ? chance : 0;
  }
  const row_groups outside(distinct, begin == 0 ? end : 0, begin == 0 ? distinct.cols() : begin);
  const auto near = static_cast<double>(times.size() - outside.first.size());
  // Once most cells of a coarse lattice are full, up to two thirds of the coincidences are repeats.
  const double crowding = std::min(0.7, 2 * near / static_cast<double>(times.size()));
  const double chance = std::max(total / repeated, crowding);
  const double share = repeated / (repeated + near);
  return share > chance ? (repeated + near) * binomial_divergence(share, chance) : 0;
}

/// Under 2% of repeats change a standard error by under 2%, and pass.
inline void check_repeated_rows(const Eigen::MatrixXd& y) {
  constexpr double enough_evidence = 14;
  const row_groups rows(y, 0, y.cols());
  const Index repeats = y.rows() - std::ssize(rows.first);
  if (50 * repeats < y.rows()) {
    return;
  }
  check_repeated_block(rows);
  const Eigen::MatrixXd distinct = take_rows(y, rows.first);
  const Index half = y.cols() / 2;
  if (evidence_of_repeats(distinct, rows.size, 0, half) > enough_evidence &&
      evidence_of_repeats(distinct, rows.size, half, y.cols()) > enough_evidence) {
    Index copy = 0;
    while (rows.first[rows.group[copy]] == copy || y.row(copy).array().isNaN().all()) {
      ++copy;
    }
    refuse_repeats(repeats, y.rows(), rows.first[rows.group[copy]], copy);
  }
}

}  // namespace complik::detail
