#pragma once

#include <Eigen/Core>
#include <cmath>
#include <complik/bayes/mode.hpp>
#include <complik/bayes/posterior.hpp>
#include <complik/core/errors.hpp>
#include <complik/inference/calibrate.hpp>
#include <complik/inference/maximize.hpp>
#include <complik/likelihood/finite_differences.hpp>
#include <complik/math/linear_algebra.hpp>
#include <functional>
#include <numbers>
#include <optional>
#include <ostream>
#include <string>
#include <utility>
#include <vector>

// Equations (2.5) and (2.6) of Pauli, Racugno and Ventura (2011), on the natural scale. In both,
// j is minus the Hessian of the calibrated log likelihood cl at the estimate.

namespace complik {

namespace detail {

/// j, or an error if the estimate is on the boundary.
[[nodiscard]] inline Eigen::MatrixXd observed_information(const char* caller,
                                                          const calibrated_likelihood& calibrated) {
  const fit_result& fit = calibrated.fit();
  if (!fit.boundary.empty()) {
    refuse(caller, ": the estimate of ", names_at(fit.parameters, fit.boundary),
           " is on the boundary, where there is no such expansion; sample the posterior");
  }
  return -calibrated.evaluate(calibrated.estimate(), {.order = 2}).hessian;
}

/// log of (2 pi)^(-d/2) |precision|^(1/2).
[[nodiscard]] inline double log_normal_peak(const char* caller, const Eigen::MatrixXd& precision) {
  const std::optional<Eigen::MatrixXd> factor = linear_algebra::cholesky(precision);
  if (!factor) {
    refuse(caller, ": the observed information is not positive definite");
  }
  return (linear_algebra::log_determinant(*factor) -
          static_cast<double>(precision.rows()) * std::log(2 * std::numbers::pi)) /
         2;
}

/// A log prior in the guise of a likelihood of one row, so that `maximize` can find its mode.
template <deferred = void>
struct prior_surface {
  std::vector<parameter> free;
  std::function<double(const Eigen::VectorXd&)> log_density;

  [[nodiscard]] const std::vector<parameter>& parameters() const { return free; }
  [[nodiscard]] static Index rows() { return 1; }
  [[nodiscard]] evaluation evaluate(const Eigen::VectorXd& theta, const request& wanted) const {
    const auto row_values = [&](const Eigen::VectorXd& at) -> Eigen::VectorXd {
      return Eigen::VectorXd::Constant(1, log_density(at));
    };
    if (wanted.order > 0) {
      return finite_differences(row_values, free, theta).evaluate(wanted);
    }
    evaluation result;
    result.row_values = row_values(theta);
    result.value = result.row_values[0];
    return result;
  }
};

}  // namespace detail

/// The Laplace approximation (2.5), which normalizes the posterior without sampling, with a
/// relative error of order 1/n:
///
///     (2 pi)^(-d/2) |j|^(1/2) exp{cl(theta) - cl(estimate)} prior(theta) / prior(estimate).
class laplace {
 public:
  explicit laplace(const calibrated_likelihood& calibrated, const prior& given = {})
      : density_(calibrated, given),
        log_normalizer_(density_(calibrated.estimate()) -
                        detail::log_normal_peak(
                            "laplace", detail::observed_information("laplace", calibrated))) {
    if (!std::isfinite(log_normalizer_)) {
      detail::refuse("laplace: the prior has no positive density at the estimate, ",
                     detail::describe_point(density_.parameters(), calibrated.estimate()),
                     "; sample the posterior");
    }
  }

  [[nodiscard]] double log_density(const Eigen::VectorXd& theta) const {
    return density_(theta) - log_normalizer_;
  }

  /// The logarithm of the integral of the prior times the calibrated likelihood.
  [[nodiscard]] double log_normalizer() const { return log_normalizer_; }

 private:
  posterior density_;
  double log_normalizer_;
};

/// The normal approximation (2.6). With theta0 the prior's mode and J0 minus the Hessian of its
/// logarithm there, the precision is J0 + j and the mean (J0 + j)^-1 (J0 theta0 + j estimate).
struct normal_posterior {
  std::vector<parameter> parameters;
  Eigen::VectorXd mean;
  Eigen::MatrixXd precision;
  Eigen::MatrixXd covariance;
  /// Names the parameters whose prior is flat or has no interior mode, and so has J0 = 0.
  std::vector<std::string> warnings;
  double log_peak = 0;  ///< the log density at the mean

  [[nodiscard]] double log_density(Eigen::VectorXd theta) const {
    check_size("log_density", parameters, theta);
    for (Index k = 0; k < theta.size(); ++k) {
      theta[k] = detail::difference(parameters[k], theta[k], mean[k]);
    }
    return log_peak - theta.dot(linear_algebra::times(precision, theta)) / 2;
  }
};

template <deferred = void>
[[nodiscard]] normal_posterior normal_approximation(const calibrated_likelihood& calibrated,
                                                    const prior& given = {}) {
  const posterior density(calibrated, given);
  const Eigen::VectorXd estimate = calibrated.estimate();
  const Index d = estimate.size();
  normal_posterior result;
  result.parameters = calibrated.parameters();
  result.precision = detail::observed_information("normal_approximation", calibrated);

  // A product of priors is expanded a factor at a time, any other prior as a whole.
  const target goal{density.parameters(), density};
  const Eigen::VectorXd start =
      natural(goal.parameters, detail::posterior_start(density, goal, estimate));
  const bool is_product = density.prior().factor(0) != nullptr;
  const Index size = is_product ? 1 : d;
  Eigen::VectorXd pull = Eigen::VectorXd::Zero(d);  // J0 (theta0 - estimate)
  std::vector<Index> left_out;
  for (Index first = 0; first < d; first += size) {
    const any_likelihood block = detail::prior_surface<>{
        {goal.parameters.begin() + first, goal.parameters.begin() + first + size},
        [&](const Eigen::VectorXd& x) {
          return is_product ? density.log_prior(first, x[0]) : density.log_prior(x);
        }};
    const fit_result peak = maximize(
        block, {.start = Eigen::VectorXd(start.segment(first, size)), .check_scale = false});
    const bool has_mode = peak.converged() && peak.boundary.empty();
    const Eigen::MatrixXd hessian = has_mode ? block.hessian(peak.estimate) : Eigen::MatrixXd();
    for (Index j = first; j < first + size && !has_mode; ++j) {
      left_out.push_back(j);
    }
    for (Index j = 0; j < hessian.cols(); ++j) {
      const double gap =
          detail::difference(result.parameters[first + j], peak.estimate[j], estimate[first + j]);
      for (Index i = 0; i < size; ++i) {
        result.precision(first + i, first + j) -= hessian(i, j);
        pull[first + i] -= hessian(i, j) * gap;
      }
    }
  }
  if (!left_out.empty()) {
    result.warnings.push_back("the prior of " + detail::names_at(result.parameters, left_out) +
                              " has no single interior mode, and is taken as flat");
  }
  result.log_peak = detail::log_normal_peak("normal_approximation", result.precision);
  result.covariance = linear_algebra::inverse(result.precision).value();
  result.mean = estimate + linear_algebra::times(result.covariance, pull);
  return result;
}

inline std::ostream& operator<<(std::ostream& out, const normal_posterior& normal) {
  Eigen::VectorXd sd(normal.mean.size());
  for (Index k = 0; k < sd.size(); ++k) {
    sd[k] = std::sqrt(normal.covariance(k, k));
  }
  detail::print_estimates(out, normal.parameters, {normal.mean, sd});
  detail::print_warnings(out, normal.warnings);
  return out;
}

}  // namespace complik
