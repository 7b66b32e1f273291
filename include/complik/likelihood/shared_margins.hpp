#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <cmath>
#include <complik/core/errors.hpp>
#include <complik/core/model.hpp>
#include <complik/core/quantile.hpp>
#include <complik/likelihood/gev_regression.hpp>
#include <numbers>
#include <vector>

// One margin for columns that differ is fitted as independence, whatever their dependence.
//
// If two columns have one law, an event is as likely to befall only the first in a row as only the
// second, however they depend on each other and on time. That is McNemar's test. It is made for the
// two columns that differ most, with a Bonferroni correction for that choice.

namespace complik::detail {

/// A bound on the chance of refusing columns that do share their margin.
inline constexpr double shared_margin_level = 1e-5;
/// The event's shares of the rows must differ by this too, so that many rows do not turn a slight
/// misfit into a refusal.
inline constexpr double shared_margin_gap = 0.15;
/// The GEV probability below the location, whatever the scale and shape.
inline constexpr double below_location = 1 / std::numbers::e;

/// NaN if no value is observed.
[[nodiscard]] inline double observed_quantile(const Eigen::MatrixXd& x, double probability) {
  std::vector<double> values(x.data(), x.data() + x.size());
  std::erase_if(values, [](double value) { return std::isnan(value); });
  std::ranges::sort(values);
  return values.empty() ? std::nan("") : sorted_quantile(values, probability);
}

/// Each cell's distance from its column's median.
[[nodiscard]] inline Eigen::MatrixXd distances_from_median(Eigen::MatrixXd x) {
  for (Index j = 0; j < x.cols(); ++j) {
    const double median = observed_quantile(x.col(j), 0.5);
    for (Index i = 0; i < x.rows(); ++i) {
      x(i, j) = std::abs(x(i, j) - median);
    }
  }
  return x;
}

/// The columns with the least and the greatest median.
[[nodiscard]] inline std::array<Index, 2> extreme_columns(const Eigen::MatrixXd& x) {
  std::array<Index, 2> columns{};
  std::array ends{infinity, -infinity};
  for (Index j = 0; j < x.cols(); ++j) {
    const double median = observed_quantile(x.col(j), 0.5);
    for (int end = 0; end < 2; ++end) {
      if (end == 0 ? median < ends[0] : median > ends[1]) {
        ends[end] = median;
        columns[end] = j;
      }
    }
  }
  return columns;
}

/// These two columns, in the rows that have both.
[[nodiscard]] inline Eigen::MatrixXd complete_pairs(const Eigen::MatrixXd& x,
                                                    std::array<Index, 2> columns) {
  Eigen::MatrixXd pairs(x.rows(), 2);
  Index count = 0;
  for (Index i = 0; i < x.rows(); ++i) {
    pairs(count, 0) = x(i, columns[0]);
    pairs(count, 1) = x(i, columns[1]);
    count += std::isnan(pairs(count, 0)) || std::isnan(pairs(count, 1)) ? 0 : 1;
  }
  return pairs.topRows(count);
}

/// Whether the second column plainly exceeds the pooled quantile more often than the first.
[[nodiscard]] inline bool plainly_larger(const Eigen::MatrixXd& pairs, double probability,
                                         double tests) {
  const double threshold = observed_quantile(pairs, probability);
  double first = 0;
  double second = 0;
  for (Index i = 0; i < pairs.rows(); ++i) {
    first += pairs(i, 0) > threshold && pairs(i, 1) <= threshold ? 1 : 0;
    second += pairs(i, 1) > threshold && pairs(i, 0) <= threshold ? 1 : 0;
  }
  // Chernoff's bound on the binomial tail.
  const auto term = [&](double count) {
    return count > 0 ? count * std::log(2 * count / (first + second)) : 0;
  };
  return second - first > shared_margin_gap * static_cast<double>(pairs.rows()) &&
         term(first) + term(second) > std::log(tests / shared_margin_level);
}

/// Throws if columns that the regression gives one location, or one scale and shape, plainly
/// differ.
inline void check_shared_margins(const gev_regression& margins, const Eigen::MatrixXd& x,
                                 const variable_names& names) {
  const double tests = 3 * static_cast<double>(x.cols() * (x.cols() - 1));
  const auto refuse_sharing = [&](std::array<Index, 2> columns, const char* part, const char* how,
                                  const char* options) {
    refuse("joint_margins: all columns share one ", part, ", but column ", names[columns[1]],
           " is plainly ", how, " than column ", names[columns[0]], "; set .by_site = true in ",
           options, ", or give covariates in .sites. To fit shared margins all the same, pass ",
           "{.checks = {.scale = false}}");
  };
  const bool one_form = !margins.varies_by_site(1) && !margins.varies_by_site(2);
  if (!margins.varies_by_site(0) && (one_form || !margins.varies_in_time(0))) {
    const auto columns = extreme_columns(x);
    const Eigen::MatrixXd pairs = complete_pairs(x, columns);
    if (plainly_larger(pairs, below_location, tests) ||
        (one_form && plainly_larger(pairs, 0.6, tests))) {
      refuse_sharing(columns, "location", "larger", ".location, .log_scale and .shape");
    }
  }
  if (one_form) {
    const auto columns = extreme_columns(distances_from_median(x));
    if (plainly_larger(distances_from_median(complete_pairs(x, columns)), 0.5, tests)) {
      refuse_sharing(columns, "scale", "more spread out", ".log_scale and .shape");
    }
  }
}

}  // namespace complik::detail
