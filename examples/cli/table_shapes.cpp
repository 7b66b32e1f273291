#include "table_shapes.hpp"

#include <algorithm>
#include <cmath>
#include <complik/core/screening/repeated_rows.hpp>
#include <ranges>
#include <string_view>

namespace cli {

namespace {

namespace cl = complik;

/// The number of different rows that these factors make together.
cl::Index combinations(const std::vector<cl::factor_column>& factors) {
  Eigen::MatrixXd codes(factors[0].codes.size(), std::ssize(factors));
  for (cl::Index j = 0; j < codes.cols(); ++j) {
    codes.col(j) = factors[j].codes;
  }
  return std::ssize(cl::detail::row_groups(codes, 0, codes.cols()).first);
}

bool labels_repeat(const cl::factor_column& column) {
  return column.levels.size() > 1 && 3 * std::ssize(column.levels) <= 2 * column.codes.size();
}

constexpr std::u32string_view time_units[] = {U"year",  U"yyyy", U"yr",   U"season",
                                              U"month", U"mm",   U"week", U"date",
                                              U"day",   U"dd",   U"hour", U"time"};

/// The place of a name among the units of time, which start with the longest.
const std::u32string_view* time_unit(const std::string& name) {
  return std::ranges::find(time_units, cl::detail::without_case(name));
}

}  // namespace

bool named_like_time(const std::string& name) { return time_unit(name) != std::end(time_units); }

bool describes(const cl::table& file, const std::string& column, const cl::factor_column& labels) {
  if (!labels_repeat(labels) || file.rows() < std::ssize(labels.levels) + 10) {
    return false;
  }
  const cl::factor_column values = file.factor(column);
  return values.levels.size() > std::min<std::size_t>(2, labels.levels.size() - 1) &&
         combinations({labels, values}) == combinations({labels});
}

bool crosses(const cl::table& file, const std::string& column, const cl::factor_column& labels) {
  if (!labels_repeat(labels)) {
    return false;
  }
  const cl::factor_column values = file.factor(column);
  const auto rows = static_cast<double>(file.rows());
  const double pairs = rows * (rows / static_cast<double>(labels.levels.size()) - 1) / 2;
  // Measurements with these few values would tie in so many pairs of rows that share a label.
  const double ties = pairs / static_cast<double>(values.levels.size());
  return ties > 12 && combinations({labels, values}) == file.rows();
}

std::optional<cl::long_layout> find_long_layout(const cl::table& file,
                                                const std::vector<std::string>& labels) {
  std::vector<std::pair<std::string, cl::factor_column>> factors;
  for (const std::string& name : labels | std::views::take(20)) {
    if (cl::factor_column column = file.factor(name); labels_repeat(column)) {
      factors.emplace_back(name, std::move(column));
    }
  }
  // The variables are the label with fewest levels, unless it is a time.
  std::ranges::stable_sort(factors, {},
                           [](const auto& entry) { return entry.second.levels.size(); });
  for (const auto& [variable, across] : factors) {
    if (named_like_time(variable)) {
      continue;
    }
    cl::long_layout by_times{.variable = variable};
    std::vector<cl::factor_column> together{across};
    for (const auto& [replicate, down] : factors) {
      if (combinations({across, down}) == file.rows()) {
        return cl::long_layout{.rows = {replicate}, .variable = variable};
      }
      if (named_like_time(replicate)) {
        by_times.rows.push_back(replicate);
        together.push_back(down);
      }
    }
    if (combinations(together) == file.rows()) {
      std::ranges::sort(by_times.rows, {}, time_unit);
      return by_times;
    }
  }
  return std::nullopt;
}

bool has_a_column_a_year(const std::vector<std::string>& columns) {
  return columns.size() >= 10 && std::ranges::all_of(columns, [](std::string_view name) {
           name.remove_prefix(name.starts_with('X') ? 1 : 0);
           const double year = cl::detail::parse_number(name).value_or(0);
           return name.size() == 4 && year >= 1800 && year <= 2100;
         });
}

std::optional<std::string> find_counts(const cl::table& file,
                                       const std::vector<std::string>& columns) {
  if (columns.size() < 2 || columns.size() > 12 || file.rows() < 4) {
    return std::nullopt;
  }
  for (const std::string& name : columns | std::views::reverse) {
    const std::vector<std::string> values = file.factor(name).levels;
    const auto is_count = [](const std::string& label) {
      const double value = cl::detail::parse_number(label).value_or(-1);
      return value >= 0 && value == std::round(value);
    };
    if (values.size() < 3 || !std::ranges::all_of(values, is_count)) {
      continue;
    }
    std::vector<cl::factor_column> others;
    double cells = 1;
    for (const std::string& other : columns) {
      if (other != name) {
        cells *= static_cast<double>(others.emplace_back(file.factor(other)).levels.size());
      }
    }
    if (combinations(others) == file.rows() && cells <= 4 * static_cast<double>(file.rows())) {
      return name;
    }
  }
  return std::nullopt;
}

}  // namespace cli
