#pragma once

#include <algorithm>
#include <array>
#include <boost/container/small_vector.hpp>
#include <complik/math/elementary.hpp>
#include <concepts>
#include <utility>

namespace complik {

/// The continued fraction of the regularized incomplete beta function at fixed (a, b):
///
///   I_v(a, b) = v^a (1 - v)^(b - 1) F / (a Beta(a, b)),
///   1/F = 1 + p_0 r + g_1 r^2/(1 + p_1 r + g_2 r^2/(1 + ...)),      r = v/(1 - v).
///
/// This is the even part of the classical fraction, written in the odds r so that nothing cancels
/// when a or b is huge. It converges fast up to r = (a + 1)/(b + 1); beyond that the other tail,
/// I_(1-v)(b, a), is the one to ask for. Both tails' coefficients are found once, to the depth that
/// gives 1e-13 at the switch, so each lane takes its own tail and an evaluation is one backward
/// recurrence with one division.
template <number S>
class beta_fraction {
  static_assert(std::same_as<S, real_type<S>> && std::same_as<detail::primal_type<S>, double>,
                "complik: beta_fraction takes doubles, or duals of them");

 public:
  /// For odds r = `odds_scale` x. The scale goes into the coefficients, and x stays a plain number.
  [[gnu::flatten]] beta_fraction(const S& a, const S& b, const S& odds_scale)
      : switch_(primal(a + 1.0) / (primal(b + 1.0) * primal(odds_scale))) {
    const S inverse_scale = 1.0 / odds_scale;
    const pack lane = detail::generate<pack>([](int k) { return k; });
    std::array tails{convergence{switch_}, convergence{1 / switch_}};
    for (int first = 0; depth_[0] == first && first < deepest; first += width) {
      block& levels = blocks_.emplace_back(unset{});
      const std::array bounds{fill(levels[0], lane + first, a, b, odds_scale),
                              fill(levels[1], lane + first, b, a, inverse_scale)};
      for (int k = 0; k < width && depth_[0] == first + k; ++k) {
        const double change = max(tails[0].add(levels[0], bounds[0], first + k, k),
                                  tails[1].add(levels[1], bounds[1], first + k, k));
        for (int order = 0; order < 3; ++order) {
          depth_[order] += depth_[order] == first + k && change > tolerances[order] ? 1 : 0;
        }
      }
    }
  }

  /// The x beyond which the upper tail is to be used.
  [[nodiscard]] double switch_point() const { return switch_; }

  /// F of I_v(a, b) at x, or where `upper` holds, F of I_(1-v)(b, a), for which the caller passes
  /// the reciprocal of x.
  template <condition_type Condition, number X>
  [[nodiscard]] promoted<S, X> operator()(const Condition& upper, const X& x) const {
    const auto [current, carried, previous] = recur<order_of<promoted<S, X>>>(upper, x, 0);
    return previous / current;
  }

 private:
  template <number T>
  static constexpr int order_of = detail::anatomy<T>::order;

  static constexpr int width = lanes<pack>;
  static constexpr int parts = sizeof(S) / sizeof(double);
  /// About 5 min(a, b)^(1/3) levels are needed, so this serves until both pass 1e10.
  static constexpr int deepest = 16384;
  /// A level that changes F by less is left out of the value, its first, or its second derivatives.
  static constexpr std::array tolerances{2e-14, 1e-12, 1e-9};

  /// One tail's coefficients at a pack's worth of levels: each dual part, then each level.
  struct coefficients {
    std::array<detail::lane_array<pack>, parts> p;
    std::array<detail::lane_array<pack>, parts> g;
  };
  struct unset {};
  struct block : std::array<coefficients, 2> {
    explicit block(unset /*tag*/) {}  // spares clearing what `fill` overwrites
  };

  /// Finds the coefficients of levels n, a level a lane, and returns a bound on each g. At an
  /// integer b the value terminates but its derivatives do not, so the bound is kept from zero.
  static detail::lane_array<pack> fill(coefficients& levels, const pack& n, const S& a, const S& b,
                                       const S& scale) {
    const pack m = max(n, 1.0);  // level 0 has no g
    const auto step = scale / (a + 2.0 * n);
    const auto below = 1.0 / (a + (2.0 * m - 1.0));
    const auto gap = b - n;
    const auto sum = (a + b) + (m - 1.0);
    const auto p = step * (n + n * gap * below + (a + n) * (1.0 - gap) / (a + (2.0 * n + 1.0)));
    const auto smooth = n * step * square(below) * scale * (a + (m - 1.0)) / (a + (2.0 * m - 2.0));
    const auto g = smooth * gap * sum;
    const auto first_p = scale * (1.0 - b) / (a + 1.0);  // p_0, with a/a cancelled
    const auto all_p = select(n == 0.0, first_p, p);
#pragma GCC unroll 32
    for (int k = 0; k < parts; ++k) {
      detail::store(levels.p[k].data(), detail::parts_of(all_p)[k]);
      detail::store(levels.g[k].data(), detail::parts_of(g)[k]);
    }
    return detail::to_lanes(primal(smooth) * max(abs(primal(gap)), 1.0) * max(primal(sum), 1.0));
  }

  /// Follows the convergents of 1/F at x, the slowest point of a tail.
  struct convergence {
    double x;
    double first = 0;          // 1 + p_0 x, which alone can be 0
    double inverse_ratio = 0;  // of successive denominators
    double change = 1;

    /// A bound on the relative change that level n, in lane k, makes.
    double add(const coefficients& levels, const detail::lane_array<pack>& bounds, int n, int k) {
      const double c = 1 + levels.p[0][k] * x;
      const double g = levels.g[0][k] * x * x;
      if (n == 0) {
        first = c;
        return change;
      }
      const double next = 1 / (c + g * inverse_ratio);
      change *= abs(bounds[k] * x * x * next * (n == 1 ? 1 / (first + g * next) : inverse_ratio));
      inverse_ratio = next;
      return change;
    }
  };

  /// The backward recurrence down to level `last`, with derivatives up to this order. Deeper levels
  /// than those derivatives need are run at a lower order.
  template <int Order, condition_type Condition, number X>
  [[nodiscard]] auto recur(const Condition& upper, const X& argument, int last) const {
    using full = promoted<promoted<S, X>, typename detail::lanes_of<Condition>::type>;
    using T = typename detail::anatomy<full>::template at_order<Order>;
    T current(1.0);
    T carried(0.0);
    T previous(1.0);
    if constexpr (Order > 0) {
      const auto deeper = recur<Order - 1>(upper, argument, depth_[Order]);
      current = detail::at_order<Order, full>(deeper[0]);
      carried = detail::at_order<Order, full>(deeper[1]);
    }
    const auto x = detail::at_order<Order, X>(argument);
    const auto x_squared = square(x);
    for (unsigned n = depth_[Order]; n-- > static_cast<unsigned>(last);) {
      const block& levels = blocks_[n / width];
      const auto coefficient = [&](auto coefficients::* which) {
        return select(upper, scalar<Order>(levels[1].*which, n % width),
                      scalar<Order>(levels[0].*which, n % width));
      };
      previous = current;
      current = (1.0 + coefficient(&coefficients::p) * x) * previous + carried;
      carried = coefficient(&coefficients::g) * x_squared * previous;
      if (n % 16 == 15) {  // only the ratio matters, and a deep fraction would overflow
        const auto unit = 1.0 / primal(current);
        current *= unit;
        carried *= unit;
      }
    }
    return std::array{current, carried, previous};
  }

  template <int Order>
  [[nodiscard]] static auto scalar(const std::array<detail::lane_array<pack>, parts>& level_parts,
                                   unsigned k) {
    using T = typename detail::anatomy<S>::template at_order<Order>;
    if constexpr (plain<T>) {
      return level_parts[0][k];
    } else {
      return detail::partwise<T>([&](int part) { return level_parts[part][k]; });
    }
  }

  double switch_;
  std::array<int, 3> depth_{};  // the levels that each order of derivative needs
  boost::container::small_vector<block, 48 / width> blocks_;
};

}  // namespace complik
