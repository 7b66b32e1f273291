#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <complik/core/errors.hpp>
#include <complik/core/quantile.hpp>
#include <limits>
#include <numbers>
#include <vector>

// The numbers behind a density plot and a box plot. Both leave out values that are not finite.

namespace complik {

namespace detail {

[[nodiscard]] inline std::vector<double> sorted_finite(const Eigen::VectorXd& sample) {
  std::vector<double> sorted(sample.data(), sample.data() + sample.size());
  std::erase_if(sorted, [](double x) { return !std::isfinite(x); });
  if (sorted.empty()) {
    refuse("plot: none of the sample's ", sample.size(), " values is finite");
  }
  std::sort(sorted.begin(), sorted.end());
  return sorted;
}

}  // namespace detail

struct curve {
  Eigen::VectorXd x;
  Eigen::VectorXd y;
};

struct density_options {
  /// The ends of the support, at which the estimate is reflected.
  double lower = -std::numeric_limits<double>::infinity();
  double upper = std::numeric_limits<double>::infinity();
  double tail = 0.001;  ///< the share of the sample at each end that the curve need not span
};

/// A Gaussian kernel estimate at 200 points, with the normal reference bandwidth
/// 1.06 min(sd, IQR / 1.34) n^(-1/5).
[[nodiscard]] inline curve kernel_density(const Eigen::VectorXd& sample,
                                          const density_options& options = {}) {
  const std::vector<double> sorted = detail::sorted_finite(sample);
  if (sorted.front() < options.lower || sorted.back() > options.upper ||
      !(options.tail >= 0 && options.tail < 0.5)) {
    detail::refuse("kernel_density: the sample must lie between lower = ", options.lower,
                   " and upper = ", options.upper, ", and tail = ", options.tail, " in [0, 0.5)");
  }
  const auto quantile = [&](double p) { return detail::sorted_quantile(sorted, p); };
  const auto n = static_cast<double>(sorted.size());
  const Eigen::Map<const Eigen::ArrayXd> values(sorted.data(), std::ssize(sorted));
  const double sd = std::sqrt((values - values.mean()).square().mean());
  const double spread = (quantile(0.75) - quantile(0.25)) / 1.34;
  double h = 1.06 * (spread > 0 ? std::min(sd, spread) : sd) * std::pow(n, -0.2);
  if (sorted.front() == sorted.back()) {
    h = sorted[0] == 0 ? 1e-3 : 1e-3 * std::abs(sorted[0]);
  }
  const double from = std::max(options.lower, quantile(options.tail) - 2 * h);
  const double to = std::min(options.upper, quantile(1 - options.tail) + 2 * h);
  constexpr int points = 200;
  h = std::max(h, (to - from) / points);  // narrower kernels would fall between the points

  const auto kernel_sum = [&](double x) {
    double sum = 0;
    for (auto at = std::lower_bound(sorted.begin(), sorted.end(), x - 5 * h);
         at != sorted.end() && *at < x + 5 * h; ++at) {
      const double z = (x - *at) / h;
      sum += std::exp(-z * z / 2);
    }
    return sum;
  };
  curve estimate{Eigen::VectorXd(points), Eigen::VectorXd(points)};
  for (int k = 0; k < points; ++k) {
    const double x = estimate.x[k] = std::lerp(from, to, k / (points - 1.0));
    estimate.y[k] =
        (kernel_sum(x) + kernel_sum(2 * options.lower - x) + kernel_sum(2 * options.upper - x)) /
        (n * h * std::sqrt(2 * std::numbers::pi));
  }
  return estimate;
}

/// Whiskers end at the last values within 1.5 interquartile ranges of the box.
struct box_summary {
  double lower_whisker = 0;
  double lower_quartile = 0;
  double median = 0;
  double upper_quartile = 0;
  double upper_whisker = 0;
  std::vector<double> outliers;
};

[[nodiscard]] inline box_summary summarize_box(const Eigen::VectorXd& sample) {
  const std::vector<double> sorted = detail::sorted_finite(sample);
  const double lower = detail::sorted_quantile(sorted, 0.25);
  const double upper = detail::sorted_quantile(sorted, 0.75);
  const double reach = 1.5 * (upper - lower);
  const auto first = std::lower_bound(sorted.begin(), sorted.end(), lower - reach);
  const auto last = std::upper_bound(sorted.begin(), sorted.end(), upper + reach);
  std::vector<double> outliers(sorted.begin(), first);
  outliers.insert(outliers.end(), last, sorted.end());
  return {*first, lower, detail::sorted_quantile(sorted, 0.5), upper, *(last - 1), outliers};
}

}  // namespace complik
