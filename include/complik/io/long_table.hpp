#pragma once

#include <algorithm>
#include <cmath>
#include <complik/core/errors.hpp>
#include <complik/io/csv.hpp>
#include <map>
#include <string>
#include <utility>
#include <vector>

// A table with a row a measurement, as databases and tidy data keep it:
//
//   const cl::table rain = cl::read_csv("rain.csv");
//   const cl::table wide =
//       cl::widen(rain, {.rows = {"year"}, .variable = "station", .value = "mm"});
//   const Eigen::MatrixXd y = wide.numbers(rain.factor("station").levels);

namespace complik {

/// The columns of a long table.
struct long_layout {
  std::vector<std::string> rows = {};  ///< those that together say which replicate a value is of
  std::string variable = {};           ///< the one that says which variable
  std::string value = {};
};

namespace detail {

/// Finds each measurement's replicate and variable, and lays the cells out anew.
class long_table {
 public:
  long_table(const table& file, const long_layout& layout)
      : file_(file), layout_(layout), variables_(complete(layout.variable)) {
    std::vector<std::size_t> used{file.index_of(layout.variable), file.index_of(layout.value)};
    for (const std::string& name : layout.rows) {
      used.push_back(file.index_of(name));
    }
    std::ranges::sort(used);
    if (layout.rows.empty() || std::ranges::adjacent_find(used) != used.end()) {
      refuse(file.source(), ": a long table needs three different columns or more: the replicate, ",
             "the variable and the value");
    }
    std::vector<key> keys(file.rows());
    for (const std::string& name : layout.rows) {
      extend(keys, complete(name));
    }
    for (Eigen::Index i = 0; i < file.rows(); ++i) {
      replicates_[keys[i]].push_back(i);
    }
  }

  [[nodiscard]] table widened() const {
    table wide = file_;
    wide.names_ = {};
    wide.positions_ = {};
    wide.by_name_ = {};
    wide.cells_ = {};
    wide.lines_ = {};
    wide.has_row_names_ = false;
    const std::size_t value = file_.index_of(layout_.value);
    std::vector<std::size_t> kept;
    for (std::size_t k = 0; k < file_.names().size(); ++k) {
      if (k != value && k != file_.index_of(layout_.variable) && describes_replicates(k)) {
        wide.add_name(file_.names()[k], kept.size());
        wide.long_headings_.push_back(file_.heading(k));
        kept.push_back(k);
      }
    }
    for (const std::string& name : variables_.levels) {
      wide.add_name(name, wide.names_.size());
      wide.long_headings_.push_back(file_.heading(value));
    }
    wide.width_ = wide.names_.size();
    if (wide.width_ * replicates_.size() > table::most_cells) {
      refuse(file_.source(), ": ", replicates_.size(), " replicates of ", variables_.levels.size(),
             " variables pass the limit of ", table::most_cells, " cells");
    }
    for (const auto& [_, rows] : replicates_) {
      wide.lines_.push_back(file_.lines_[rows[0]]);
      for (const std::size_t k : kept) {
        wide.cells_.push_back(span(rows[0], k));
      }
      const std::size_t first = wide.cells_.size();
      wide.cells_.resize(first + variables_.levels.size(), {span(rows[0], value).start, 0, 0});
      std::vector<bool> filled(variables_.levels.size());
      for (const Eigen::Index i : rows) {
        const auto j = static_cast<std::size_t>(variables_.codes[i]);
        if (filled[j]) {
          refuse(file_.place(i, layout_.value), ": '", variables_.levels[j],
                 "' has a second value in ",
                 "this replicate; name every column that tells replicates apart, or remove a row");
        }
        filled[j] = true;
        wide.cells_[first + j] = span(i, value);
      }
    }
    return wide;
  }

 private:
  using key = std::vector<std::pair<double, std::string>>;

  [[nodiscard]] factor_column complete(const std::string& name) const {
    factor_column column = file_.factor(name);
    for (Eigen::Index i = 0; i < file_.rows(); ++i) {
      if (std::isnan(column.codes[i])) {
        refuse(file_.place(i, name), ": a long table needs a label here in every row");
      }
    }
    return column;
  }

  /// Numbers, and dates that start with the year, sort as time does. Other labels keep their order.
  static void extend(std::vector<key>& keys, const factor_column& column) {
    for (Eigen::Index i = 0; i < column.codes.size(); ++i) {
      const std::string& label = column.levels[std::lround(column.codes[i])];
      const bool dated = label.find_first_not_of("0123456789") == 4;
      keys[i].emplace_back(parse_number(label).value_or(dated ? 0 : column.codes[i]), label);
    }
  }

  [[nodiscard]] table::span span(Eigen::Index row, std::size_t index) const {
    return file_.cells_[row * file_.width_ + file_.positions_[index]];
  }

  /// Whether a column has one value in each replicate.
  [[nodiscard]] bool describes_replicates(std::size_t index) const {
    const auto text = [&](Eigen::Index i) { return file_.cell(i, file_.positions_[index]).text; };
    return std::ranges::all_of(replicates_, [&](const auto& replicate) {
      return std::ranges::adjacent_find(replicate.second, std::ranges::not_equal_to(), text) ==
             replicate.second.end();
    });
  }

  const table& file_;
  const long_layout& layout_;
  factor_column variables_;
  std::map<key, std::vector<Eigen::Index>> replicates_;  ///< the rows of each
};

}  // namespace detail

/// The table with a row a replicate: first the columns that have one value in each replicate, then
/// one for each variable, missing where it was not measured. Throws if one was measured twice.
[[nodiscard]] inline table widen(const table& file, const long_layout& layout) {
  return detail::long_table(file, layout).widened();
}

}  // namespace complik
