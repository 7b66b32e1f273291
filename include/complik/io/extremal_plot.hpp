#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <complik/bayes/model_draws.hpp>
#include <complik/core/neighbors.hpp>
#include <complik/core/quantile.hpp>
#include <complik/core/random.hpp>
#include <complik/io/plot.hpp>
#include <complik/margins/madogram.hpp>
#include <complik/mcmc/draws.hpp>
#include <concepts>
#include <functional>
#include <utility>
#include <vector>

namespace complik {

/// The extremal coefficient of the sites i and j at theta.
using coefficient_function = std::function<double(const Eigen::VectorXd& theta, Index i, Index j)>;

namespace detail {

/// All pairs by increasing distance or, of over 200 sites, near neighbors and a random choice.
[[nodiscard]] inline site_pairs pairs_by_distance(const sites& places) {
  const Index q = places.size();
  site_pairs pairs = nearest_pairs(places, q <= 200 ? q : 3);
  generator random = make_generator(1);
  for (Index k = 0; q > 200 && k < 20000; ++k) {
    const auto i = static_cast<Index>(random() % q);
    const auto j = (i + 1 + static_cast<Index>(random() % (q - 1))) % q;
    pairs.emplace_back(std::min(i, j), std::max(i, j));
  }
  std::stable_sort(pairs.begin(), pairs.end(), [&](const auto& a, const auto& b) {
    return places.distance(a.first, a.second) < places.distance(b.first, b.second);
  });
  return pairs;
}

/// The median and the ends of a 95% interval of the mean coefficient of these pairs.
[[nodiscard]] inline std::array<double, 3> fitted_band(const coefficient_function& coefficient,
                                                       const Eigen::MatrixXd& thetas,
                                                       const site_pairs& pairs) {
  constexpr Index most_pairs = 24;
  const Index used = std::min(std::ssize(pairs), most_pairs);
  std::vector<double> means(std::min<Index>(thetas.rows(), 400));
  for (Index s = 0; s < std::ssize(means); ++s) {
    const Eigen::VectorXd theta = thetas.row(s * thetas.rows() / std::ssize(means));
    for (Index k = 0; k < used; ++k) {
      const auto [i, j] = pairs[(2 * k + 1) * pairs.size() / (2 * used)];
      means[s] += coefficient(theta, i, j) / static_cast<double>(used);
    }
  }
  std::sort(means.begin(), means.end());
  return {sorted_quantile(means, 0.025), sorted_quantile(means, 0.5),
          sorted_quantile(means, 0.975)};
}

}  // namespace detail

/// The extremal coefficient against distance: the F-madogram estimates of the data x, on any scale,
/// averaged in bins of distance, under the fitted averages of the same bins with their 95% band.
/// `thetas` has a row a posterior draw, or one row with an estimate.
[[nodiscard]] inline plot extremal_coefficient_plot(const coefficient_function& coefficient,
                                                    const sites& places, const Eigen::MatrixXd& x,
                                                    const Eigen::MatrixXd& thetas) {
  places.check_columns("extremal_coefficient_plot", x.cols());
  if (thetas.rows() == 0) {
    detail::refuse("extremal_coefficient_plot: there are no draws");
  }
  const site_pairs pairs = detail::pairs_by_distance(places);
  const Eigen::VectorXd empirical = empirical_extremal_coefficients(x, pairs);
  const auto distance_of = [&](Index k) {
    return places.distance(pairs[k].first, pairs[k].second);
  };

  constexpr double bins = 24;
  const double width = distance_of(empirical.size() - 1) / bins;
  std::vector<std::array<double, 5>> rows;  // distance, empirical, lower, median, upper
  for (Index k = 0; k < empirical.size();) {
    const double end = (std::floor(distance_of(k) / width) + 1) * width;
    site_pairs members;
    double distance = 0;
    double seen = 0;
    // A bin is widened until it has a few pairs, so that the far ones are not noise.
    for (; k < empirical.size() && (distance_of(k) <= end || 200 * members.size() < pairs.size());
         ++k) {
      if (std::isfinite(empirical[k])) {
        members.push_back(pairs[k]);
        distance += distance_of(k);
        seen += empirical[k];
      }
    }
    if (!members.empty()) {
      const auto count = static_cast<double>(members.size());
      const auto [lower, median, upper] = detail::fitted_band(coefficient, thetas, members);
      rows.push_back({distance / count, seen / count, lower, median, upper});
    }
  }
  const auto column = [&](int c) -> Eigen::VectorXd {
    return Eigen::VectorXd::NullaryExpr(std::ssize(rows), [&](Index k) { return rows[k][c]; });
  };

  plot panel({.title = "Extremal coefficient", .x_label = "distance"});
  if (thetas.rows() > 1) {
    panel.band(column(0), column(2), column(4), {.label = "95% posterior band", .color = 1});
  }
  panel.line(column(0), column(3), {.label = "fitted", .color = 1})
      .points(column(0), column(1), {.label = "binned F-madogram", .color = 0})
      .horizontal(1, {.color = 0, .dash = dash::dotted})
      .horizontal(2, {.color = 0, .dash = dash::dotted});
  return panel;
}

/// The same for a spatial max-stable model and draws of all its parameters. For draws of a
/// `joint_margins` likelihood, give its `model()`.
template <exponent_model Model>
  requires requires(const Model& model) {
    { model.sites() } -> std::convertible_to<sites>;
  }
[[nodiscard]] plot extremal_coefficient_plot(const Model& model, const Eigen::MatrixXd& x,
                                             const draws& sample) {
  const Index q = model.sites().size();
  detail::check_model_draws("extremal_coefficient_plot", sample,
                            parameters_of(model, detail::numbered_variables(q)), q);
  const auto coefficient = [&](const Eigen::VectorXd& theta, Index i, Index j) {
    return model.exponent(theta, i, j, 1, 1);
  };
  if constexpr (requires { model.frechet(x, Eigen::VectorXd{}); }) {
    // A trend that the sites share would otherwise pass for dependence.
    return extremal_coefficient_plot(coefficient, model.sites(),
                                     model.frechet(x, sample.matrix().colwise().mean().transpose()),
                                     sample.matrix());
  } else {
    return extremal_coefficient_plot(coefficient, model.sites(), x, sample.matrix());
  }
}

}  // namespace complik
