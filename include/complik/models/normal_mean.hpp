#pragma once

#include <Eigen/Core>
#include <cmath>
#include <complik/core/model.hpp>
#include <complik/core/priors.hpp>
#include <complik/models/normal_law.hpp>
#include <complik/models/same_moments.hpp>
#include <span>
#include <utility>
#include <vector>

namespace complik {

/// The multivariate normal with a known covariance matrix. theta is the mean, a `mu_` a column.
class normal_mean : public normal_densities {
 public:
  /// Throws unless the matrix is symmetric and positive definite.
  explicit normal_mean(Eigen::MatrixXd covariance) : covariance_(std::move(covariance)) {
    const Index p = covariance_.rows();
    if (p == 0 || covariance_.cols() != p) {
      detail::refuse("normal_mean: the covariance is ", p, " x ", covariance_.cols(),
                     " but must be square");
    }
    for (Index a = 0; a < p; ++a) {
      for (Index b = 0; b < a; ++b) {
        const double size = std::sqrt(std::abs(covariance_(a, a) * covariance_(b, b)));
        if (!(std::abs(covariance_(a, b) - covariance_(b, a)) <= 1e-10 * size)) {
          detail::refuse("normal_mean: the covariance is not symmetric: entry (", a, ", ", b,
                         ") is ", covariance_(a, b), " and its mirror ", covariance_(b, a));
        }
      }
    }
    if (!whole_law(Eigen::VectorXd::Zero(p)).proper()) {
      detail::refuse("normal_mean: the covariance is not positive definite");
    }
  }

  [[nodiscard]] const Eigen::MatrixXd& covariance() const { return covariance_; }

  [[nodiscard]] std::vector<parameter> parameters(const variable_names& names) const {
    if (std::ssize(names) != covariance_.rows()) {
      detail::refuse("normal_mean: the data have ", names.size(), " columns but the covariance ",
                     covariance_.rows());
    }
    std::vector<parameter> means;
    for (const std::string& name : names) {
      means.push_back({"mu_" + name});
    }
    return means;
  }

  [[nodiscard]] static std::vector<Index> row_parameters(std::span<const Index> variables) {
    return {variables.begin(), variables.end()};
  }

  template <number S>
  [[nodiscard]] normal_law<S, double> joint_constants(std::span<const S> theta,
                                                      std::span<const Index> variables) const {
    std::vector<S> mean;
    for (const Index j : variables) {
      mean.push_back(theta[j]);
    }
    return {std::move(mean),
            [&](Index a, Index b) { return covariance_(variables[a], variables[b]); }};
  }

  template <number S>
  [[nodiscard]] normal_law<S, double> conditional_constants(
      std::span<const S> theta, std::span<const Index> variables) const {
    return joint_constants(theta, variables).for_conditionals();
  }

  [[nodiscard]] static weighted_rows condense(const Eigen::MatrixXd& y) { return same_moments(y); }

  [[nodiscard]] Eigen::MatrixXd simulate(const Eigen::VectorXd& theta, Index rows,
                                         Index /*variables*/, generator& random) const {
    return whole_law(theta).draw(rows, random);
  }

  [[nodiscard]] static std::vector<Eigen::VectorXd> starts(const Eigen::MatrixXd& y) {
    Eigen::VectorXd means(y.cols());
    for (Index j = 0; j < y.cols(); ++j) {
      means[j] = detail::observed_mean(y, j);
    }
    return {means};
  }

  /// Ten of a variable's standard deviations about its mean in the data.
  [[nodiscard]] std::vector<scalar_prior> default_prior(const Eigen::MatrixXd& y) const {
    std::vector<scalar_prior> factors;
    for (Index j = 0; j < y.cols(); ++j) {
      factors.push_back(priors::normal(detail::observed_mean(y, j), 10 * sqrt(covariance_(j, j))));
    }
    return factors;
  }

 private:
  [[nodiscard]] normal_law<double, double> whole_law(const Eigen::VectorXd& mean) const {
    return {{mean.begin(), mean.end()}, [&](Index a, Index b) { return covariance_(a, b); }};
  }

  Eigen::MatrixXd covariance_;
};

}  // namespace complik
