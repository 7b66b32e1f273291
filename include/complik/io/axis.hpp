#pragma once

#include <algorithm>
#include <cmath>
#include <complik/io/text.hpp>
#include <complik/math/instruction_set.hpp>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace complik::detail {

/// A linear or logarithmic scale with round ticks.
class axis {
 public:
  /// Spans `range` or else, with a margin, the values that it can show.
  axis(const std::vector<double>& values, const std::optional<std::pair<double, double>>& range,
       bool logarithmic)
      : logarithmic_(logarithmic) {
    if (range) {
      from_ = scaled(range->first);
      to_ = scaled(range->second);
      return;
    }
    for (const double value : values) {
      if (const double x = scaled(value); std::isfinite(x)) {
        from_ = std::min(from_, x);
        to_ = std::max(to_, x);
      }
    }
    if (from_ > to_) {
      from_ = to_ = 0;
    }
    const double size = std::max(std::abs(from_), std::abs(to_));
    const double margin =
        to_ - from_ > 1e-12 * size ? 0.04 * (to_ - from_) : (size > 0 ? 0.1 * size : 1);
    from_ -= margin;
    to_ += margin;
  }

  /// From 0 at one end to 1 at the other. Not finite for a value that has no place.
  [[nodiscard]] double share(double value) const { return (scaled(value) - from_) / (to_ - from_); }

  /// At most about `wanted` places and their labels.
  [[nodiscard]] std::vector<std::pair<double, std::string>> ticks(double wanted) const {
    std::vector<std::pair<double, std::string>> found;
    const auto add = [&](double value, int digits) {
      if (const double at = share(value); at > -1e-9 && at < 1 + 1e-9) {
        found.emplace_back(value, rounded_text(value + 0.0, digits));
      }
    };
    if (logarithmic_ && to_ - from_ > 1) {
      const int stride = static_cast<int>(std::ceil((to_ - from_) / wanted));
      for (int power = static_cast<int>(std::floor(from_ / stride)) * stride; power <= to_;
           power += stride) {
        add(std::pow(10.0, power), 5);
        if (3 * (to_ - from_) <= wanted + 1) {
          add(2 * std::pow(10.0, power), 5);
          add(5 * std::pow(10.0, power), 5);
        }
      }
      return found;
    }
    const double low = logarithmic_ ? std::pow(10.0, from_) : from_;
    const double high = logarithmic_ ? std::pow(10.0, to_) : to_;
    const double rough = (high - low) / wanted;
    const double unit = std::pow(10.0, std::floor(std::log10(rough)));
    const double step = unit * (rough > 5 * unit   ? 10
                                : rough > 2 * unit ? 5
                                : rough > unit     ? 2
                                                   : 1);
    for (int k = 0; k <= wanted + 1; ++k) {
      const double value = (std::floor(low / step) + k) * step;
      add(value, std::abs(value) > 1e4 * step ? 14 : 6);
    }
    return found;
  }

 private:
  [[nodiscard]] double scaled(double value) const {
    return logarithmic_ ? std::log10(value) : value;
  }

  bool logarithmic_;
  double from_ = std::numeric_limits<double>::infinity();
  double to_ = -std::numeric_limits<double>::infinity();
};

}  // namespace complik::detail
