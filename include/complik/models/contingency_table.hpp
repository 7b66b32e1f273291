#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <cmath>
#include <complik/core/model.hpp>
#include <complik/core/priors.hpp>
#include <complik/math/elementary.hpp>
#include <complik/math/gather.hpp>
#include <complik/models/distinct_rows.hpp>
#include <complik/models/rows_from_counts.hpp>
#include <numeric>
#include <span>
#include <string>
#include <utility>
#include <vector>

//   Eigen::MatrixXd y = cl::rows_from_counts(cells, counts);    // unless the data are rows already
//   cl::full_conditional likelihood{cl::contingency_table::of(y), y};

namespace complik {

/// The saturated model of a multi-way table. A row of data is one individual, and holds each
/// variable's level, counted from 0. Cells are numbered with the first variable changing fastest.
/// theta holds each cell's probability over that of a reference cell, which is left out; its
/// logarithm is the canonical parameter. An empty cell is estimated on the boundary, at 0.
class contingency_table {
 public:
  static constexpr bool generic = true;
  static constexpr bool closed = true;
  /// A Hessian takes time in proportion to the cube of the number of cells.
  static constexpr Index most_cells = 1024;

  /// For each variable, the names of its levels.
  using level_names = std::vector<std::vector<std::string>>;

  /// With this many levels a variable, named "0", "1", ... unless there are labels.
  explicit contingency_table(std::vector<Index> levels, level_names labels = {},
                             Index reference = 0)
      : levels_(std::move(levels)), labels_(std::move(labels)), reference_(reference) {
    for (Index j = 0; j < std::ssize(levels_); ++j) {
      if (levels_[j] < 2) {
        detail::refuse("contingency_table: column ", j + 1, " needs 2 levels or more, but has ",
                       levels_[j]);
      }
      if (levels_[j] > most_cells / cells_) {
        detail::refuse("contingency_table: with the ", levels_[j], " levels of column ", j + 1,
                       " the table has more cells than the limit of ", most_cells);
      }
      if (!labels_.empty() &&
          (labels_.size() != levels_.size() || std::ssize(labels_[j]) != levels_[j])) {
        detail::refuse("contingency_table: the labels do not name the ", levels_[j],
                       " levels of column ", j + 1, " of ", levels_.size());
      }
      cells_ *= levels_[j];
    }
    if (reference_ < 0 || reference_ >= cells_) {
      detail::refuse("contingency_table: the reference cell is ", reference_,
                     " but cells count from 0 to ", cells_ - 1);
    }
  }

  /// The table of these rows: levels up to the highest seen, or as many as are labeled, and the
  /// fullest cell as the reference.
  [[nodiscard]] static contingency_table of(const Eigen::MatrixXd& y, level_names labels = {}) {
    std::vector<Index> levels(y.cols(), 0);
    for (Index j = 0; j < y.cols(); ++j) {
      double highest = 0;
      for (Index i = 0; i < y.rows(); ++i) {
        highest = y(i, j) > highest ? std::min(y(i, j), 1e9) : highest;
      }
      levels[j] = j < std::ssize(labels) ? std::ssize(labels[j]) : 1 + static_cast<Index>(highest);
    }
    contingency_table table(std::move(levels), std::move(labels));
    const Eigen::VectorXd seen = table.counts(y);
    table.reference_ = std::max_element(seen.begin(), seen.end()) - seen.begin();
    return table;
  }

  [[nodiscard]] Index cells() const { return cells_; }
  [[nodiscard]] Index reference() const { return reference_; }

  /// A cell's levels, such as "Brown_Blue_Female".
  [[nodiscard]] std::string label(Index cell) const {
    std::string words;
    for (std::size_t j = 0; j < levels_.size(); cell /= levels_[j++]) {
      const Index level = cell % levels_[j];
      words += (j == 0 ? "" : "_") + (labels_.empty() ? std::to_string(level) : labels_[j][level]);
    }
    return words;
  }

  /// The number of complete rows in each cell. Throws for a value that is not a level.
  [[nodiscard]] Eigen::VectorXd counts(const Eigen::MatrixXd& y) const {
    check_columns(y.cols());
    Eigen::VectorXd seen = Eigen::VectorXd::Zero(cells_);
    for (Index i = 0; i < y.rows(); ++i) {
      double cell = 0;
      for (Index j = y.cols() - 1; j >= 0; --j) {
        if (!std::isnan(y(i, j)) && !is_level(y(i, j), j)) {
          throw data_error("contingency_table", i, j,
                           detail::text(y(i, j), ": ", outside_support(y(i, j), j)));
        }
        cell = cell * static_cast<double>(levels_[j]) + y(i, j);
      }
      if (!std::isnan(cell)) {
        seen[static_cast<Index>(cell)] += 1;
      }
    }
    return seen;
  }

  /// The probability of each cell.
  [[nodiscard]] Eigen::VectorXd probabilities(const Eigen::VectorXd& theta) const {
    if (theta.size() != cells_ - 1) {
      detail::refuse("contingency_table: theta has ", theta.size(), " entries for ", cells_,
                     " cells, which take one fewer");
    }
    Eigen::VectorXd all(cells_);
    for (Index cell = 0; cell < cells_; ++cell) {
      all[cell] = odds(theta.data(), cell);
    }
    return all / all.sum();
  }

  [[nodiscard]] std::vector<parameter> parameters(const variable_names& names) const {
    check_columns(std::ssize(names));
    std::vector<parameter> all;
    for (Index cell = 0; cell < cells_; ++cell) {
      if (cell != reference_) {
        all.push_back({"odds_" + label(cell), domain::non_negative()});
      }
    }
    return all;
  }

  [[nodiscard]] std::string outside_support(double y, Index variable) const {
    return is_level(y, variable) ? ""
                                 : detail::text("this column's levels are the whole numbers 0 to ",
                                                levels_[variable] - 1);
  }

  /// The table of some of the variables.
  template <number S>
  struct marginal_table {
    std::vector<double> strides;  ///< each variable's step through it
    std::vector<Index> places;    ///< where each cell of the whole table falls in it
    std::vector<S> odds;
    S total = 0.0;

    template <plain V>
    [[nodiscard]] V place_of(std::span<const V> y) const {
      V place = 0.0;
      for (std::size_t k = 0; k < y.size(); ++k) {
        place += strides[k] * y[k];
      }
      return place;
    }
  };

  template <number S>
  [[nodiscard]] marginal_table<S> joint_constants(std::span<const S> theta,
                                                  std::span<const Index> variables) const {
    marginal_table<S> margin;
    margin.places.assign(cells_, 0);
    Index size = 1;
    for (Index j = 0, filled = 1; j < std::ssize(levels_); filled *= levels_[j++]) {
      const bool kept = std::binary_search(variables.begin(), variables.end(), j);
      for (Index cell = filled; cell < filled * levels_[j]; ++cell) {
        margin.places[cell] = margin.places[cell - filled] + (kept ? size : 0);
      }
      if (kept) {
        margin.strides.push_back(static_cast<double>(size));
        size *= levels_[j];
      }
    }
    margin.odds.assign(size, S(0.0));
    for (Index cell = 0; cell < cells_; ++cell) {
      const S share = odds(theta.data(), cell);
      margin.odds[margin.places[cell]] += share;
      margin.total += share;
    }
    return margin;
  }

  template <plain V, number S>
  [[nodiscard]] static promoted<V, S> joint(std::span<const V> y, std::span<const S> /*theta*/,
                                            const marginal_table<S>& margin) {
    return log(gather(std::span<const S>(margin.odds), margin.place_of(y)) / margin.total);
  }

  /// In a cell's odds: 1/(the row's marginal odds) if the cell is among them, less 1/total.
  template <number S>
  [[nodiscard]] auto joint_gradient(std::span<const S> theta,
                                    std::span<const Index> variables) const {
    marginal_table<S> table = joint_constants(theta, variables);
    table.places.erase(table.places.begin() + reference_);
    return [margin = std::move(table)](std::span<const double> y, Index /*j*/, double weight,
                                       std::span<S> sum) {
      const auto place = static_cast<Index>(margin.place_of(y));
      const S outside = -weight / margin.total;
      const std::array<S, 2> slopes{outside, outside + weight / margin.odds[place]};
      for (std::size_t k = 0; k < sum.size(); ++k) {
        sum[k] += slopes[margin.places[k] == place ? 1 : 0];
      }
    };
  }

  [[nodiscard]] static weighted_rows condense(const Eigen::MatrixXd& y) { return distinct_rows(y); }

  [[nodiscard]] Eigen::MatrixXd simulate(const Eigen::VectorXd& theta, Index rows, Index variables,
                                         generator& random) const {
    Eigen::VectorXd below = probabilities(theta);
    std::partial_sum(below.begin(), below.end(), below.begin());
    Eigen::MatrixXd y(rows, variables);
    for (Index i = 0; i < rows; ++i) {
      const double u = draw_uniform(random) * below[cells_ - 1];
      Index cell = std::lower_bound(below.begin(), below.end(), u) - below.begin();
      for (Index j = 0; j < variables; cell /= levels_[j++]) {
        y(i, j) = static_cast<double>(cell % levels_[j]);
      }
    }
    return y;
  }

  /// The complete rows' own odds, with a half in each empty cell.
  [[nodiscard]] std::vector<Eigen::VectorXd> starts(const Eigen::MatrixXd& y) const {
    const Eigen::VectorXd seen = counts(y);
    Eigen::VectorXd theta(cells_ - 1);
    for (Index k = 0; k < theta.size(); ++k) {
      theta[k] = std::max(seen[k < reference_ ? k : k + 1], 0.5) / std::max(seen[reference_], 0.5);
    }
    return {theta};
  }

  /// Jeffreys' Beta(1/2, 1/2) on each cell's share of itself and the reference cell.
  [[nodiscard]] std::vector<scalar_prior> default_prior(const Eigen::MatrixXd& /*y*/) const {
    return std::vector(cells_ - 1, priors::beta_prime(0.5, 0.5));
  }

 private:
  void check_columns(Index columns) const {
    if (columns != std::ssize(levels_)) {
      detail::refuse("contingency_table: the data have ", columns, " columns but the table has ",
                     levels_.size(), " variables");
    }
  }

  [[nodiscard]] bool is_level(double y, Index variable) const {
    return y >= 0 && y < static_cast<double>(levels_[variable]) && y == std::floor(y);
  }

  template <number S>
  [[nodiscard]] S odds(const S* theta, Index cell) const {
    return cell == reference_ ? S(1.0) : theta[cell < reference_ ? cell : cell - 1];
  }

  std::vector<Index> levels_;
  level_names labels_;
  Index reference_;
  Index cells_ = 1;
};

}  // namespace complik
