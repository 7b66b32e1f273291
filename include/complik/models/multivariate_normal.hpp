#pragma once

#include <Eigen/Core>
#include <array>
#include <cmath>
#include <complik/core/model.hpp>
#include <complik/core/priors.hpp>
#include <complik/models/normal_law.hpp>
#include <complik/models/same_moments.hpp>
#include <concepts>
#include <span>
#include <utility>
#include <vector>

namespace complik {

/// The unrestricted normal. theta lists, for one column after another, its mean, its standard
/// deviation and its correlations with the columns before it:
///
///   mu_1, sigma_1,   mu_2, sigma_2, rho_1_2,   mu_3, sigma_3, rho_1_3, rho_2_3,   ...
///
/// Correlations that do not form a positive definite matrix lie outside the domain.
class multivariate_normal : public normal_densities {
 public:
  multivariate_normal() = default;

  /// The model without the mus.
  [[nodiscard]] static multivariate_normal zero_mean() {
    multivariate_normal model;
    model.own_ = 1;
    return model;
  }

  [[nodiscard]] std::vector<parameter> parameters(const variable_names& names) const {
    std::vector<parameter> all;
    for (Index j = 0; j < std::ssize(names); ++j) {
      if (has_mean()) {
        all.push_back({"mu_" + names[j]});
      }
      all.push_back({"sigma_" + names[j], domain::positive()});
      for (Index k = 0; k < j; ++k) {
        all.push_back({"rho_" + names[k] + "_" + names[j], domain::interval(-1, 1)});
      }
    }
    return all;
  }

  /// The mean vector and the covariance matrix that theta stands for.
  [[nodiscard]] Eigen::VectorXd mean(const Eigen::VectorXd& theta) const {
    Eigen::VectorXd means = Eigen::VectorXd::Zero(variables_of(theta));
    for (Index j = 0; has_mean() && j < means.size(); ++j) {
      means[j] = theta[mu(j)];
    }
    return means;
  }
  [[nodiscard]] Eigen::MatrixXd covariance(const Eigen::VectorXd& theta) const {
    const Index p = variables_of(theta);
    Eigen::MatrixXd matrix(p, p);
    for (Index j = 0; j < p; ++j) {
      for (Index k = 0; k <= j; ++k) {
        matrix(j, k) = matrix(k, j) = covariance_at(theta.data(), j, k);
      }
    }
    return matrix;
  }

  [[nodiscard]] bool admits(const Eigen::VectorXd& theta) const {
    const Index p = variables_of(theta);
    return p <= 2 || normal_law<double, double>(std::vector<double>(p), [&](Index a, Index b) {
                       return a == b ? 1 : theta[rho(a, b)];
                     }).proper();
  }

  /// Without means their places hold the sigmas again, and are not read.
  [[nodiscard]] std::array<Index, 5> pair_parameters(Index i, Index j) const {
    return {mu(i), mu(j), sigma(i), sigma(j), rho(j, i)};
  }

  template <number S>
  struct pair_form {
    S constant;
    std::array<S, 2> mean;
    std::array<S, 2> unit;  ///< 1/sigma
    S along;                ///< the weights of (z1 + z2)^2 and of (z1 - z2)^2
    S across;
  };

  template <number S>
  [[nodiscard]] pair_form<S> pair_constants(const std::array<S, 5>& locals) const {
    const auto& [mu1, mu2, sigma1, sigma2, r] = locals;
    const double present = has_mean() ? 1 : 0;
    return {-log_two_pi - log(sigma1 * sigma2 * sqrt((1.0 - r) * (1.0 + r))),
            {present * mu1, present * mu2},
            {1.0 / sigma1, 1.0 / sigma2},
            0.25 / (1.0 + r),
            0.25 / (1.0 - r)};
  }

  /// In the sum and the difference of the standardized values, which keeps its digits at rho = +-1.
  template <plain V, number S>
  [[nodiscard]] static promoted<V, S> pair(const V& x, const V& y,
                                           const std::array<S, 5>& /*locals*/,
                                           const pair_form<S>& form) {
    const auto first = (x - form.mean[0]) * form.unit[0];
    const auto second = (y - form.mean[1]) * form.unit[1];
    return form.constant - form.along * square(first + second) -
           form.across * square(first - second);
  }

  [[nodiscard]] std::vector<Index> row_parameters(std::span<const Index> variables) const {
    std::vector<Index> entries;
    for (std::size_t a = 0; a < variables.size(); ++a) {
      if (has_mean()) {
        entries.push_back(mu(variables[a]));
      }
      entries.push_back(sigma(variables[a]));
      for (std::size_t b = 0; b < a; ++b) {
        entries.push_back(rho(variables[a], variables[b]));
      }
    }
    return entries;
  }

  template <number S>
  [[nodiscard]] normal_law<S, S> joint_constants(std::span<const S> theta,
                                                 std::span<const Index> variables) const {
    std::vector<S> means;
    means.reserve(variables.size());
    for (const Index j : variables) {
      means.push_back(has_mean() ? theta[mu(j)] : S(0.0));
    }
    return {std::move(means), [&](Index a, Index b) {
              return covariance_at(theta.data(), variables[a], variables[b]);
            }};
  }

  template <number S>
  [[nodiscard]] normal_law<S, S> conditional_constants(std::span<const S> theta,
                                                       std::span<const Index> variables) const {
    return joint_constants(theta, variables).for_conditionals();
  }

  /// With precision P and z = P (y - mean), the gradient is z in the mean and (z z' - P)/2 in the
  /// covariance.
  template <number S>
  [[nodiscard]] auto joint_gradient(std::span<const S> theta,
                                    std::span<const Index> variables) const {
    return [*this, theta, variables, law = conditional_constants(theta, variables),
            z = std::vector<S>()](std::span<const double> y, Index /*j*/, double weight,
                                  std::span<S> sum) mutable {
      law.find_scores(y, z);
      add_gradient(
          theta, variables, sum, [&](Index a) { return weight * z[a]; },
          [&](Index a, Index b) {
            return weight * (z[a] * z[b] - law.scaled_precision(a, a) * law.scaled_precision(a, b));
          });
    };
  }

  /// With u = P_j/sqrt(P_jj) and the standardized residual e = u'(y - mean), it is e u in the mean
  /// and (u v' + v u')/2 in the covariance, where v = e z - (1 + e^2) u/2.
  template <number S>
  [[nodiscard]] auto conditional_gradient(std::span<const S> theta,
                                          std::span<const Index> variables) const {
    return [*this, theta, variables, law = conditional_constants(theta, variables),
            v = std::vector<S>()](std::span<const double> y, Index j, double weight,
                                  std::span<S> sum) mutable {
      law.find_scores(y, v);
      const S* u = &law.scaled_precision(j, 0);
      const S e = v[j] / u[j];
      for (std::size_t k = 0; k < v.size(); ++k) {
        v[k] = weight * (e * v[k] - 0.5 * (1.0 + square(e)) * u[k]);
      }
      add_gradient(
          theta, variables, sum, [&](Index a) { return weight * e * u[a]; },
          [&](Index a, Index b) { return u[a] * v[b] + v[a] * u[b]; });
    };
  }

  [[nodiscard]] static weighted_rows condense(const Eigen::MatrixXd& y) { return same_moments(y); }

  [[nodiscard]] Eigen::MatrixXd simulate(const Eigen::VectorXd& theta, Index rows,
                                         Index /*variables*/, generator& random) const {
    const Eigen::VectorXd means = mean(theta);
    return normal_law<double, double>(
               {means.begin(), means.end()},
               [&](Index a, Index b) { return covariance_at(theta.data(), a, b); })
        .draw(rows, random);
  }

  /// The sample moments, with missing cells at the mean, which keeps the matrix positive definite.
  [[nodiscard]] std::vector<Eigen::VectorXd> starts(const Eigen::MatrixXd& y) const {
    Eigen::VectorXd theta(mu(y.cols()));
    Eigen::MatrixXd units(y.rows(), y.cols());
    for (Index j = 0; j < y.cols(); ++j) {
      const double center = theta[mu(j)] = has_mean() ? detail::observed_mean(y, j) : 0;
      const auto [variance, count] = mean_of(y, j, [&](double x) { return square(x - center); });
      theta[sigma(j)] = variance > 0 ? sqrt(variance) : 1;
      for (Index i = 0; i < y.rows(); ++i) {
        units(i, j) = std::isnan(y(i, j)) ? 0 : (y(i, j) - center) / theta[sigma(j)] / sqrt(count);
      }
      for (Index k = 0; k < j; ++k) {
        theta[rho(j, k)] = (1 - 1e-9) * units.col(j).dot(units.col(k));
      }
    }
    return {theta};
  }

  /// The correlations' estimates move together, so their priors' slopes in Fisher's z add up: each
  /// is one share of a uniform prior's. The other priors are wide in the data's own units.
  [[nodiscard]] std::vector<scalar_prior> default_prior(const Eigen::MatrixXd& y) const {
    const Eigen::VectorXd moments = starts(y)[0];
    const Index pairs = std::max<Index>(y.cols() * (y.cols() - 1) / 2, 1);
    std::vector factors(moments.size(), priors::symmetric_beta(1 / static_cast<double>(pairs)));
    for (Index j = 0; j < y.cols(); ++j) {
      factors[mu(j)] = priors::normal(moments[mu(j)], 10 * moments[sigma(j)]);
      factors[sigma(j)] = priors::log_normal(log(moments[sigma(j)]), 2.5);
    }
    return factors;
  }

 private:
  [[nodiscard]] bool has_mean() const { return own_ == 2; }

  // Places in theta. Without means, mu(j) is sigma(j).
  [[nodiscard]] Index mu(Index j) const { return own_ * j + j * (j - 1) / 2; }
  [[nodiscard]] Index sigma(Index j) const { return mu(j) + own_ - 1; }
  [[nodiscard]] Index rho(Index j, Index earlier) const { return mu(j) + own_ + earlier; }

  [[nodiscard]] Index variables_of(const Eigen::VectorXd& theta) const {
    Index p = 0;
    while (mu(p) < theta.size()) {
      ++p;
    }
    if (mu(p) != theta.size()) {
      detail::refuse("multivariate_normal: theta has ", theta.size(), " entries, but ", p - 1,
                     " variables take ", mu(p - 1), " and ", p, " take ", mu(p));
    }
    return p;
  }

  /// The chain rule to theta, from a gradient in the mean and twice one in the covariance.
  template <number S, std::invocable<Index> InMean, std::invocable<Index, Index> InCovariance>
  void add_gradient(std::span<const S> theta, std::span<const Index> variables, std::span<S> sum,
                    const InMean& in_mean, const InCovariance& in_covariance) const {
    for (Index a = 0; a < std::ssize(variables); ++a) {
      const Index j = variables[a];
      const S own = theta[sigma(j)];
      S in_own = in_covariance(a, a) * own;
      for (Index b = 0; b < a; ++b) {
        const Index k = variables[b];
        const S slope = in_covariance(a, b);
        const S through_own = slope * theta[sigma(k)];
        in_own += through_own * theta[rho(j, k)];
        sum[sigma(k)] += slope * own * theta[rho(j, k)];
        sum[rho(j, k)] += through_own * own;
      }
      sum[sigma(j)] += in_own;
      if (has_mean()) {
        sum[mu(j)] += in_mean(a);
      }
    }
  }

  /// Needs j >= k.
  template <number S>
  [[nodiscard]] S covariance_at(const S* theta, Index j, Index k) const {
    const S scale = theta[sigma(j)] * theta[sigma(k)];
    return j == k ? scale : scale * theta[rho(j, k)];
  }

  Index own_ = 2;  ///< the parameters of a variable's margin
};

}  // namespace complik
