#pragma once

#include <Eigen/Core>
#include <array>
#include <complik/models/husler_reiss.hpp>
#include <complik/models/spatial.hpp>
#include <numbers>
#include <span>
#include <utility>
#include <vector>

namespace complik {

struct brown_resnick_options {
  /// Adds the parameters anisotropy1 and anisotropy2; see `ellipse_of`.
  bool anisotropic = false;
};

/// The Brown-Resnick process with semivariogram (h/range)^smooth, 0 < smooth <= 2. A pair is
/// Husler-Reiss with a^2 twice the semivariogram.
class brown_resnick_dependence : public detail::spatial_dependence, public husler_reiss_pair {
 public:
  explicit brown_resnick_dependence(complik::sites places,
                                    const brown_resnick_options& options = {})
      : spatial_dependence(std::move(places), options.anisotropic) {}

  [[nodiscard]] std::vector<parameter> parameters(const variable_names& names) const {
    sites().check_columns("brown_resnick", std::ssize(names));
    return each(describe({}), &detail::described_parameter::parameter);
  }

  template <number S, plain V>
  [[nodiscard]] std::array<S, 1> pair_locals(std::span<const S> theta,
                                             const std::array<V, 3>& pair) const {
    return {std::numbers::sqrt2 * exp(0.5 * theta[1] * log_scaled_distance(theta, pair))};
  }

  template <deferred = void>
  [[nodiscard]] Eigen::MatrixXd simulate(const Eigen::VectorXd& theta, Index rows, Index variables,
                                         generator& random) const {
    return detail::simulate_husler_reiss(rows, variables, random, [&](Index i, Index j) {
      return pair_locals(std::span(theta.data(), theta.size()), pair_covariates(i, j))[0];
    });
  }

  [[nodiscard]] std::vector<Eigen::VectorXd> starts(const Eigen::MatrixXd& y) const {
    return start_of(describe(rough_power_law(y, 1.85, {0.3, 1.7}, [](double coefficient) {
      return square(rough_local(coefficient)) / 2;
    })));
  }

  [[nodiscard]] std::vector<scalar_prior> default_prior(const Eigen::MatrixXd& /*y*/) const {
    return each(describe({}), &detail::described_parameter::prior);
  }

 private:
  [[nodiscard]] std::vector<detail::described_parameter> describe(detail::power_law start) const {
    return geometry(start.range, power_up_to_two(start.power));
  }
};

using brown_resnick = max_stable<brown_resnick_dependence>;

}  // namespace complik
