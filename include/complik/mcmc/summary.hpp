#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <cmath>
#include <complik/core/errors.hpp>
#include <complik/core/parallel.hpp>
#include <complik/core/parameter.hpp>
#include <complik/core/quantile.hpp>
#include <complik/mcmc/diagnostics.hpp>
#include <complik/mcmc/draws.hpp>
#include <iomanip>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

namespace complik {

/// What the draws say of one quantity. A diagnostic is NaN if the draws are constant or too few.
///
/// For an angle `mean` is the circular mean, and the rest describes the draws laid out within pi
/// of it, so that lower <= median <= upper although an end may lie outside (-pi, pi].
struct parameter_summary {
  std::string name;
  double mean = 0;
  double sd = 0;
  double median = 0;
  double lower = 0;  ///< of the equal-tailed interval
  double upper = 0;
  double mcse = detail::undefined;      ///< Monte Carlo standard error of the mean
  double rhat = detail::undefined;      ///< rank-normalized, folded and split
  double ess_bulk = detail::undefined;  ///< effective sample size of the rank-normalized draws
  double ess_tail = detail::undefined;  ///< the smaller of those of the 5% and 95% quantiles
  bool is_angle = false;

  /// Whether the interval holds x, or for an angle x plus some whole turns.
  [[nodiscard]] bool covers(double x) const {
    const double near = is_angle ? mean + wrap_angle(x - mean) : x;
    return lower <= near && near <= upper;
  }

  /// Enough significant digits to tell the ends of the interval apart.
  [[nodiscard]] int digits() const {
    const double ratio = std::abs(median) / (upper - lower);
    return ratio > 100 && ratio < 1e13 ? 3 + static_cast<int>(std::log10(ratio)) : 4;
  }
};

/// A row for each parameter.
struct summary {
  std::vector<parameter_summary> rows;
  double level = 0.95;  ///< the probability between `lower` and `upper`

  [[nodiscard]] auto begin() const { return rows.begin(); }
  [[nodiscard]] auto end() const { return rows.end(); }
  [[nodiscard]] Index size() const { return std::ssize(rows); }

  [[nodiscard]] const parameter_summary& operator[](Index k) const {
    if (k < 0 || k >= size()) {
      detail::refuse("summary: there is no row ", k, " among ", size(),
                     rows.empty() ? "; if it came from infer, its warnings say why" : "");
    }
    return rows[k];
  }
  [[nodiscard]] const parameter_summary& operator[](std::string_view name) const {
    std::vector<parameter> names;
    for (const parameter_summary& row : rows) {
      names.push_back({row.name});
    }
    return rows[index_of(names, name)];
  }
};

inline std::ostream& operator<<(std::ostream& out, const summary& table) {
  std::size_t width = 0;
  for (const parameter_summary& row : table) {
    width = std::max(width, row.name.size());
  }
  const auto cell = [](const std::string& content, int columns = 11) {
    return detail::text(' ', std::setw(columns - 1), content);
  };
  const auto rounded = [](double x, int digits) {
    return detail::text(std::setprecision(digits), x);
  };
  const auto fixed = [](double x, int decimals) {
    return std::isnan(x)
               ? "-"
               : detail::text(std::setiosflags(std::ios::fixed), std::setprecision(decimals), x);
  };
  out << std::string(width, ' ') << cell("mean") << cell("sd")
      << cell(detail::text(50 * (1 - table.level), '%')) << cell("median")
      << cell(detail::text(50 * (1 + table.level), '%')) << cell("mcse", 9) << cell("rhat", 7)
      << cell("ess_bulk", 9) << cell("ess_tail", 9) << '\n';
  for (const parameter_summary& row : table) {
    const int digits = row.digits();
    out << row.name << std::string(width - row.name.size(), ' ') << cell(rounded(row.mean, digits))
        << cell(rounded(row.sd, 4)) << cell(rounded(row.lower, digits))
        << cell(rounded(row.median, digits)) << cell(rounded(row.upper, digits))
        << cell(std::isnan(row.mcse) ? "-" : rounded(row.mcse, 2), 9) << cell(fixed(row.rhat, 3), 7)
        << cell(fixed(row.ess_bulk, 0), 9) << cell(fixed(row.ess_tail, 0), 9) << '\n';
  }
  return out;
}

namespace detail {

inline void check_level(std::string_view caller, double level) {
  if (!(level > 0 && level < 1)) {
    refuse(caller, ": the level must lie between 0 and 1, as 0.95 does, but is ", level);
  }
}

/// `scores` are the `normal_scores` of the draws that remain when chains of odd length lose their
/// middle draw; without them the diagnostics are left undefined.
[[nodiscard]] inline parameter_summary summarize_column(const draws& sample, Index k, double level,
                                                        const std::vector<double>& scores) {
  parameter_summary row{.name = sample.parameters()[k].name,
                        .is_angle = sample.parameters()[k].domain.is_angle()};
  Eigen::VectorXd x = sample.matrix().col(k);
  const auto count = static_cast<double>(x.size());
  row.mean = row.is_angle ? unwrap(x, Eigen::VectorXd::Ones(x.size())) : x.sum() / count;

  const Index length = sample.length();
  const Index half = length / 2;
  Eigen::MatrixXd halves(half, 2 * sample.chains());
  std::vector<ranked> sorted(x.size());
  for (Index s = 0, place = 0, step = 0; s < x.size(); ++s) {
    const bool middle = length % 2 == 1 && step == half;
    sorted[s] = {x[s], middle ? -1 : place};
    if (!middle) {
      halves.data()[place++] = x[s];
    }
    step = step + 1 == length ? 0 : step + 1;
  }
  for (double& value : x) {
    value -= row.mean;
  }
  row.sd = std::sqrt(squared_norm(x) / (count - 1));
  boost::sort::pdqsort_branchless(sorted.data(), sorted.data() + sorted.size());
  row.lower = sorted_quantile(sorted, (1 - level) / 2, &ranked::value);
  row.median = sorted_quantile(sorted, 0.5, &ranked::value);
  row.upper = sorted_quantile(sorted, (1 + level) / 2, &ranked::value);
  if (scores.empty()) {
    return row;
  }

  const auto size_below = [&](double probability) {
    const double threshold = sorted_quantile(sorted, probability, &ranked::value);
    Eigen::MatrixXd below = halves;
    for (Index s = 0; s < below.size(); ++s) {
      below.data()[s] = below.data()[s] <= threshold ? 1 : 0;
    }
    return half_chains(std::move(below)).effective_size();
  };
  const double low = size_below(0.05);
  const double high = size_below(0.95);
  row.ess_tail = std::isnan(high) ? high : std::min(low, high);
  row.mcse = row.sd / std::sqrt(half_chains(halves).effective_size());

  std::erase_if(sorted, [](const ranked& entry) { return entry.place < 0; });
  const half_chains bulk(rank_normalize(sorted, scores, halves.cols()));
  const half_chains tails(rank_normalize(fold(sorted, row.median), scores, halves.cols()));
  row.ess_bulk = bulk.effective_size();
  row.rhat = std::max(bulk.rhat(), tails.rhat());
  return row;
}

}  // namespace detail

/// Moments, quantiles and convergence diagnostics of each parameter.
[[nodiscard]] inline summary summarize(const draws& sample, double level = 0.95) {
  detail::check_level("summarize", level);
  detail::check_drawn("summarize", sample);
  const Index half = sample.length() / 2;
  const std::vector<double> scores =
      half < 2 ? std::vector<double>() : detail::normal_scores(2 * half * sample.chains());
  summary table{std::vector<parameter_summary>(sample.parameters().size()), level};
  parallel_for(table.size(), [&](Index k) {
    table.rows[k] = detail::summarize_column(sample, k, level, scores);
  });
  return table;
}

/// Prints the summary.
inline std::ostream& operator<<(std::ostream& out, const draws& sample) {
  return out << summarize(sample);
}

}  // namespace complik
