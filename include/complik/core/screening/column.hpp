#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <complik/core/errors.hpp>
#include <complik/core/parameter.hpp>
#include <complik/core/quantile.hpp>
#include <limits>
#include <span>
#include <string>
#include <vector>

// What the checks of the data share. Each weighs its evidence: minus the log of the chance that
// honest data look as these do.

namespace complik::detail {

/// The values of a column that are not missing, in the order of the rows.
[[nodiscard]] inline std::vector<double> observed(const Eigen::MatrixXd& y, Index column) {
  std::vector<double> values(y.col(column).data(), y.col(column).data() + y.rows());
  std::erase_if(values, [](double value) { return std::isnan(value); });
  return values;
}

/// Values in increasing order.
class sorted_values {
 public:
  explicit sorted_values(std::vector<double> values) : values_(std::move(values)) {
    std::sort(values_.begin(), values_.end());
  }

  [[nodiscard]] const std::vector<double>& values() const { return values_; }
  [[nodiscard]] double size() const { return static_cast<double>(values_.size()); }
  [[nodiscard]] double quantile(double p) const { return sorted_quantile(values_, p); }

  [[nodiscard]] double below(double x) const {
    return static_cast<double>(std::lower_bound(values_.begin(), values_.end(), x) -
                               values_.begin());
  }
  [[nodiscard]] double up_to(double x) const { return below(std::nextafter(x, infinity)); }
  [[nodiscard]] double count(double x) const { return up_to(x) - below(x); }

  /// The commonest value. There must be one.
  [[nodiscard]] double mode() const {
    std::size_t best = 0;
    for (std::size_t k = 0, run = 1; k + run < values_.size(); ++k) {
      for (; k + run < values_.size() && values_[k + run] == values_[k]; ++run) {
        best = k;
      }
    }
    return values_[best];
  }

  /// The least step between two different values, which bounds how finely they are rounded.
  [[nodiscard]] double step() const {
    double least = infinity;
    for (std::size_t k = 1; k < values_.size(); ++k) {
      least = values_[k] > values_[k - 1] ? std::min(least, values_[k] - values_[k - 1]) : least;
    }
    return least;
  }

  /// The interquartile range in such steps: about 1 for discrete data, and large for continuous.
  [[nodiscard]] double fineness() const {
    return values_.empty() ? 0 : (quantile(0.75) - quantile(0.25)) / step();
  }

 private:
  std::vector<double> values_;
};

/// The unit of the last decimal digit that any of these numbers uses, looking at seven digits of
/// the largest, which is what a float keeps.
[[nodiscard]] inline double last_digit(std::span<const double> values) {
  double largest = std::numeric_limits<double>::min();
  for (const double value : values) {
    largest = std::max(largest, std::abs(value));
  }
  double unit = std::pow(10, std::floor(std::log10(largest)));
  const double least = 2e-6 * unit;
  for (const double value : values) {
    while (unit > least && std::abs(std::remainder(value, unit)) > 8e-8 * largest) {
      unit /= 10;
    }
  }
  return unit;
}

/// Chernoff's evidence from one trial, when a share of them succeeds that each have this chance.
[[nodiscard]] inline double binomial_divergence(double share, double chance) {
  const auto term = [](double seen, double expected) {
    return seen > 0 ? seen * std::log(seen / std::max(expected, 1e-300)) : 0;
  };
  return term(share, chance) + term(1 - share, 1 - chance);
}

/// The end of a remedy: how to overrule this member of `data_checks`.
[[nodiscard]] inline std::string or_overrule(const char* check) {
  return text(" (if the data are right as they are, set .checks = {.", check, " = false})");
}

}  // namespace complik::detail
