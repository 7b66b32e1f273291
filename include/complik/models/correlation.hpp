#pragma once

#include <Eigen/Core>
#include <array>
#include <complik/math/matern.hpp>
#include <complik/models/gaussian_spectra.hpp>
#include <complik/models/spatial.hpp>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace complik {

/// Correlation functions of x = h/range.
enum class correlation : std::uint8_t {
  powered_exponential,  ///< exp(-x^smooth), 0 < smooth <= 2
  whittle_matern,       ///< 2^(1 - smooth) x^smooth K_smooth(x)/Gamma(smooth), smooth > 0
  cauchy,               ///< (1 + x^2)^(-smooth), smooth > 0
};

struct correlation_options {
  complik::correlation correlation = complik::correlation::powered_exponential;
  /// Adds the parameter nugget in [0, 1); distinct sites' correlation is multiplied by 1 - nugget.
  bool nugget = false;
  /// Adds the parameters anisotropy1 and anisotropy2; see `ellipse_of`.
  bool anisotropic = false;
};

/// 1 - rho and 1 + rho, both with all their digits, from their quotient.
template <number S>
struct correlation_gaps {
  explicit correlation_gaps(const S& quotient)
      : above_minus_one(2.0 / (1.0 + quotient)),
        below_one(with_value(2.0 - above_minus_one, primal(quotient) * primal(above_minus_one))) {}

  S above_minus_one;
  S below_one;
};

namespace detail {

/// A base for the processes that are built on a correlated Gaussian one. theta starts with range,
/// smooth, any anisotropy and any nugget.
class correlated_dependence : public spatial_dependence {
 protected:
  correlated_dependence(complik::sites places, const correlation_options& options)
      : spatial_dependence(std::move(places), options.anisotropic), options_(options) {}

  /// (1 - rho)/(1 + rho).
  template <number S, plain V>
  [[nodiscard]] S gap_quotient(std::span<const S> theta, const std::array<V, 3>& pair) const {
    S gap = complement(log_scaled_distance(theta, pair), theta[1]);
    if (options_.nugget) {
      gap += theta[options_.anisotropic ? 4 : 2] * (1.0 - gap);
    }
    return gap / (2.0 - gap);
  }

  /// `start` is a power law for -log rho.
  [[nodiscard]] std::vector<described_parameter> describe(power_law start) const {
    std::vector<described_parameter> list =
        options_.correlation == correlation::powered_exponential
            ? geometry(start.range, power_up_to_two(start.power))
            : geometry(
                  options_.correlation == correlation::cauchy ? start.range / 3 : start.range,
                  {{"smooth", domain::positive()}, start.power / 2, priors::log_normal(0.0, 1.5)});
    if (options_.nugget) {
      list.push_back(
          {{"nugget", domain::interval(0, 1).with_lower_end()}, 0.02, priors::uniform(0.0, 1.0)});
    }
    return list;
  }

  template <deferred = void>
  [[nodiscard]] Eigen::MatrixXd simulate_with(double dof, const Eigen::VectorXd& theta, Index rows,
                                              generator& random) const {
    return simulate_extremal_t(rows, sites().size(), random, dof, [&](Index i, Index j) {
      const double quotient =
          gap_quotient(std::span(theta.data(), theta.size()), pair_covariates(i, j));
      return (1 - quotient) / (1 + quotient);
    });
  }

 private:
  /// 1 - rho, without forming rho.
  template <number S>
  [[nodiscard]] S complement(const S& log_x, const S& smooth) const {
    if (options_.correlation == correlation::whittle_matern) {
      return matern_complement(log_x, smooth);
    }
    const S minus_log_rho = options_.correlation == correlation::cauchy
                                ? smooth * log1p(exp(min(2.0 * log_x, 600.0)))
                                : exp(min(smooth * log_x, 7.0));
    return -expm1(-minus_log_rho);
  }

  correlation_options options_;
};

}  // namespace detail

}  // namespace complik
