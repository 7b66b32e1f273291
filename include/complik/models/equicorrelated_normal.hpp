#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <complik/core/model.hpp>
#include <complik/core/priors.hpp>
#include <complik/math/elementary.hpp>
#include <complik/models/same_moments.hpp>
#include <complik/models/scale_checks.hpp>
#include <span>
#include <vector>

namespace complik {

/// q normal variables with one mean mu, one variance sigma2 and one correlation rho, where
/// -1/(q - 1) < rho < 1. By default mu = 0 and sigma2 = 1, and theta is rho alone:
///
///   cl::equicorrelated_normal{}                          rho
///   cl::equicorrelated_normal{.free_variance = true}     rho, sigma2
///   cl::equicorrelated_normal{.free_variance = true, .free_mean = true}     rho, sigma2, mu
///
/// A row's sum of squares about its own mean, W, and that of its mean about mu, B, are independent,
/// with variances sigma2 (1 - rho) and sigma2 (1 + (q - 1) rho). Densities are written in these,
/// which keeps their digits at both ends of rho's range.
struct equicorrelated_normal {
  bool free_variance = false;
  bool free_mean = false;

  static constexpr bool generic = true;
  static constexpr bool closed = true;

  [[nodiscard]] std::vector<parameter> parameters(const variable_names& names) const {
    if (names.size() < 2) {
      detail::refuse("equicorrelated_normal: the data have ", names.size(),
                     " column, and a correlation needs 2");
    }
    std::vector<parameter> free{{"rho", domain::interval(lowest(std::ssize(names)), 1)}};
    if (free_variance) {
      free.push_back({"sigma2", domain::positive()});
    }
    if (free_mean) {
      free.push_back({"mu", domain::real()});
    }
    return free;
  }

  /// rho, sigma2 and mu, whether free or not.
  template <number S>
  [[nodiscard]] std::array<S, 3> all_of(std::span<const S> theta) const {
    return {theta[0], free_variance ? theta[1] : S(1.0), free_mean ? theta.back() : S(0.0)};
  }

  /// A normal log density in W and B, or in a conditional's residual.
  template <number S>
  struct quadratic_form {
    S constant;
    S within;
    S between;
    S mu;
  };

  template <number S, plain V>
  [[nodiscard]] std::array<S, 3> pair_locals(std::span<const S> theta,
                                             const std::array<V, 0>& /*covariates*/) const {
    return all_of(theta);
  }

  static constexpr bool shared_constants = true;

  template <number S>
  [[nodiscard]] static quadratic_form<S> pair_constants(const std::array<S, 3>& locals) {
    return form_of(locals, 2);
  }

  template <number V, number S>
  [[nodiscard]] static promoted<V, S> pair(const V& x, const V& y,
                                           const std::array<S, 3>& /*locals*/,
                                           const quadratic_form<S>& form) {
    return form.constant - form.within * (0.5 * square(x - y)) -
           2.0 * form.between * square(0.5 * (x + y) - form.mu);
  }

  template <number S>
  [[nodiscard]] quadratic_form<S> joint_constants(std::span<const S> theta,
                                                  std::span<const Index> variables) const {
    return form_of(all_of(theta), static_cast<double>(variables.size()));
  }

  template <plain V, number S>
  [[nodiscard]] static promoted<V, S> joint(std::span<const V> y, std::span<const S> /*theta*/,
                                            const quadratic_form<S>& form) {
    const centered_row<V> row(y);
    V within = 0.0;
    for (const V& value : y) {
      within += square(row.deviation(value));
    }
    return form.constant - form.within * within -
           static_cast<double>(y.size()) * form.between * square(row.mean - form.mu);
  }

  /// Given the rest, y_j has variance sigma2 (1 - rho) e1/e2 and residual
  /// [e1 (y_j - mean) + (1 - rho)(mean - mu)]/e2, with e1 = 1 + (q - 1) rho and e2 = e1 - rho.
  template <number S>
  [[nodiscard]] quadratic_form<S> conditional_constants(std::span<const S> theta,
                                                        std::span<const Index> variables) const {
    const auto [rho, sigma2, mu] = all_of(theta);
    const auto q = static_cast<double>(variables.size());
    const S e1 = one_plus(q - 1, rho);
    const S e2 = one_plus(q - 2, rho);
    const S unit = 1.0 / sqrt(2.0 * sigma2 * e2);
    const S root = sqrt(e1 / (1.0 - rho));
    return {-0.5 * (log_two_pi + log(sigma2 * (1.0 - rho) * e1 / e2)), unit * root, unit / root,
            mu};
  }

  template <plain V, number S>
  [[nodiscard]] static promoted<V, S> conditional(std::span<const V> y, Index j,
                                                  std::span<const S> /*theta*/,
                                                  const quadratic_form<S>& form) {
    const centered_row<V> row(y);
    return form.constant -
           square(form.within * row.deviation(y[j]) + form.between * (row.mean - form.mu));
  }

  [[nodiscard]] static weighted_rows condense(const Eigen::MatrixXd& y) { return same_moments(y); }

  [[nodiscard]] Eigen::MatrixXd simulate(const Eigen::VectorXd& theta, Index rows, Index variables,
                                         generator& random) const {
    const auto [rho, sigma2, mu] = all_of(std::span(theta.data(), theta.size()));
    const double within = sqrt(sigma2 * (1 - rho));
    const double between = sqrt(sigma2 * one_plus(static_cast<double>(variables - 1), rho));
    Eigen::MatrixXd y(rows, variables);
    for (Index i = 0; i < rows; ++i) {
      for (Index j = 0; j < variables; ++j) {
        y(i, j) = draw_normal(random);
      }
      const double mean = y.row(i).mean();
      for (Index j = 0; j < variables; ++j) {
        y(i, j) = mu + within * (y(i, j) - mean) + between * mean;
      }
    }
    return y;
  }

  void check_scale(const Eigen::MatrixXd& y, const variable_names& names) const {
    if (!free_variance && !free_mean) {
      check_standard_normal(y, names);
      check_common_variance(y);
    } else if (!free_variance) {
      check_unit_variance(y, names);
      check_common_variance(y.array() - detail::observed_mean(y.reshaped(y.size(), 1), 0));
    } else if (!free_mean) {
      check_zero_mean(y, names);
    }
  }

  /// The moment estimates. With sigma2 held at 1 the score is a cubic in rho, which can have three
  /// roots when the data spread too little; both ends are then tried too.
  [[nodiscard]] std::vector<Eigen::VectorXd> starts(const Eigen::MatrixXd& y) const {
    const auto [rho, sigma2, mu] = moments_of(y);
    const double low = lowest(y.cols());
    const auto at = [&, sigma2 = sigma2, mu = mu](double correlation) {
      Eigen::VectorXd theta =
          Eigen::VectorXd::Constant(1 + int{free_variance} + int{free_mean}, mu);
      theta[0] = std::clamp(correlation, low * (1 - 1e-6), 1 - 1e-9);
      if (free_variance) {
        theta[1] = sigma2;
      }
      return theta;
    };
    if (free_variance || sigma2 > 0.75) {
      return {at(rho)};
    }
    return {at(rho), at(0.9 * low), at(0.9)};
  }

  /// Uniform for rho; for the others, wide in the data's own units.
  [[nodiscard]] std::vector<scalar_prior> default_prior(const Eigen::MatrixXd& y) const {
    const auto [rho, sigma2, mu] = moments_of(y);
    std::vector<scalar_prior> factors{priors::uniform(lowest(y.cols()), 1.0)};
    if (free_variance) {
      factors.push_back(priors::log_normal(log(sigma2), 5.0));
    }
    if (free_mean) {
      factors.push_back(priors::normal(mu, 10 * sqrt(sigma2)));
    }
    return factors;
  }

 private:
  [[nodiscard]] static double lowest(Index variables) {
    return -1 / static_cast<double>(variables - 1);
  }

  /// 1 + m rho with one rounding, since it cancels at the lower end of rho's range.
  template <number S>
  [[nodiscard]] static S one_plus(double m, const S& rho) {
    return with_value(1.0 + m * rho, std::fma(m, primal(rho), 1.0));
  }

  template <number S>
  [[nodiscard]] static quadratic_form<S> form_of(const std::array<S, 3>& locals, double q) {
    const auto& [rho, sigma2, mu] = locals;
    const S within = sigma2 * (1.0 - rho);
    const S between = sigma2 * one_plus(q - 1, rho);
    return {-0.5 * (q * log_two_pi + (q - 1) * log(within) + log(between)), 0.5 / within,
            0.5 / between, mu};
  }

  /// A row's mean, by a compensated sum, and what rounding has left of it in the deviations.
  template <plain V>
  struct centered_row {
    explicit centered_row(std::span<const V> y) {
      V sum = 0.0;
      V lost = 0.0;
      for (const V& value : y) {
        const V next = sum + value;
        const V taken = next - sum;
        lost += (sum - (next - taken)) + (value - taken);
        sum = next;
      }
      const double share = 1 / static_cast<double>(y.size());
      mean = (sum + lost) * share;
      for (const V& value : y) {
        left += (value - mean) * share;
      }
    }
    [[nodiscard]] V deviation(const V& value) const { return (value - mean) - left; }

    V mean = 0.0;
    V left = 0.0;
  };

  [[nodiscard]] std::array<double, 3> moments_of(const Eigen::MatrixXd& y) const {
    const auto observed = !y.array().isNaN();
    const double cells = std::max(static_cast<double>(observed.count()), 1.0);
    const double mu = free_mean ? observed.select(y.array(), 0.0).sum() / cells : 0;
    double squares = 0;
    double products = 0;
    double pairs = 0;
    for (Index i = 0; i < y.rows(); ++i) {
      double sum = 0;
      double count = 0;
      for (Index j = 0; j < y.cols(); ++j) {
        if (observed(i, j)) {
          products += sum * (y(i, j) - mu);
          pairs += count;
          squares += square(y(i, j) - mu);
          sum += y(i, j) - mu;
          count += 1;
        }
      }
    }
    const double sigma2 = squares > 0 ? squares / cells : 1;
    return {pairs > 0 ? products / pairs / sigma2 : 0, sigma2, mu};
  }
};

}  // namespace complik
