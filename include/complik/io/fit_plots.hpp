#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <complik/core/domain.hpp>
#include <complik/core/errors.hpp>
#include <complik/core/model.hpp>
#include <complik/core/pair_order.hpp>
#include <complik/core/quantile.hpp>
#include <complik/io/plot.hpp>
#include <complik/margins/madogram.hpp>
#include <complik/mcmc/draws.hpp>
#include <numbers>
#include <string>
#include <utility>
#include <vector>

// Goodness of fit: the data against replicates from `posterior_predictive`.

namespace complik {

enum class dependence_measure {
  correlation,           ///< Pearson's
  circular_correlation,  ///< Pearson's, of the sines about each circular mean
  extremal_coefficient,  ///< by the F-madogram
};

namespace detail {

/// Pearson's correlation of two columns over the rows that have both.
[[nodiscard]] inline double column_correlation(const Eigen::MatrixXd& y, Index j, Index k) {
  const Eigen::ArrayXd both = (y.col(j) + y.col(k)).array().isFinite().cast<double>();
  const auto centered = [&](Index column) -> Eigen::ArrayXd {
    const Eigen::ArrayXd x = (both > 0).select(y.col(column).array(), 0.0);
    return both * (x - x.sum() / both.sum());
  };
  const Eigen::ArrayXd a = centered(j);
  const Eigen::ArrayXd b = centered(k);
  return (a * b).sum() / std::sqrt((a * a).sum() * (b * b).sum());
}

[[nodiscard]] inline Eigen::VectorXd pair_measures(
    Eigen::MatrixXd y, dependence_measure measure,
    const std::vector<std::pair<Index, Index>>& pairs) {
  if (measure == dependence_measure::extremal_coefficient) {
    return empirical_extremal_coefficients(y, pairs);
  }
  for (Index j = 0; measure == dependence_measure::circular_correlation && j < y.cols(); ++j) {
    Eigen::VectorXd seen = y.col(j).array().isNaN().select(0.0, y.col(j));
    const double center = unwrap(seen, y.col(j).array().isFinite().cast<double>());
    y.col(j) = (y.col(j).array() - center).sin();
  }
  Eigen::VectorXd values(std::ssize(pairs));
  for (Index k = 0; k < values.size(); ++k) {
    values[k] = column_correlation(y, pairs[k].first, pairs[k].second);
  }
  return values;
}

inline void check_replicates(const char* caller, const Eigen::MatrixXd& y,
                             const std::vector<Eigen::MatrixXd>& replicates) {
  if (replicates.empty() || std::ranges::any_of(replicates, [&](const Eigen::MatrixXd& other) {
        return other.cols() != y.cols();
      })) {
    refuse(caller, ": there must be replicates, each with the data's ", y.cols(), " columns");
  }
}

}  // namespace detail

/// The dependence of each pair among the first 20 variables, in the data and in the middle 95% of
/// the replicates, with pairs in the order of the replicates' medians.
[[nodiscard]] inline plot dependence_plot(const Eigen::MatrixXd& y,
                                          const std::vector<Eigen::MatrixXd>& replicates,
                                          dependence_measure measure, const variable_names& names) {
  detail::check_replicates("dependence_plot", y, replicates);
  if (y.cols() < 2 || std::ssize(names) != y.cols()) {
    detail::refuse("dependence_plot: ", names.size(), " names for ", y.cols(),
                   " columns; it needs one each, and two or more");
  }
  const Index q = std::min<Index>(y.cols(), 20);
  std::vector<std::pair<Index, Index>> pairs;
  detail::for_each_pair(q, [&](Index j, Index k) { pairs.emplace_back(j, k); });
  const Eigen::VectorXd observed = detail::pair_measures(y.leftCols(q), measure, pairs);
  Eigen::MatrixXd simulated(observed.size(), std::ssize(replicates));
  for (Index b = 0; b < simulated.cols(); ++b) {
    simulated.col(b) = detail::pair_measures(replicates[b].leftCols(q), measure, pairs);
  }
  struct entry {
    double median, lower, upper;
    Index pair;
  };
  std::vector<entry> entries;
  for (Index k = 0; k < observed.size(); ++k) {
    if (simulated.row(k).array().isFinite().any()) {
      const std::vector<double> sorted = detail::sorted_finite(simulated.row(k));
      entries.push_back({detail::sorted_quantile(sorted, 0.5),
                         detail::sorted_quantile(sorted, 0.025),
                         detail::sorted_quantile(sorted, 0.975), k});
    }
  }
  std::ranges::stable_sort(entries, {}, &entry::median);

  constexpr const char* measures[] = {"correlation", "circular correlation",
                                      "extremal coefficient"};
  const auto count = static_cast<double>(entries.size());
  const bool few = count <= 15;
  plot_options options{.x_label = few ? "" : "pair",
                       .y_label = measures[static_cast<int>(measure)],
                       .x_range = {{0.25, count + 0.75}}};
  for (std::size_t k = 0; few && k < entries.size(); ++k) {
    const auto [i, j] = pairs[entries[k].pair];
    options.x_ticks.emplace_back(k + 1, names[i] + "–" + names[j]);
  }
  plot panel(options);
  Eigen::VectorXd seen(std::ssize(entries));
  for (Index k = 0; k < seen.size(); ++k) {
    const Eigen::VectorXd sides{{static_cast<double>(k) + 0.6, static_cast<double>(k) + 1.4}};
    const auto level = [](double value) { return Eigen::VectorXd::Constant(2, value); };
    panel.band(sides, level(entries[k].lower), level(entries[k].upper),
               {.label = "model, 95%", .color = 1});
    panel.line(sides, level(entries[k].median), {.color = 1});
    seen[k] = observed[entries[k].pair];
  }
  panel.points(Eigen::VectorXd::LinSpaced(seen.size(), 1, count), seen,
               {.label = "data", .color = 0, .size = few ? 1.2 : 0.7});
  return panel;
}

/// The density of one column in the data, over that in each of the first 20 replicates. Angles are
/// shown in (-pi, pi].
[[nodiscard]] inline plot margin_plot(const Eigen::MatrixXd& y,
                                      const std::vector<Eigen::MatrixXd>& replicates, Index column,
                                      const std::string& name, bool is_angle = false) {
  detail::check_replicates("margin_plot", y, replicates);
  if (column < 0 || column >= y.cols()) {
    detail::refuse("margin_plot: the data's ", y.cols(), " columns do not include ", column);
  }
  plot panel({.x_label = name, .y_label = "density"});
  const auto add = [&](const Eigen::MatrixXd& values, plot_style style) {
    Eigen::VectorXd x = values.col(column);
    for (Index i = 0; is_angle && i < x.size(); ++i) {
      x[i] = wrap_angle(x[i]);
    }
    const double end = is_angle ? std::numbers::pi : infinity;
    panel.density(x, std::move(style), {.lower = -end, .upper = end});
  };
  for (std::size_t b = 0; b < std::min<std::size_t>(replicates.size(), 20); ++b) {
    add(replicates[b], {.label = "model", .color = 1, .size = 0.5, .opacity = 0.35});
  }
  add(y, {.label = "data", .color = 0});
  return panel;
}

}  // namespace complik
