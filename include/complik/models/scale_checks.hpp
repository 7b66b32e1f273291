#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <complik/core/errors.hpp>
#include <complik/core/model.hpp>
#include <concepts>
#include <numbers>

// Tests that refuse only data which plainly are on another scale than the model's.

namespace complik {

/// The mean of f over a column's observed cells, and their number.
struct column_mean {
  double mean = 0;
  double count = 0;
};

template <std::invocable<double> Function>
[[nodiscard]] column_mean mean_of(const Eigen::MatrixXd& y, Index column, const Function& f) {
  column_mean sum;
  for (Index i = 0; i < y.rows(); ++i) {
    if (!std::isnan(y(i, column))) {
      sum.mean += f(y(i, column));
      sum.count += 1;
    }
  }
  return {sum.mean / std::max(sum.count, 1.0), sum.count};
}

namespace detail {

[[nodiscard]] inline double observed_mean(const Eigen::MatrixXd& y, Index column) {
  return mean_of(y, column, [](double value) { return value; }).mean;
}

/// A column's sample variance, with its degrees of freedom as the count.
[[nodiscard]] inline column_mean observed_variance(const Eigen::MatrixXd& y, Index column) {
  const double center = observed_mean(y, column);
  const column_mean squares =
      mean_of(y, column, [&](double value) { return (value - center) * (value - center); });
  const double freedom = std::max(squares.count - 1, 1.0);
  return {squares.mean * squares.count / freedom, freedom};
}

/// Whether ten or more gamma variables of mean 1 and this shape cannot have had this average:
/// Chernoff's bound is below 1e-9, and it is off by a factor that no rough margin explains.
[[nodiscard]] inline bool implausible_gamma_mean(const column_mean& seen, double shape,
                                                 double factor) {
  const double log_mean = std::log(seen.mean);
  return seen.count >= 10 && std::abs(log_mean) > std::log(factor) &&
         seen.count * shape * (seen.mean - 1 - log_mean) > 21;
}

}  // namespace detail

/// Throws if a column cannot be unit Frechet, where 1/y is standard exponential.
inline void check_unit_frechet(const Eigen::MatrixXd& y, const variable_names& names) {
  for (Index j = 0; j < y.cols(); ++j) {
    const column_mean seen = mean_of(y, j, [](double value) { return 1 / value; });
    if (detail::implausible_gamma_mean(seen, 1, 1.5)) {
      detail::refuse("column ", names[j], " is not on the unit Frechet scale: 1/y averages ",
                     seen.mean, " over ", seen.count,
                     " rows, where about 1 is expected; transform ",
                     "the data first, with gev_margins or rank_margins");
    }
  }
}

/// Throws if a column cannot be standard normal.
inline void check_standard_normal(const Eigen::MatrixXd& y, const variable_names& names) {
  for (Index j = 0; j < y.cols(); ++j) {
    const column_mean seen = mean_of(y, j, [](double value) { return value * value; });
    if (detail::implausible_gamma_mean(seen, 0.5, 2)) {
      detail::refuse("column ", names[j], " is not standard normal: y^2 averages ", seen.mean,
                     " over ", seen.count, " rows, where about 1 is expected; standardize the ",
                     "data, or free the model's variance and mean");
    }
  }
}

/// Throws if a column cannot be normal with variance 1, whatever its mean.
inline void check_unit_variance(const Eigen::MatrixXd& y, const variable_names& names) {
  for (Index j = 0; j < y.cols(); ++j) {
    const column_mean seen = detail::observed_variance(y, j);
    if (detail::implausible_gamma_mean(seen, 0.5, 2)) {
      detail::refuse("column ", names[j], " has variance ", seen.mean, " over ", seen.count + 1,
                     " rows, where about 1 is expected; standardize the data, or free the ",
                     "model's variance");
    }
  }
}

/// Throws if a column cannot be normal with mean 0, whatever its variance: its mean is over a
/// standard deviation away, and the bound (1 + t^2/df)^(-df/2) on Student's tails is below 1e-9.
inline void check_zero_mean(const Eigen::MatrixXd& y, const variable_names& names) {
  for (Index j = 0; j < y.cols(); ++j) {
    const double mean = detail::observed_mean(y, j);
    const auto [variance, freedom] = detail::observed_variance(y, j);
    const double ratio = mean * mean / variance;
    if (freedom >= 10 && ratio > 1 && freedom / 2 * std::log1p(ratio) > 21) {
      detail::refuse("column ", names[j], " has mean ", mean, " and standard deviation ",
                     std::sqrt(variance), " over ", freedom + 1, " rows, where a mean of about 0 ",
                     "is expected; center the data, or free the model's mean");
    }
  }
}

/// Throws if a column of angles looks like degrees: it spans more than [-pi, 2 pi] does, or holds
/// only whole numbers and goes beyond two turns.
inline void check_radians(const Eigen::MatrixXd& y, const variable_names& names) {
  constexpr double pi = std::numbers::pi;
  for (Index j = 0; j < y.cols(); ++j) {
    double lowest = infinity;
    double highest = -infinity;
    bool whole = true;
    for (Index i = 0; i < y.rows(); ++i) {
      if (!std::isnan(y(i, j))) {
        lowest = std::min(lowest, y(i, j));
        highest = std::max(highest, y(i, j));
        whole = whole && y(i, j) == std::round(y(i, j));
      }
    }
    if (highest - lowest > 3 * pi || (whole && std::max(highest, -lowest) > 4 * pi)) {
      detail::refuse("column ", names[j], " runs from ", lowest, " to ", highest,
                     ", which looks like degrees; angles must be in radians (multiply by pi/180)");
    }
  }
}

}  // namespace complik
