#pragma once

#include <Eigen/Core>
#include <array>
#include <complik/models/correlation.hpp>
#include <complik/models/max_stable.hpp>
#include <span>
#include <utility>
#include <vector>

namespace complik {

/// The pair of Schlather (2002). Its one local is (1 - rho)/(1 + rho). With t = y1/y2 <= 1 and
/// c^2 = 1 - 2 rho t + t^2,
///
///   A = (c + 1 - rho t)/(2 c),      B = (c + t - rho)/(2 c),      C = (1 - rho^2) t y1/(2 c^3),
///
/// and the extremal coefficient is 1 + sqrt((1 - rho)/2), at most 1.707 for rho >= 0.
struct schlather_pair {
  template <number V, number S>
  [[nodiscard]] static auto parts(const frechet_datum<V>& x, const frechet_datum<V>& y,
                                  const std::array<S, 1>& locals) {
    using T = promoted<V, S>;
    const correlation_gaps rho(locals[0]);
    const S variance = rho.below_one * rho.above_minus_one;
    const ordered_pair pair(x, y);
    const V t = pair.ratio();
    const V gap = pair.difference * pair.inverse_high;  // 1 - t
    const T pull = rho.below_one * t;
    const T c = sqrt(square(gap) + 2.0 * pull);
    const T lean = rho.below_one - gap;  // t - rho
    const T sum = c + abs(lean);
    const T inverse = 0.5 / (c * sum);
    const T half_inverse_c = inverse * sum;

    const T near = 0.5 + (gap + pull) * half_inverse_c;
    // c + lean cancels when lean is negative, but its product with c - lean is 1 - rho^2.
    const T far = select(lean < 0.0, variance * inverse, sum * half_inverse_c);
    const T mixed = (4.0 * variance) * (t * pair.low) * square(half_inverse_c) * half_inverse_c;
    return exponent_parts{
        pair.swapped, near * pair.inverse_low + far * pair.inverse_high, near, far, mixed, T(0.0)};
  }
};

/// Schlather's extremal Gaussian process: the extremal-t process with one degree of freedom.
class schlather_dependence : public detail::correlated_dependence, public schlather_pair {
 public:
  explicit schlather_dependence(complik::sites places, const correlation_options& options = {})
      : correlated_dependence(std::move(places), options) {}

  [[nodiscard]] std::vector<parameter> parameters(const variable_names& names) const {
    sites().check_columns("schlather", std::ssize(names));
    return each(describe({}), &detail::described_parameter::parameter);
  }

  template <number S, plain V>
  [[nodiscard]] std::array<S, 1> pair_locals(std::span<const S> theta,
                                             const std::array<V, 3>& pair) const {
    return {gap_quotient(theta, pair)};
  }

  template <deferred = void>
  [[nodiscard]] Eigen::MatrixXd simulate(const Eigen::VectorXd& theta, Index rows,
                                         Index /*variables*/, generator& random) const {
    return simulate_with(1, theta, rows, random);
  }

  [[nodiscard]] std::vector<Eigen::VectorXd> starts(const Eigen::MatrixXd& y) const {
    return start_of(describe(rough_power_law(y, 1.66, {0.3, 1.7}, [](double coefficient) {
      return -log1p(-2 * square(coefficient - 1));
    })));
  }

  [[nodiscard]] std::vector<scalar_prior> default_prior(const Eigen::MatrixXd& /*y*/) const {
    return each(describe({}), &detail::described_parameter::prior);
  }
};

using schlather = max_stable<schlather_dependence>;

}  // namespace complik
