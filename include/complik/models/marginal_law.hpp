#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <complik/core/screening/column.hpp>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

// Tests a column against a law that is known in full, allowing for ties and for dependent rows.

namespace complik::detail {

/// Whether some column stands in order of size, so that the order of the rows is not that of time.
[[nodiscard]] inline bool sorted_by_a_column(const Eigen::MatrixXd& y) {
  for (Index j = 0; j < y.cols(); ++j) {
    const std::vector<double> x = observed(y, j);
    if (x.size() >= 20 &&
        std::is_sorted(x.begin(), x.end()) != std::is_sorted(x.rbegin(), x.rend())) {
      return true;
    }
  }
  return false;
}

/// How many successive values of x count as one: 1 + 2 sum_k r_k^power over the autocorrelations of
/// their ranks, or that of an autoregression if it is more. `power` is 2 for a statistic of
/// squares. A short series understates its memory, so the result is raised to the power 1 + 8 /
/// sqrt(n).
[[nodiscard]] inline double design_effect(std::vector<double> x, int power = 1) {
  const sorted_values sorted(x);
  for (double& value : x) {
    value = sorted.below(value) + sorted.up_to(value) - sorted.size();
  }
  const double squares = std::inner_product(x.begin(), x.end(), x.begin(), 1e-300);
  double sum = 1;
  double autoregression = 1;
  for (Index lag = 1; lag < std::min<Index>(std::ssize(x), 1000); ++lag) {
    const double r = std::inner_product(x.begin() + lag, x.end(), x.begin(), 0.0) / squares;
    if (r <= (lag == 1 ? 0 : 1 / std::sqrt(sorted.size()))) {
      break;
    }
    const double term = std::pow(r, power);
    autoregression = lag == 1 ? (1 + term) / (1 - term) : autoregression;
    sum += 2 * term;
  }
  return std::pow(std::max(sum, autoregression), 1 + 8 / std::sqrt(sorted.size()));
}

/// Whether evidence against column j, reckoned for independent rows, is enough to refuse the table.
/// However dependent, the rows count as one; and few rows may hide some dependence.
[[nodiscard]] inline bool conclusive(double evidence, const Eigen::MatrixXd& y, Index j) {
  const double enough = 18 + std::log(y.cols());
  if (!(evidence > enough)) {
    return false;
  }
  const std::vector<double> x = observed(y, j);
  const auto n = static_cast<double>(x.size());
  const double effect = sorted_by_a_column(y) ? 1 : std::min(design_effect(x), n);
  return evidence > enough * std::max(effect, 1 + 14 / n);
}

/// An interval that holds another share of a column than its probability.
struct misfit {
  double evidence = 0;
  double lower = 0;
  double upper = 0;
  double share = 0;
  double probability = 0;
};

/// The worst of the intervals between twentieths of the values: a scan with Berk and Jones's
/// statistic, n times the binomial divergence. Values that tie with an end count on whichever side
/// fits better. A share within 0.15 of its probability is a rough margin and no other scale.
[[nodiscard]] inline misfit worst_interval(const sorted_values& x, double (*distribution)(double)) {
  struct end {
    double value, probability, below, up_to;
  };
  std::vector<end> ends{{-infinity, 0, 0, 0}};
  const std::size_t n = x.values().size();
  for (std::size_t k = 0; k <= 20 && n > 0; ++k) {
    const double value = x.values()[k * (n - 1) / 20];
    ends.push_back({value, distribution(value), x.below(value), x.up_to(value)});
  }
  ends.push_back({infinity, 1, x.size(), x.size()});
  misfit worst;
  for (auto a = ends.begin(); a != ends.end(); ++a) {
    for (auto b = a + 1; b != ends.end(); ++b) {
      const double probability = b->probability - a->probability;
      const double share = std::clamp(probability, (b->below - a->up_to) / x.size(),
                                      (b->up_to - a->below) / x.size());
      if (std::abs(share - probability) > 0.15) {
        const double evidence = x.size() * binomial_divergence(share, probability);
        worst = evidence > worst.evidence ? misfit{evidence, a->value, b->value, share, probability}
                                          : worst;
      }
    }
  }
  return worst;
}

/// Why column j cannot have this distribution function, or nothing.
[[nodiscard]] inline std::optional<std::string> why_not_from(double (*distribution)(double),
                                                             const Eigen::MatrixXd& y, Index j) {
  const sorted_values x(observed(y, j));
  const misfit worst = x.size() < 5 ? misfit{} : worst_interval(x, distribution);
  if (!conclusive(worst.evidence, y, j)) {
    return std::nullopt;
  }
  const std::string where = std::isinf(worst.lower) ? text("below ", worst.upper)
                            : std::isinf(worst.upper)
                                ? text("above ", worst.lower)
                                : text("between ", worst.lower, " and ", worst.upper);
  return text(std::lround(100 * worst.share), "% of its ", x.size(), " values lie ", where,
              ", where ", std::lround(100 * worst.probability), "% are expected");
}

}  // namespace complik::detail
