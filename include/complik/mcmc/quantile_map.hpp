#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <complik/math/instruction_set.hpp>
#include <concepts>
#include <cstddef>
#include <span>

namespace complik::detail {

/// A value of a piecewise linear function, and the slope there.
struct on_line {
  double value;
  double slope;
};

/// An increasing, piecewise linear map from a standard variable u to one coordinate of a target.
/// Its knots can give that coordinate any skew, tail or shelf.
class quantile_map {
 public:
  quantile_map(double center, double scale) {
    for (std::size_t j = 0; j < knots_.size(); ++j) {
      knots_[j] = center + scale * place(j);
    }
  }

  [[nodiscard]] on_line operator()(double u) const {
    const double position = (u - place(0)) / spacing;
    const auto j = static_cast<std::size_t>(position > 0 ? std::min(position, count - 2.0) : 0);
    const double rise = knots_[j + 1] - knots_[j];
    return {knots_[j] + rise * (position - static_cast<double>(j)), rise / spacing};
  }

  /// The u that maps to x, and the map's slope there.
  [[nodiscard]] on_line inverse(double x) const {
    std::size_t j = 0;
    for (std::size_t k = 1; k + 1 < count; ++k) {
      j += knots_[k] <= x ? 1 : 0;
    }
    const double slope = (knots_[j + 1] - knots_[j]) / spacing;
    return {place(j) + (x - knots_[j]) / slope, slope};
  }

  /// Becomes u -> map(f(u)) for an increasing f, unless rounding would make knots meet.
  template <std::invocable<double> Function>
  void compose(const Function& f) {
    std::array<double, count> moved{};
    for (std::size_t j = 0; j < count; ++j) {
      moved[j] = (*this)(f(place(j))).value;
      if (!std::isfinite(moved[j]) || (j > 0 && !(moved[j] > moved[j - 1]))) {
        return;
      }
    }
    knots_ = moved;
  }

  /// Takes each knot to the place of u sqrt(1 + a u^2), but no further than `limit` |u|.
  void widen(double a, double limit) {
    compose([&](double u) {
      const double wide = (*this)(u * std::sqrt(1 + a * u * u)).value;
      const double here = (*this)(u).value;
      return inverse(std::abs(wide - here) > limit * std::abs(u) ? here + limit * u : wide).value;
    });
  }

  void shift(double distance) {
    for (double& knot : knots_) {
      knot += distance;
    }
  }

  /// Moves mass toward where the target has more than the map gave it. The u are draws from a
  /// Student t and the weights, of mean 1, are target over proposal: so the ratio of the two
  /// marginal densities is the regression of weight on u. Unlike a weighted histogram, that has no
  /// noise once the fit is good. `power`, at most 1, damps the move.
  void reweight(std::span<const double> u, std::span<const double> weights, double degrees,
                double power) {
    std::array<double, count> draws{};
    std::array<double, count> totals{};
    for (std::size_t s = 0; s < u.size(); ++s) {
      const double position = (std::clamp(u[s], -reach, reach) - place(0)) / spacing;
      const auto j = static_cast<std::size_t>(position);
      const double share = position - static_cast<double>(j);
      draws[j] += 1 - share;
      draws[j + 1] += share;
      totals[j] += (1 - share) * weights[s];
      totals[j + 1] += share * weights[s];
    }
    std::array<double, count> before{};
    std::array<double, count> after{};
    for (std::size_t j = 0; j < count; ++j) {
      const auto k =
          static_cast<std::size_t>((std::clamp(place(j), -reach, reach) - place(0)) / spacing);
      // Neighbors count half, and one more draw of weight 1 steadies the tails.
      const double ratio = (1 + totals[k] + (totals[k - 1] + totals[k + 1]) / 2) /
                           (1 + draws[k] + (draws[k - 1] + draws[k + 1]) / 2);
      before[j] = std::pow(1 + place(j) * place(j) / degrees, -(degrees + 1) / 2);
      after[j] = before[j] * std::pow(ratio, power);
    }
    const quantile_map old_odds = log_odds(before);
    const quantile_map new_odds = log_odds(after);
    compose([&](double v) { return new_odds.inverse(old_odds(v).value).value; });
  }

 private:
  static constexpr std::size_t count = 25;
  static constexpr double spacing = 0.5;
  static constexpr double reach = 3;  ///< beyond it draws are too few to tell places apart

  [[nodiscard]] static double place(std::size_t j) {
    return spacing * (static_cast<double>(j) - (count - 1.0) / 2);
  }

  /// The log odds of lying below u, under masses at the knots.
  [[nodiscard]] static quantile_map log_odds(const std::array<double, count>& masses) {
    quantile_map odds(0, 1);
    double above = 0;
    for (std::size_t j = count; j-- > 0; above += masses[j]) {
      odds.knots_[j] = above + masses[j] / 2;
    }
    double below = 0;
    for (std::size_t j = 0; j < count; below += masses[j++]) {
      odds.knots_[j] = std::log((below + masses[j] / 2) / odds.knots_[j]);
    }
    return odds;
  }

  std::array<double, count> knots_{};
};

}  // namespace complik::detail
