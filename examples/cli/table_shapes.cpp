#include "table_shapes.hpp"

#include <algorithm>
#include <cmath>
#include <complik/core/screening/repeated_rows.hpp>
#include <ranges>
#include <set>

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

bool named_like_time(const std::string& name) {
  static const std::set<std::u32string> words{U"year", U"yyyy", U"yr",   U"season", U"month", U"mm",
                                              U"week", U"day",  U"hour", U"date",   U"time"};
  return words.contains(cl::detail::without_case(name));
}

}  // namespace

bool describes(const cl::table& file, const std::string& column, const cl::factor_column& labels) {
  if (!labels_repeat(labels) || file.rows() < std::ssize(labels.levels) + 10) {
    return false;
  }
  const cl::factor_column values = file.factor(column);
  return values.levels.size() > std::min<std::size_t>(2, labels.levels.size() - 1) &&
         combinations({labels, values}) == combinations({labels});
}

std::optional<cl::long_layout> find_long_layout(const cl::table& file,
                                                const std::vector<std::string>& labels,
                                                const std::vector<std::string>& measured) {
  if (measured.size() != 1) {
    return std::nullopt;
  }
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
    for (const auto& [replicate, down] : factors) {
      if (!named_like_time(variable) && combinations({across, down}) == file.rows()) {
        return cl::long_layout{.rows = {replicate}, .variable = variable, .value = measured[0]};
      }
    }
  }
  return std::nullopt;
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
