#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <complik/core/errors.hpp>
#include <complik/core/model.hpp>
#include <complik/models/angle_units.hpp>
#include <complik/models/marginal_law.hpp>
#include <concepts>
#include <numbers>
#include <string>
#include <vector>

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

/// A variance within this factor of 1, or a mean within this many standard deviations of 0, is a
/// rough margin and no other scale.
inline constexpr double rough_variance = 1.2;
inline constexpr double rough_mean = 0.3;

/// Chernoff's evidence against gamma variables of mean 1 and this shape having had this average, or
/// none if it is within the factor of 1.
[[nodiscard]] inline double gamma_evidence(const column_mean& seen, double shape, double factor) {
  const double log_mean = std::log(seen.mean);
  return seen.count >= 10 && std::abs(log_mean) > std::log(factor)
             ? seen.count * shape * (seen.mean - 1 - log_mean)
             : 0;
}

/// The evidence that log y has under half of Gumbel's variance, which shows data in their own units
/// from fewer rows than a scan does. It is one test and not hundreds, and so counts for e^4 more.
/// Ties narrow a column too, so one with many gives none.
[[nodiscard]] inline double evidence_of_narrowness(const Eigen::MatrixXd& y, Index j) {
  column_mean seen = observed_variance(y.col(j).array().log(), 0);
  seen.mean /= std::numbers::pi * std::numbers::pi / 6;
  if (seen.count < 10 || !(seen.mean < 0.5)) {
    return 0;
  }
  const sorted_values x(observed(y, j));
  return 4 * x.count(x.mode()) > x.size() ? 0 : gamma_evidence(seen, 0.5, 2) + 4;
}

/// Whether all of column j lies high in the law's upper tail, as maxima in their own units do even
/// if a trend makes them look very dependent. A series with a serial correlation of 0.8 stays in an
/// interval of probability p from one row to the next with a chance of about p^(1/6).
[[nodiscard]] inline bool lies_in_upper_tail(const Eigen::MatrixXd& y, Index j) {
  const sorted_values x(observed(y, j));
  if (x.size() < 10 || x.values().front() < 5) {
    return false;
  }
  const double p = std::expm1(-0.9 / x.values().back()) - std::expm1(-1 / x.values().front());
  return -std::log(p) * (1 + (x.size() - 1) / 6) > 11 + std::log(y.cols());
}

[[noreturn]] inline void refuse_frechet(const std::string& name, const std::string& why) {
  throw input_error(
      problem::not_unit_frechet, "column " + name + " is not on the unit Frechet scale: " + why,
      "transform the data first, with gev_margins or rank_margins" + or_overrule("scale"), {name});
}

[[noreturn]] inline void refuse_normal(const std::string& cause, std::vector<std::string> column) {
  throw input_error(
      problem::not_standardized, cause,
      "standardize the data, or free the model's variance and mean" + or_overrule("scale"),
      std::move(column));
}

/// The log likelihood ratio against variance 1 of equicorrelated normal rows with mean 0, and the
/// estimate of the variance. Rows with k values have k - 1 contrasts of variance s (1 - rho), and
/// one of variance s (1 + (k - 1) rho).
[[nodiscard]] inline std::pair<double, double> equicorrelated_variance(const Eigen::MatrixXd& y) {
  struct sums {
    double k = 0, rows = 0, within = 0, between = 0;
  };
  std::vector<sums> by_size(y.cols() + 1);
  for (Index i = 0; i < y.rows(); ++i) {
    Index k = 0;
    double sum = 0;
    double squares = 0;
    for (Index j = 0; j < y.cols(); ++j) {
      if (!std::isnan(y(i, j))) {
        ++k;
        sum += y(i, j);
        squares += y(i, j) * y(i, j);
      }
    }
    sums& group = by_size[k];
    group.k = static_cast<double>(k);
    group.rows += 1;
    group.between += sum * sum / group.k;
    group.within += squares - sum * sum / group.k;
  }
  std::erase_if(by_size, [](const sums& group) { return group.k == 0; });
  const double lowest = -1 / std::max(static_cast<double>(y.cols() - 1), 1.0);
  double fixed = infinity;  // the least deviances over rho
  std::pair freed{infinity, 1.0};
  for (int step = -300; step <= 300; ++step) {
    const double rho = std::lerp(lowest, 1.0, 1 / (1 + std::exp(-0.05 * step)));
    double cells = 0;
    double log_determinant = 0;
    double squares = 0;
    for (const auto& [k, rows, within, between] : by_size) {
      cells += rows * k;
      log_determinant += rows * ((k - 1) * std::log1p(-rho) + std::log1p((k - 1) * rho));
      squares += within / (1 - rho) + between / (1 + (k - 1) * rho);
    }
    fixed = std::min(fixed, log_determinant + squares);
    freed = std::min(freed,
                     {log_determinant + cells * (1 + std::log(squares / cells)), squares / cells});
  }
  return {(fixed - freed.first) / 2, freed.second};
}

}  // namespace detail

/// Throws if a column cannot be unit Frechet: by its whole law, by the mean of 1/y, which is
/// standard exponential, by its least value, or by too small a variance of log y, which is Gumbel.
inline void check_unit_frechet(const Eigen::MatrixXd& y, const variable_names& names) {
  for (Index j = 0; j < y.cols(); ++j) {
    if (const auto why = detail::why_not_from([](double z) { return std::exp(-1 / z); }, y, j)) {
      detail::refuse_frechet(names[j], *why);
    }
    const column_mean seen = mean_of(y, j, [](double value) { return 1 / value; });
    if (detail::conclusive(detail::gamma_evidence(seen, 1, 1.5), y, j)) {
      detail::refuse_frechet(names[j],
                             detail::text("1/y averages ", seen.mean, " over ", seen.count,
                                          " rows, where about 1 is expected"));
    }
    if (detail::lies_in_upper_tail(y, j)) {
      detail::refuse_frechet(names[j], "all its values exceed 5, where 18% are expected to");
    }
    if (detail::conclusive(detail::evidence_of_narrowness(y, j), y, j)) {
      detail::refuse_frechet(names[j], "its values vary far less than that law's do");
    }
  }
}

/// Throws if a column cannot be unit Frechet above its threshold, by how many values exceed it or
/// by their law.
inline void check_frechet_tail(const Eigen::MatrixXd& y, const variable_names& names,
                               const Eigen::VectorXd& thresholds) {
  for (Index j = 0; j < y.cols(); ++j) {
    const double threshold = thresholds[thresholds.size() == 1 ? 0 : j];
    const double expected = -std::expm1(-1 / threshold);
    Eigen::MatrixXd exceeds = y.col(j);
    Eigen::MatrixXd places = y.col(j);  // of the exceedances in their law, which makes them uniform
    for (Index i = 0; i < y.rows(); ++i) {
      exceeds(i) = std::isnan(y(i, j)) ? y(i, j) : static_cast<double>(y(i, j) > threshold);
      places(i) = y(i, j) > threshold ? 1 + std::expm1(-1 / y(i, j)) / expected : std::nan("");
    }
    const auto [share, count] = mean_of(exceeds, 0, [](double value) { return value; });
    const double evidence = count * detail::binomial_divergence(share, expected);
    if ((share > 2 * expected || share < expected / 2) && detail::conclusive(evidence, y, j) &&
        detail::conclusive(evidence, exceeds, 0)) {
      detail::refuse_frechet(
          names[j], detail::text("a share of ", share, " exceeds the threshold ", threshold,
                                 ", where about ", expected, " is expected"));
    }
    const detail::sorted_values tail(detail::observed(places, 0));
    const double misfit =
        tail.size() < 5 ? 0 : detail::worst_interval(tail, [](double u) { return u; }).evidence;
    if (detail::conclusive(misfit, y, j) && detail::conclusive(misfit, places, 0)) {
      detail::refuse_frechet(names[j], detail::text("its ", tail.size(), " values above ",
                                                    threshold, " do not follow that law's tail"));
    }
  }
}

/// Throws if equicorrelated columns of mean 0 cannot have variance 1. Together they show what none
/// shows alone. The likelihood ratio is capped by Student's statistic for the rows' mean squares,
/// which holds under any other correlations too.
inline void check_common_variance(const Eigen::MatrixXd& y) {
  constexpr double enough_evidence = 10.5;
  const auto [ratio, variance] = detail::equicorrelated_variance(y);
  if (y.rows() < 5 || !(ratio > enough_evidence) ||
      std::abs(std::log(variance)) < std::log(detail::rough_variance)) {
    return;
  }
  const Eigen::ArrayXXd present = (!y.array().isNaN()).cast<double>();
  const Eigen::ArrayXXd cells = y.array().isNaN().select(0, y.array());
  const Eigen::MatrixXd means = cells.rowwise().sum() / present.rowwise().sum();
  const Eigen::MatrixXd squares = cells.square().rowwise().sum() / present.rowwise().sum();
  const double level = detail::observed_mean(squares, 0);
  const auto [spread, freedom] = detail::observed_variance(squares, 0);
  const double student = freedom / 2 * std::log1p(std::pow(level * std::log(level), 2) / spread);
  double effect = detail::design_effect(detail::observed(means, 0), 2);
  for (Index j = 0; j < y.cols(); ++j) {
    effect += detail::design_effect(detail::observed(y, j), 2) / static_cast<double>(y.cols());
  }
  effect = detail::sorted_by_a_column(y) ? 1 : std::pow(effect / 2, 1.4);
  if (std::min(student, ratio) > enough_evidence * effect) {
    detail::refuse_normal(detail::text("the columns have variance ", variance, " over ", y.rows(),
                                       " rows, where about 1 is expected"),
                          {});
  }
}

/// Throws if a column cannot be normal with variance 1, whatever its mean.
inline void check_unit_variance(const Eigen::MatrixXd& y, const variable_names& names) {
  for (Index j = 0; j < y.cols(); ++j) {
    const column_mean seen = detail::observed_variance(y, j);
    if (detail::conclusive(detail::gamma_evidence(seen, 0.5, detail::rough_variance), y, j)) {
      detail::refuse_normal(detail::text("column ", names[j], " has variance ", seen.mean, " over ",
                                         seen.count + 1, " rows, where about 1 is expected"),
                            {names[j]});
    }
  }
}

/// Throws if a column cannot be normal with mean 0, whatever its variance, by the bound
/// (1 + t^2/df)^(-df/2) on Student's tails.
inline void check_zero_mean(const Eigen::MatrixXd& y, const variable_names& names) {
  for (Index j = 0; j < y.cols(); ++j) {
    const double mean = detail::observed_mean(y, j);
    const auto [variance, freedom] = detail::observed_variance(y, j);
    if (freedom >= 10 && std::abs(mean) > detail::rough_mean * std::sqrt(variance) &&
        detail::conclusive(freedom / 2 * std::log1p(mean * mean / variance), y, j)) {
      detail::refuse_normal(detail::text("column ", names[j], " has mean ", mean,
                                         " and standard deviation ", std::sqrt(variance), " over ",
                                         freedom + 1, " rows, where a mean of about 0 is expected"),
                            {names[j]});
    }
  }
}

/// Throws if a column cannot be standard normal, by its whole law, its variance or its mean.
inline void check_standard_normal(const Eigen::MatrixXd& y, const variable_names& names) {
  const auto normal = [](double z) { return std::erfc(-z / std::numbers::sqrt2) / 2; };
  for (Index j = 0; j < y.cols(); ++j) {
    if (const auto why = detail::why_not_from(normal, y, j)) {
      detail::refuse_normal("column " + names[j] + " is not standard normal: " + *why, {names[j]});
    }
  }
  check_unit_variance(y, names);
  check_zero_mean(y, names);
}

}  // namespace complik
