#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <cmath>
#include <complik/math/gamma.hpp>
#include <complik/models/coles_tawn.hpp>
#include <span>
#include <string_view>
#include <vector>

namespace complik {

/// The directions w = y / sum(y) of the largest observations under the Coles-Tawn model: rows of
/// positive numbers that add up to 1, for `full_likelihood`. With M = sum_j alpha_j w_j their
/// spectral density, of total mass q over the first q - 1 coordinates, is
///
///   h(w) = Gamma(1 + sum alpha) M^-(q + 1) prod_j alpha_j (alpha_j w_j / M)^(alpha_j - 1) /
///          Gamma(alpha_j).
///
/// As a model its density is h / q.
struct coles_tawn_spectral {
  static constexpr bool generic = true;

  [[nodiscard]] static std::vector<parameter> parameters(const variable_names& names) {
    if (names.size() < 2) {
      detail::refuse("coles_tawn_spectral: a direction needs 2 columns or more, not ",
                     names.size());
    }
    return coles_tawn_dependence::parameters(names);
  }

  /// log h(w).
  [[nodiscard]] static double log_spectral_density(const Eigen::VectorXd& w,
                                                   const Eigen::VectorXd& alpha) {
    const variable_names names = detail::numbered_variables(w.size());
    check_domain("log_spectral_density", parameters(names), alpha);
    check_scale(w.transpose(), names);
    std::vector<std::array<double, 2>> data;
    for (const double share : w) {
      if (!(share > 0)) {
        detail::refuse("log_spectral_density: w holds ", share, ", but ", outside_support(0, 0));
      }
      data.push_back(prepare(share));
    }
    const std::span<const double> theta(alpha.data(), alpha.size());
    return joint<double>(data, theta, joint_constants(theta, {})) + log(w.size());
  }

  [[nodiscard]] static std::string_view outside_support(double w, Index /*variable*/) {
    return w > 0 ? "" : "the entries of a direction are positive";
  }

  [[nodiscard]] static std::array<double, 2> prepare(double w) { return {w, log(w)}; }

  template <number S>
  struct constants {
    S log_normalizer;
    S power;  ///< of 1/M
  };

  template <number S>
  [[nodiscard]] static constants<S> joint_constants(std::span<const S> alpha,
                                                    std::span<const Index> /*variables*/) {
    constants<S> law{S(-log(alpha.size())), S(1.0)};
    for (const S& a : alpha) {
      law.log_normalizer += a * log(a) - complik::lgamma(a);
      law.power += a;
    }
    law.log_normalizer += complik::lgamma(law.power);
    return law;
  }

  template <plain V, number S>
  [[nodiscard]] static promoted<V, S> joint(std::span<const std::array<V, 2>> w,
                                            std::span<const S> alpha, const constants<S>& law) {
    promoted<V, S> mixture(0.0);
    promoted<V, S> powers(0.0);
    for (std::size_t j = 0; j < w.size(); ++j) {
      mixture += alpha[j] * w[j][0];
      powers += (alpha[j] - 1.0) * w[j][1];
    }
    return law.log_normalizer + powers - law.power * log(mixture);
  }

  /// w is proportional to G_j / alpha_j, with G_j ~ Gamma(alpha_j) and one shape, at random, raised
  /// by 1. A share that would underflow is the smallest normal double.
  [[nodiscard]] static Eigen::MatrixXd simulate(const Eigen::VectorXd& alpha, Index rows,
                                                Index variables, generator& random) {
    Eigen::MatrixXd w(rows, variables);
    for (Index i = 0; i < rows; ++i) {
      const auto raised = static_cast<Index>(draw_uniform(random) * static_cast<double>(variables));
      double log_sum = -infinity;
      for (Index j = 0; j < variables; ++j) {
        w(i, j) = draw_log_gamma(random, alpha[j] + (j == raised ? 1 : 0)) - log(alpha[j]);
        log_sum = log_add_exp(log_sum, w(i, j));
      }
      for (Index j = 0; j < variables; ++j) {
        w(i, j) = std::max(exp(w(i, j) - log_sum), std::numeric_limits<double>::min());
      }
    }
    return w;
  }

  /// Throws unless each row adds up to 1, as far as three printed decimals would.
  static void check_scale(const Eigen::MatrixXd& w, const variable_names& names) {
    for (Index i = 0; i < w.rows(); ++i) {
      if (const double sum = w.row(i).sum();
          std::abs(sum - 1) > 5e-4 * static_cast<double>(names.size())) {
        detail::refuse("coles_tawn_spectral: row ", i + 1, " adds up to ", sum,
                       ", not 1; divide each extreme unit Frechet row by its sum");
      }
    }
  }

  [[nodiscard]] static std::vector<Eigen::VectorXd> starts(const Eigen::MatrixXd& w) {
    return {Eigen::VectorXd::Ones(w.cols())};
  }

  [[nodiscard]] static std::vector<scalar_prior> default_prior(const Eigen::MatrixXd& w) {
    return coles_tawn_dependence::default_prior(w);
  }
};

}  // namespace complik
