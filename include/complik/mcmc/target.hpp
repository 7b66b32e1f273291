#pragma once

#include <Eigen/Core>
#include <complik/core/errors.hpp>
#include <complik/core/parameter.hpp>
#include <functional>
#include <string>
#include <vector>

namespace complik {

/// The normal approximation at one mode, on the unconstrained scale.
struct target_mode {
  Eigen::VectorXd center;
  Eigen::MatrixXd covariance;
  double share = 1;  ///< of the mass
};

/// All that the sampler and its proposals know of a distribution.
struct target {
  std::vector<parameter> parameters;
  /// On the natural scale. It is called inside the domain only, from several threads at once.
  std::function<double(const Eigen::VectorXd&)> log_density;
  /// A first guess at the location and spread on the unconstrained scale.
  Eigen::VectorXd center = {};
  Eigen::MatrixXd covariance = {};
  /// Optional: the gradient in phi of `unconstrained_log_density`; empty where there is none.
  std::function<Eigen::VectorXd(const Eigen::VectorXd&)> gradient = {};
  /// Optional: all the modes, if there are several. Chains start at each in turn.
  std::vector<target_mode> modes = {};

  /// Writes theta(phi), with angles in (-pi, pi], and returns the log Jacobian, or minus infinity
  /// if theta has rounded to an end of the domain.
  [[nodiscard]] double constrain(const Eigen::VectorXd& phi, Eigen::VectorXd& theta) const {
    double log_jacobian = 0;
    for (Index k = 0; k < phi.size(); ++k) {
      const domain& values = parameters[k].domain;
      const constrained_value entry = values.constrain(phi[k]);
      if (!(entry.value > values.lower() && entry.value < values.upper())) {
        return -infinity;
      }
      theta[k] = values.is_angle() ? wrap_angle(entry.value) : entry.value;
      log_jacobian += entry.log_jacobian;
    }
    return log_jacobian;
  }

  /// The log density of phi. Writes theta(phi), which must have the right size. Throws if the
  /// density is NaN or plus infinity.
  [[nodiscard]] double unconstrained_log_density(const Eigen::VectorXd& phi,
                                                 Eigen::VectorXd& theta) const {
    const double log_jacobian = constrain(phi, theta);
    if (log_jacobian == -infinity) {
      return -infinity;
    }
    const double value = log_density(theta);
    if (!(value < infinity)) {
      detail::refuse("metropolis: the log density is ", value > 0 ? "infinite" : "NaN", " at ",
                     describe(theta),
                     "; declare the parameters' domains, or return minus infinity outside them");
    }
    return value + log_jacobian;
  }

  /// a - b, the short way round for an angle.
  [[nodiscard]] Eigen::VectorXd offset(Eigen::VectorXd a, const Eigen::VectorXd& b) const {
    for (Index k = 0; k < a.size(); ++k) {
      a[k] = parameters[k].domain.is_angle() ? wrap_angle(a[k] - b[k]) : a[k] - b[k];
    }
    return a;
  }

  /// "alpha = 0.5, beta = 2".
  [[nodiscard]] std::string describe(const Eigen::VectorXd& theta) const {
    return detail::describe_point(parameters, theta);
  }
};

}  // namespace complik
