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
/// and the extremal coefficient is 1 + sqrt((1 - rho)/2), at most 1.707 for rho >= 0. B cancels
/// when t < rho, but these two do not, and they are all that the density needs:
///
///   A B = (1 - rho)/4 [1 + (1 + t)/c + (1 + rho) t/c^2],      V = (1 + t + c)/(2 y1).
struct schlather_pair {
  template <number V, number S>
  [[nodiscard]] static auto parts(const frechet_datum<V>& x, const frechet_datum<V>& y,
                                  const std::array<S, 1>& locals) {
    using T = promoted<V, S>;
    const correlation_gaps rho(locals[0]);
    const ordered_pair pair(x, y);
    const V t = pair.ratio();
    const V gap = pair.difference * pair.inverse_high;  // 1 - t
    const T pull = rho.below_one * t;
    const T c_squared = square(gap) + 2.0 * pull;
    const T inverse_c = inverse_sqrt(c_squared);

    const T near = 0.5 + 0.5 * (gap + pull) * inverse_c;
    const T shared = (0.25 * rho.below_one * rho.above_minus_one) * t * square(inverse_c);
    const T product = (0.25 * rho.below_one) * (1.0 + (1.0 + t) * inverse_c) + shared;
    const T mixed = shared * inverse_c * (2.0 * pair.low);
    const T exponent = (1.0 + t + c_squared * inverse_c) * (0.5 * pair.inverse_low);
    return exponent_parts{pair.swapped, exponent, near,           product / near,
                          mixed,        T(0.0),   product + mixed};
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
