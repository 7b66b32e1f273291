#pragma once

#include <algorithm>
#include <complik/core/random.hpp>
#include <complik/math/bessel.hpp>
#include <complik/models/circular.hpp>
#include <concepts>
#include <numbers>
#include <vector>

namespace complik::detail {

/// The log of the bivariate sine density with its second angle integrated out, up to a constant:
/// k(x) = -kappa1 (1 - cos x) + log I0(hypot(kappa2, lambda sin x)) - kappa2.
template <number T, number S>
[[nodiscard]] inline auto sine_kernel(const deviation<T>& x, const S& kappa1, const S& kappa2,
                                      const S& lambda) {
  return bessel_excess(kappa2, lambda * x.sine) - kappa1 * x.versine;
}

/// The nodes pi i/N on [0, pi] at which the trapezoidal rule integrates exp k to rounding error.
/// k is even and has one maximum there, so only a window of nodes around it counts, however
/// concentrated the model is.
class sine_grid {
 public:
  sine_grid(double kappa1, double kappa2, double lambda)
      : kappa1_(kappa1),
        kappa2_(kappa2),
        lambda_(lambda),
        cells_(std::ceil(std::min(4.5 * sqrt(std::hypot(kappa1, lambda)), 1e15)) + 8),
        last_(cells_) {
    if (cells_ > 64) {
      const double peak = first_where(0, cells_, [&](double i) { return k(i + 1) <= k(i); });
      const double floor = k(peak) - 45;
      const double reach = 1e5;  // more nodes than any width needs; k is rounding noise beyond
      first_ = first_where(max(peak - reach, 0), peak, [&](double i) { return k(i + 1) > floor; });
      last_ = first_where(peak, min(peak + reach, cells_), [&](double i) { return k(i) < floor; });
    }
  }

  /// log C - kappa1 - kappa2, C being the normalizing constant of the sine density.
  template <number S>
  [[nodiscard]] S log_normalizer(const S& kappa1, const S& kappa2, const S& lambda) const {
    const pack lane = generate<pack>([](int k) { return k; });
    double top = -infinity;
    promoted<S, pack> sum(0.0);
    for (Index offset = 0; offset <= static_cast<Index>(last_ - first_); offset += lanes<pack>) {
      const pack index = lane + (first_ + static_cast<double>(offset));
      const auto kernel = sine_kernel(node(min(index, last_)), kappa1, kappa2, lambda);
      const lane_array<pack> values = to_lanes(primal(kernel));
      const double higher = max(top, *std::max_element(values.begin(), values.end()));
      const pack weight =
          select(index > last_, 0.0, select(index == 0.0 || index == cells_, 0.5, 1.0));
      sum = sum * exp(top - higher) + weight * exp(kernel - higher);
      top = higher;
    }
    return top + log(sum_lanes(sum) / cells_) + 2 * log_two_pi;
  }

  /// Draws of the first angle about 0, by rejection from a step function over the cells.
  [[nodiscard]] std::vector<double> draw(Index count, generator& random) const {
    // k is concave in cos x, so a ternary search finds its maximum.
    double low = first_;
    double high = last_;
    for (int step = 0; step < 100; ++step) {
      const double third = (high - low) / 3;
      k(low + third) < k(high - third) ? low += third : high -= third;
    }
    std::vector<double> ceilings;
    std::vector<double> cumulative;
    for (Index cell = 0; cell < static_cast<Index>(last_ - first_); ++cell) {
      const double start = first_ + static_cast<double>(cell);
      ceilings.push_back(k(std::clamp(low, start, start + 1)));
      cumulative.push_back((cell == 0 ? 0 : cumulative.back()) + exp(ceilings.back() - k(low)));
    }
    std::vector<double> angles;
    while (std::ssize(angles) < count) {
      const auto cell = std::lower_bound(cumulative.begin(), cumulative.end(),
                                         draw_uniform(random) * cumulative.back()) -
                        cumulative.begin();
      const double index = first_ + static_cast<double>(cell) + draw_uniform(random);
      if (log(draw_uniform(random)) < k(index) - ceilings[cell]) {
        angles.push_back((draw_uniform(random) < 0.5 ? -1 : 1) * std::numbers::pi * index / cells_);
      }
    }
    return angles;
  }

 private:
  template <plain V>
  [[nodiscard]] deviation<V> node(const V& index) const {
    return deviation_of(halve(index * (std::numbers::pi / cells_)), half_angle<double>{0, 1});
  }

  [[nodiscard]] double k(double index) const {
    return sine_kernel(node(index), kappa1_, kappa2_, lambda_);
  }

  /// The first whole number in [low, high) from which on `holds` is true, or else `high`.
  template <std::predicate<double> Predicate>
  [[nodiscard]] static double first_where(double low, double high, const Predicate& holds) {
    while (low < high) {
      const double middle = std::floor((low + high) / 2);
      holds(middle) ? high = middle : low = middle + 1;
    }
    return low;
  }

  double kappa1_;
  double kappa2_;
  double lambda_;
  double cells_;
  double first_ = 0;
  double last_;
};

}  // namespace complik::detail
