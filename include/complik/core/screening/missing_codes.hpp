#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <cmath>
#include <complik/core/errors.hpp>
#include <complik/core/screening/column.hpp>
#include <iomanip>
#include <optional>
#include <span>
#include <string>
#include <vector>

// Finds a code for "missing", such as -999, that was read as a measurement.

namespace complik::detail {

/// Whether agencies use this number as a code: 9, -1, 99.9, -9999, 990, 9998, -888, 32767, 1e20.
[[nodiscard]] inline bool spelled_like_code(double value) {
  const double size = std::abs(value);
  if (size == 9 || value == -1 || size == 32767 || size == 32768 || size == 65535 || size >= 1e19) {
    return true;
  }
  std::string digits = text(std::setiosflags(std::ios::fixed), std::setprecision(4), size);
  std::erase(digits, '.');
  digits.erase(digits.find_last_not_of('0') + 1);
  const std::size_t run = std::min(digits.find_first_not_of(digits[0]), digits.size());
  const std::size_t others = digits.size() - run;
  if (size != std::round(size)) {  // perhaps by way of a float
    return digits[0] == '9' && run >= 2 && others == 0 &&
           std::abs(size - std::round(size * 1e4) / 1e4) < 1e-7 * size;
  }
  return digits[0] == '9' ? run >= 2 && (others == 0 || (others == 1 && digits.back() >= '5'))
                          : digits[0] >= '6' && run >= 3 && others == 0;
}

/// The chance that `count` honest values beyond the sorted `rest` all equal `value`. Distances from
/// the median get a Pareto tail, fitted to the top quarter by Hill's method with one prior
/// observation of shape 1, whose predictive survival function is (1 + log(d / d_max) / T)^-m.
[[nodiscard]] inline double chance_of_outlier(double value, double count, bool spelled,
                                              const sorted_values& rest) {
  const std::vector<double>& x = rest.values();
  const double step = rest.step();
  const auto distance = [origin = rest.quantile(0.5) - step](double v) { return v - origin; };
  const double leap = distance(value) / distance(x.back());
  if (!(leap >= 1.5)) {
    return 1;
  }
  if (std::abs(value) >= 1e19) {
    return 1 / std::sqrt(leap);  // its digits say nothing, so the tail is taken to have shape 2
  }
  const std::size_t top = std::min<std::size_t>(x.size() / 4, 100);
  double total = 1;
  double ties = 1;
  for (std::size_t k = 1; k <= top; ++k) {
    total += std::log(distance(x[x.size() - k]) / distance(x[x.size() - 1 - top]));
    ties = std::max(ties, rest.count(x[x.size() - k]));
  }
  const auto m = static_cast<double>(top + 1);
  const double width = std::max(step, last_digit(std::array{value}));
  const auto all_in_one_cell = [&](double values) {
    // Together, and not one by one: the first far value shows that the tail may be heavy.
    const double spent = total + values * std::log(leap);
    double log_chance = m * std::log(total / spent);
    for (double k = 0; k < std::min(values, 50.0); ++k) {
      log_chance += std::log(std::min(1.0, (m + k) / spent * width / distance(value)));
    }
    return std::exp(log_chance);
  };
  if (spelled) {
    // Honest data reach 9 or 9.9 far more often than longer codes. A quantity that is never
    // negative elsewhere most likely cannot be.
    return all_in_one_cell(count) * (value < 10 && x.back() > 0 ? 8 : 1) *
           (x.back() <= 0 && value - x.back() > 5 * step ? 0.02 : 1);
  }
  // Any other number is suspect only for being tied, more often than its neighbors are.
  return leap >= 3 && count >= 2 * ties ? all_in_one_cell(count / ties) * distance(value) / width
                                        : 1;
}

/// A code at the upper end of `sign` times these values, if chance explains it less often than
/// `level`. A code lies beyond the data and away from 0, unlike a limit of detection. Codes further
/// out are set aside in turn, so that 999 does not hide 990.
[[nodiscard]] inline std::optional<double> code_at_end(std::vector<double> x, double sign,
                                                       double level) {
  for (double& value : x) {
    value *= sign;
  }
  for (int depth = 0; depth < 4 && !x.empty(); ++depth) {
    const double value = *std::max_element(x.begin(), x.end());
    const auto count = static_cast<double>(std::erase(x, value));
    const bool spelled = spelled_like_code(sign * value);
    const bool suspect = value > 0 && (spelled || (count > 1 && value == std::round(value)));
    if (suspect && x.size() >= 4 &&
        chance_of_outlier(value, count, spelled, sorted_values(x)) < level) {
      return sign * value;
    }
    if (!spelled) {
      break;
    }
  }
  return std::nullopt;
}

/// Throws at the first cell that holds this code, from a column on.
[[noreturn]] inline void refuse_code(const char* caller, const Eigen::MatrixXd& y, Index column,
                                     double code,
                                     const char* sign = "lies far from the other values") {
  const double* cells = y.data();
  const Index k = std::find(cells + column * y.rows(), cells + y.size(), code) - cells;
  const std::string word = text(std::setprecision(15), code);
  throw data_error(caller, k % y.rows(), k / y.rows(),
                   word + " " + sign + " and looks like a code for missing", problem::missing_code,
                   "make such cells NaN, as read_csv does with .missing = {\"" + word + "\"}" +
                       or_overrule("missing_codes"),
                   {word});
}

/// Throws for a code that stands out from its column, or from the whole table.
inline void check_missing_codes(const char* caller, const Eigen::MatrixXd& y) {
  constexpr double level = 2e-4;
  const auto search = [&](const std::vector<double>& values, Index column, double share) {
    for (const double sign : {-1.0, 1.0}) {
      if (const std::optional<double> code = code_at_end(values, sign, share * level)) {
        refuse_code(caller, y, column, *code);
      }
    }
  };
  std::vector<double> all;
  for (Index j = 0; j < y.cols(); ++j) {
    const std::vector<double> values = observed(y, j);
    search(values, j, 1 / static_cast<double>(y.cols()));
    all.insert(all.end(), values.begin(), values.end());
  }
  // In a table ties prove nothing, since dependent columns share their extremes.
  if (!all.empty() &&
      (spelled_like_code(std::ranges::min(all)) || spelled_like_code(std::ranges::max(all)))) {
    all = sorted_values(std::move(all)).values();
    all.erase(std::unique(all.begin(), all.end()), all.end());
    search(all, 0, 1);
  }
}

}  // namespace complik::detail
