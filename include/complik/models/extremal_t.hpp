#pragma once

#include <Eigen/Core>
#include <array>
#include <complik/math/beta_fraction.hpp>
#include <complik/math/gamma.hpp>
#include <complik/models/correlation.hpp>
#include <complik/models/max_stable.hpp>
#include <span>
#include <utility>
#include <vector>

namespace complik {

/// The extremal-t pair. Its locals are (1 - rho)/(1 + rho) and the degrees of freedom nu, which all
/// pairs share. With y1 <= y2, e = (y1/y2)^(1/nu), and T the Student distribution function on
/// n = nu + 1 degrees of freedom taken at sqrt(n) times its argument,
///
///   A = T[(1/e - rho)/sqrt(1 - rho^2)],      B = T[(e - rho)/sqrt(1 - rho^2)].
///
/// The two Student densities differ by a power of e, so one logarithm and exponential serve both.
struct extremal_t_pair {
  static constexpr bool shared_constants = true;

  template <number S>
  struct constants {
    S inverse_nu;
    S inverse_n;
    S log_normalizer;  ///< -log Beta(n/2, 1/2)
    beta_fraction<S> fraction;
  };

  template <number S>
  [[nodiscard]] static constants<S> pair_constants(const std::array<S, 2>& locals) {
    const S half_n = 0.5 * (locals[1] + 1.0);
    return {1.0 / locals[1], 0.5 / half_n, -log_beta(half_n, S(0.5)),
            beta_fraction<S>(half_n, S(0.5), S(1.0))};
  }

  template <number V, number S>
  [[nodiscard]] static auto parts(const frechet_datum<V>& x, const frechet_datum<V>& y,
                                  const std::array<S, 2>& locals, const constants<S>& law) {
    using T = promoted<V, S>;
    const correlation_gaps rho(locals[0]);
    const S unit = 1.0 / sqrt(rho.below_one * rho.above_minus_one);
    const ordered_pair pair(x, y);
    const T log_e = max(-law.inverse_nu * pair.log_ratio(), -300.0);
    const T e = exp(log_e);
    const T drop = expm1(log_e);
    const T s_far = (drop + rho.below_one) * unit;
    const T s_near = (rho.below_one * e - drop) * unit / e;

    // T has the slope density/(1 + s^2) at s.
    const T s_squared = square(s_far);
    const T log_density = law.log_normalizer - 0.5 * locals[1] * log1p(s_squared);
    const T density = exp(log_density);
    const auto [near_is_central, near_ratio] = student_ratio(s_near, law);
    const auto [far_is_central, far_ratio] = student_ratio(s_far, law);
    const T near = select(near_is_central, 0.5, 1.0) + density * pair.ratio() * near_ratio;
    const auto in_tail = !far_is_central && s_far < 0.0;
    const T far = select(far_is_central, 0.5, select(in_tail, 0.0, 1.0)) + density * far_ratio;

    const T mixed =
        select(in_tail, 1.0, density) * (law.inverse_nu * unit * pair.low) * e / (1.0 + s_squared);
    return exponent_parts{pair.swapped, near * pair.inverse_low + far * pair.inverse_high,
                          near,         select(in_tail, far_ratio, far),
                          mixed,        select(in_tail, log_density, 0.0)};
  }

 private:
  /// T(s) less the nearest of 0, 1/2 and 1, over `density`; and whether that is 1/2. The tail is
  /// half of an incomplete beta function with odds 1/s^2, and the center half of its complement.
  template <number T, number S>
  [[nodiscard]] static auto student_ratio(const T& s, const constants<S>& law) {
    const auto central = square(primal(s)) * law.fraction.switch_point() < 1.0;
    const T root = select(central, s, 1.0 / s);
    return std::pair(
        central, select(central, 1.0, -law.inverse_n) * root * law.fraction(central, square(root)));
  }
};

/// The extremal-t process of Opitz (2013). theta is the correlation's parameters and then dof.
class extremal_t_dependence : public detail::correlated_dependence, public extremal_t_pair {
 public:
  explicit extremal_t_dependence(complik::sites places, const correlation_options& options = {})
      : correlated_dependence(std::move(places), options) {}

  [[nodiscard]] std::vector<parameter> parameters(const variable_names& names) const {
    sites().check_columns("extremal_t", std::ssize(names));
    return each(with_dof({}), &detail::described_parameter::parameter);
  }

  template <number S, plain V>
  [[nodiscard]] std::array<S, 2> pair_locals(std::span<const S> theta,
                                             const std::array<V, 3>& pair) const {
    return {gap_quotient(theta, pair), theta.back()};
  }

  template <deferred = void>
  [[nodiscard]] Eigen::MatrixXd simulate(const Eigen::VectorXd& theta, Index rows,
                                         Index /*variables*/, generator& random) const {
    return simulate_with(theta[theta.size() - 1], theta, rows, random);
  }

  /// From dof = 3, where the extremal coefficient is 1 + r (3 - r^2)/2 with r^2 = (1 - rho)/2.
  [[nodiscard]] std::vector<Eigen::VectorXd> starts(const Eigen::MatrixXd& y) const {
    return start_of(with_dof(rough_power_law(y, 1.83, {0.3, 1.7}, [](double coefficient) {
      return -log1p(-8 * square(sin(std::asin(coefficient - 1) / 3)));
    })));
  }

  [[nodiscard]] std::vector<scalar_prior> default_prior(const Eigen::MatrixXd& /*y*/) const {
    return each(with_dof({}), &detail::described_parameter::prior);
  }

 private:
  [[nodiscard]] std::vector<detail::described_parameter> with_dof(detail::power_law start) const {
    std::vector<detail::described_parameter> list = describe(start);
    list.push_back({{"dof", domain::positive()}, 3, priors::log_normal(log(3.0), 1.5)});
    return list;
  }
};

using extremal_t = max_stable<extremal_t_dependence>;

}  // namespace complik
