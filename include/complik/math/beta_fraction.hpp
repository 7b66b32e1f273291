#pragma once

#include <array>
#include <boost/container/small_vector.hpp>
#include <complik/math/elementary.hpp>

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
 public:
  /// For odds r = `odds_scale` x. The scale goes into the coefficients, and x stays a plain number.
  beta_fraction(const S& a, const S& b, const S& odds_scale)
      : switch_(primal(a + 1.0) / (primal(b + 1.0) * primal(odds_scale))) {
    std::array tails{tail(a, b, odds_scale), tail(b, a, 1.0 / odds_scale)};
    levels_.push_back({tails[0].first_level(), tails[1].first_level()});
    for (int n = 1; n < deepest && !(tails[0].converged() && tails[1].converged()); ++n) {
      levels_.push_back({tails[0].level(n), tails[1].level(n)});
    }
  }

  /// The x beyond which the upper tail is to be used.
  [[nodiscard]] double switch_point() const { return switch_; }

  /// F of I_v(a, b) at x, or where `upper` holds, F of I_(1-v)(b, a), for which the caller passes
  /// the reciprocal of x.
  template <condition_type Condition, number X>
  [[nodiscard]] promoted<S, X> operator()(const Condition& upper, const X& x) const {
    using T = promoted<S, X>;
    const X x_squared = square(x);
    T current(1.0);
    T carried(0.0);
    T previous = current;
    for (std::size_t n = levels_.size(); n-- > 0;) {
      const auto& [lower_tail, upper_tail] = levels_[n];
      previous = current;
      current = (1.0 + select(upper, upper_tail.p, lower_tail.p) * x) * previous + carried;
      carried = select(upper, upper_tail.g, lower_tail.g) * x_squared * previous;
      if (n % 16 == 15) {  // only the ratio matters, and a deep fraction would overflow
        const auto unit = 1.0 / primal(current);
        current *= unit;
        carried *= unit;
      }
    }
    return previous / current;
  }

 private:
  /// About 5 min(a, b)^(1/3) levels are needed, so this serves until both pass 1e10.
  static constexpr int deepest = 16384;

  struct coefficients {
    S p;
    S g;
  };

  /// Produces one tail's levels in order, and bounds what the latest changed at the switch.
  class tail {
   public:
    tail(const S& a, const S& b, const S& scale)
        : a_(a),
          b_(b),
          scale_(scale),
          inverse_odd_(1.0 / (a + 1.0)),
          x_(primal(a + 1.0) / (primal(b + 1.0) * primal(scale))) {}

    [[nodiscard]] coefficients first_level() {
      const S p = (1.0 - b_) * inverse_odd_ * scale_;
      inverse_ratio_ = 1 / (1 + primal(p) * x_);
      return {p, S(0.0)};
    }

    [[nodiscard]] coefficients level(int level) {
      const double n = level;
      const S below = inverse_odd_;  // 1/(a + 2n - 1)
      const S even = a_ + 2 * n;
      const S inverse_product = 1.0 / (even * (even + 1.0));
      const S scaled_inverse_even = scale_ * inverse_product * (even + 1.0);
      inverse_odd_ = inverse_product * even;  // 1/(a + 2n + 1)
      // (a + n - 1)/(a + 2n - 2), which at n = 1 is 1 however small a is
      const S lead = level == 1 ? scale_ : (a_ + (n - 1)) * last_scaled_inverse_even_;
      last_scaled_inverse_even_ = scaled_inverse_even;

      const S gap = b_ - n;
      const S sum = a_ + b_ + (n - 1);
      const S common = n * below * scaled_inverse_even;
      const S p = common * gap + (n + (a_ + n) * (1.0 - gap) * inverse_odd_) * scaled_inverse_even;
      const S smooth = common * below * lead;
      const S g = smooth * gap * sum;

      // At an integer b the value terminates but its derivatives do not, so `gap` and `sum` are
      // not allowed to make the bound small.
      const double inverse_ratio = 1 / (1 + (primal(p) + primal(g) * x_ * inverse_ratio_) * x_);
      change_ *= abs(primal(smooth) * square(x_) * inverse_ratio * inverse_ratio_) *
                 max(abs(primal(gap)), 1.0) * max(primal(sum), 1.0);
      inverse_ratio_ = inverse_ratio;
      return {p, g};
    }

    [[nodiscard]] bool converged() const { return !(change_ > 1e-13); }

   private:
    S a_;
    S b_;
    S scale_;
    S inverse_odd_;
    S last_scaled_inverse_even_ = 0.0;
    double x_;
    double inverse_ratio_ = 1;  // of successive convergents' denominators
    double change_ = 1;
  };

  double switch_;
  boost::container::small_vector<std::array<coefficients, 2>, 48> levels_;
};

}  // namespace complik
