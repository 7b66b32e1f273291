#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <complik/core/any_likelihood.hpp>
#include <complik/core/errors.hpp>
#include <complik/core/priors.hpp>
#include <numbers>
#include <string_view>
#include <utility>
#include <vector>

namespace complik {

namespace detail {

/// The values that both a parameter and its prior admit. An angle stays one unless the prior
/// covers less than a turn.
[[nodiscard]] inline domain common_support(std::string_view caller, const parameter& entry,
                                           const scalar_prior& factor) {
  const domain& values = entry.domain;
  if (factor.support.is_angle() && !values.is_angle() &&
      !(values.upper() - values.lower() < infinity)) {
    refuse(caller, ": the prior ", factor.description, " is for an angle, but ", entry.name,
           " lies in ", values, "; give one prior for each parameter");
  }
  const double lower = std::max(values.lower(), factor.support.lower());
  const double upper = std::min(values.upper(), factor.support.upper());
  if (!(lower < upper)) {
    refuse(caller, ": the prior ", factor.description, " has no mass in the domain of ", entry.name,
           ", which is ", values);
  }
  if (values.is_angle() && upper - lower >= 2 * std::numbers::pi) {
    return values;
  }
  domain common = domain::interval(lower, upper);
  if (values.contains(lower) && factor.support.contains(lower)) {
    common = common.with_lower_end();
  }
  return values.contains(upper) && factor.support.contains(upper) ? common.with_upper_end()
                                                                  : common;
}

/// The given prior or else the model's, checked against the parameters.
[[nodiscard]] inline prior chosen_prior(std::string_view caller, const any_likelihood& likelihood,
                                        const prior& given) {
  prior chosen = given.empty() ? prior(likelihood.default_prior()) : given;
  if (chosen.empty()) {
    refuse(caller, ": the model has no default prior for ", list_names(likelihood.parameters()),
           "; give a proper one, such as .prior = complik::priors::uniform(lower, upper)");
  }
  chosen.check_size(caller, likelihood.parameters());
  return chosen;
}

}  // namespace detail

/// Prior times likelihood, up to a constant. It owns both and is safe to call from several threads.
/// The likelihood is taken as it is: give it the result of `calibrate`.
class posterior {
 public:
  /// With no prior given, the model's own. Throws if there is none, or if a prior has no mass in
  /// its parameter's domain.
  explicit posterior(any_likelihood likelihood, const complik::prior& given = {})
      : likelihood_(std::move(likelihood)),
        prior_(detail::chosen_prior("posterior", likelihood_, given)),
        parameters_(likelihood_.parameters()) {
    for (Index k = 0; k < std::ssize(parameters_) && prior_.factor(k) != nullptr; ++k) {
      parameters_[k].domain =
          detail::common_support("posterior", parameters_[k], *prior_.factor(k));
    }
  }

  [[nodiscard]] const any_likelihood& likelihood() const { return likelihood_; }
  [[nodiscard]] const complik::prior& prior() const { return prior_; }

  /// The likelihood's parameters, each domain narrowed to the support of its prior.
  [[nodiscard]] const std::vector<parameter>& parameters() const { return parameters_; }

  /// The log density on the natural scale; minus infinity outside the support. Throws, naming the
  /// row, if the likelihood is NaN.
  [[nodiscard]] double operator()(const Eigen::VectorXd& theta) const {
    const double belief = log_prior(theta);
    return belief == -infinity ? belief : belief + detail::checked_value(likelihood_, theta);
  }

  [[nodiscard]] double log_prior(const Eigen::VectorXd& theta) const {
    check_size("posterior", parameters_, theta);
    if (prior_.factor(0) == nullptr) {
      return in_domain(parameters_, theta) ? joint_prior(theta) : -infinity;
    }
    double total = 0;
    for (Index k = 0; k < theta.size(); ++k) {
      total += log_prior(k, theta[k]);
    }
    return total;
  }

  /// One factor of a prior that is a product.
  [[nodiscard]] double log_prior(Index k, double value) const {
    const scalar_prior& factor = *prior_.factor(k);
    if (likelihood_is_angular(k)) {
      value = turn_in(factor.support, value);
    }
    return parameters_[k].domain.contains(value) ? factor(value) : -infinity;
  }

 private:
  [[nodiscard]] bool likelihood_is_angular(Index k) const {
    return likelihood_.parameters()[k].domain.is_angle();
  }

  /// The equal angle in (-pi, pi], or in the first turn of a support that has a lower end.
  [[nodiscard]] static double turn_in(const domain& support, double angle) {
    const double center = std::isfinite(support.lower()) ? support.lower() + std::numbers::pi : 0;
    return std::abs(angle - center) < std::numbers::pi ? angle
                                                       : center + wrap_angle(angle - center);
  }

  [[nodiscard]] double joint_prior(const Eigen::VectorXd& theta) const {
    for (Index k = 0; k < theta.size(); ++k) {
      if (likelihood_is_angular(k) && std::abs(theta[k]) > std::numbers::pi) {
        Eigen::VectorXd wrapped = theta;
        wrapped[k] = wrap_angle(theta[k]);
        return joint_prior(wrapped);
      }
    }
    return prior_(theta);
  }

  any_likelihood likelihood_;
  complik::prior prior_;
  std::vector<parameter> parameters_;
};

}  // namespace complik
