#pragma once

#include <Eigen/Core>
#include <cmath>
#include <complik/core/domain.hpp>
#include <complik/core/errors.hpp>
#include <complik/core/parameter.hpp>
#include <complik/math/bessel.hpp>
#include <complik/math/gamma.hpp>
#include <concepts>
#include <functional>
#include <initializer_list>
#include <numbers>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace complik {

/// The prior of one parameter, on its natural scale. Where its support is wider than the
/// parameter's domain it is truncated to the domain.
struct scalar_prior {
  std::string description;                    ///< as a result prints it: "uniform(0, 10)"
  std::function<double(double)> log_density;  ///< normalized; called inside the support only
  domain support = domain::real();

  /// The log density anywhere: minus infinity outside the support.
  [[nodiscard]] double operator()(double x) const {
    return support.contains(x) ? log_density(x) : -infinity;
  }
};

/// A callable that takes a vector and returns the logarithm of a density, up to a constant.
template <class F>
concept log_density_type = std::is_invocable_r_v<double, const F&, const Eigen::VectorXd&>;

/// The joint prior of theta: one scalar prior for every parameter, one each, or any log density.
class prior {
 public:
  /// No prior. `posterior` and `infer` then take the model's own.
  prior() = default;

  prior(scalar_prior for_all) : factors_{std::move(for_all)}, shared_(true) {}
  prior(std::vector<scalar_prior> one_each) : factors_(std::move(one_each)) {}
  prior(std::initializer_list<scalar_prior> one_each)
      : factors_(one_each), shared_(one_each.size() == 1) {}

  /// It must be safe to call from several threads. Angles reach it in (-pi, pi].
  template <class LogDensity>
    requires(!std::same_as<LogDensity, prior> && log_density_type<LogDensity>)
  prior(LogDensity log_density, std::string description = "the user's log density")
      : joint_(std::move(log_density)), description_(std::move(description)) {}

  [[nodiscard]] bool empty() const { return factors_.empty() && !joint_; }

  /// The factor of parameter k, or null if the prior is not a product.
  [[nodiscard]] const scalar_prior* factor(Index k) const {
    return factors_.empty() ? nullptr : &factors_[shared_ ? 0 : k];
  }

  /// Throws unless there is a factor for each parameter.
  void check_size(std::string_view caller, std::span<const parameter> parameters) const {
    if (!factors_.empty() && !shared_ && factors_.size() != parameters.size()) {
      detail::refuse(caller, ": there are ", factors_.size(), " priors for ", parameters.size(),
                     " parameters (", list_names(parameters), "); give one for all, or one each");
    }
  }

  /// The log density at theta.
  [[nodiscard]] double operator()(const Eigen::VectorXd& theta) const {
    if (joint_) {
      return joint_(theta);
    }
    if (!shared_ && theta.size() != std::ssize(factors_)) {
      detail::refuse("prior: theta has ", theta.size(), " entries but there are ", factors_.size(),
                     " priors");
    }
    double total = 0;
    for (Index k = 0; k < theta.size(); ++k) {
      total += (*factor(k))(theta[k]);
    }
    return total;
  }

  /// Lines such as "alpha, beta ~ uniform(0, 10)". Neighbors with the same prior share a line.
  [[nodiscard]] std::vector<std::string> describe(std::span<const parameter> parameters) const {
    check_size("prior", parameters);
    std::vector<std::string> lines;
    const auto description_of = [&](Index k) -> const std::string& {
      return factors_.empty() ? description_ : factor(k)->description;
    };
    for (Index first = 0, last = 1; first < std::ssize(parameters); first = last++) {
      while (last < std::ssize(parameters) && description_of(last) == description_of(first)) {
        ++last;
      }
      const std::string names = last - first > 6
                                    ? parameters[first].name + ", ..., " + parameters[last - 1].name
                                    : list_names(parameters.subspan(first, last - first));
      lines.push_back(names + " ~ " + description_of(first));
    }
    return lines;
  }

 private:
  std::vector<scalar_prior> factors_;
  bool shared_ = false;
  std::function<double(const Eigen::VectorXd&)> joint_;
  std::string description_ = "no prior";
};

namespace detail {

inline void check_finite(const char* family, const char* role, double value) {
  if (!std::isfinite(value)) {
    refuse("priors::", family, ": the ", role, " must be finite, but is ", value);
  }
}

inline void check_positive(const char* family, const char* role, double value) {
  if (!(value > 0 && value < infinity)) {
    refuse("priors::", family, ": the ", role, " must be positive and finite, but is ", value);
  }
}

}  // namespace detail

namespace priors {

[[nodiscard]] inline scalar_prior uniform(double lower, double upper) {
  detail::check_finite("uniform", "lower end", lower);
  detail::check_finite("uniform", "upper end", upper);
  if (!(lower < upper)) {
    detail::refuse("priors::uniform: the lower end ", lower, " must be below the upper end ",
                   upper);
  }
  return {detail::text("uniform(", lower, ", ", upper, ")"),
          [level = -std::log(upper - lower)](double /*x*/) { return level; },
          domain::interval(lower, upper).with_lower_end().with_upper_end()};
}

[[nodiscard]] inline scalar_prior normal(double mean, double sd) {
  detail::check_finite("normal", "mean", mean);
  detail::check_positive("normal", "standard deviation", sd);
  const double constant = -std::log(sd) - std::log(2 * std::numbers::pi) / 2;
  return {detail::text("normal(", mean, ", ", sd, ")"), [=](double x) {
            const double z = (x - mean) / sd;
            return constant - z * z / 2;
          }};
}

/// The mean and standard deviation are those of log x.
[[nodiscard]] inline scalar_prior log_normal(double mean, double sd) {
  detail::check_finite("log_normal", "mean", mean);
  detail::check_positive("log_normal", "standard deviation", sd);
  return {detail::text("log_normal(", mean, ", ", sd, ")"),
          [of_log = normal(mean, sd).log_density](double x) {
            const double log_x = std::log(x);
            return of_log(log_x) - log_x;
          },
          domain::positive()};
}

/// Its mean is shape / rate.
[[nodiscard]] inline scalar_prior gamma(double shape, double rate) {
  detail::check_positive("gamma", "shape", shape);
  detail::check_positive("gamma", "rate", rate);
  const double constant = shape * std::log(rate) - complik::lgamma(shape);
  return {detail::text("gamma(", shape, ", ", rate, ")"),
          [=](double x) { return constant + (shape - 1) * std::log(x) - rate * x; },
          domain::positive()};
}

[[nodiscard]] inline scalar_prior beta(double a, double b) {
  detail::check_positive("beta", "first shape", a);
  detail::check_positive("beta", "second shape", b);
  const double constant = -log_beta(a, b);
  return {detail::text("beta(", a, ", ", b, ")"),
          [=](double x) { return constant + (a - 1) * std::log(x) + (b - 1) * std::log1p(-x); },
          domain::interval(0, 1)};
}

/// x^2 is gamma with this shape and scale^2, so the density is x^(2 shape - 1) exp(-(x / scale)^2).
[[nodiscard]] inline scalar_prior root_gamma(double shape, double scale) {
  detail::check_positive("root_gamma", "shape", shape);
  detail::check_positive("root_gamma", "scale", scale);
  return {detail::text("root_gamma(", shape, ", ", scale, ")"),
          [of_square = gamma(shape, 1 / (scale * scale))](double x) {
            return of_square(x * x) + std::log(2 * x);
          },
          domain::positive()};
}

/// Beta(a, a) on (1 + x) / 2, for a correlation.
[[nodiscard]] inline scalar_prior symmetric_beta(double a) {
  detail::check_positive("symmetric_beta", "shape", a);
  const double constant = -log_beta(a, 0.5);
  return {detail::text("symmetric_beta(", a, ")"),
          [=](double x) { return constant + (a - 1) * (std::log1p(x) + std::log1p(-x)); },
          domain::interval(-1, 1)};
}

/// Beta(a, b) on x / (scale + x).
[[nodiscard]] inline scalar_prior beta_prime(double a, double b, double scale = 1) {
  detail::check_positive("beta_prime", "first shape", a);
  detail::check_positive("beta_prime", "second shape", b);
  detail::check_positive("beta_prime", "scale", scale);
  const double constant = b * std::log(scale) - log_beta(a, b);
  return {
      scale == 1 ? detail::text("beta_prime(", a, ", ", b, ")")
                 : detail::text("beta_prime(", a, ", ", b, ", ", scale, ")"),
      [=](double x) { return constant + (a - 1) * std::log(x) - (a + b) * std::log(scale + x); },
      domain::positive()};
}

[[nodiscard]] inline scalar_prior student_t(double degrees, double location, double scale) {
  detail::check_positive("student_t", "degrees of freedom", degrees);
  detail::check_finite("student_t", "location", location);
  detail::check_positive("student_t", "scale", scale);
  const double width = scale * std::sqrt(degrees);
  const double constant = -std::log(width) - log_beta(0.5, degrees / 2);
  return {detail::text("student_t(", degrees, ", ", location, ", ", scale, ")"), [=](double x) {
            const double z = (x - location) / width;
            return constant - (degrees + 1) / 2 * std::log1p(z * z);
          }};
}

[[nodiscard]] inline scalar_prior cauchy(double location, double scale) {
  detail::check_finite("cauchy", "location", location);
  detail::check_positive("cauchy", "scale", scale);
  return {detail::text("cauchy(", location, ", ", scale, ")"),
          student_t(1, location, scale).log_density};
}

/// The scale is its median.
[[nodiscard]] inline scalar_prior half_cauchy(double scale) {
  detail::check_positive("half_cauchy", "scale", scale);
  return {detail::text("half_cauchy(", scale, ")"),
          [whole = cauchy(0, scale).log_density](double x) { return std::numbers::ln2 + whole(x); },
          domain::non_negative()};
}

[[nodiscard]] inline scalar_prior uniform_angle() {
  return {"uniform on the circle", uniform(0, 2 * std::numbers::pi).log_density, domain::angle()};
}

[[nodiscard]] inline scalar_prior von_mises(double mean, double kappa) {
  detail::check_finite("von_mises", "mean", mean);
  if (kappa != 0) {
    detail::check_positive("von_mises", "concentration", kappa);
  }
  const double constant = -std::log(2 * std::numbers::pi) - log_scaled_bessel_i0(kappa);
  return {detail::text("von_mises(", mean, ", ", kappa, ")"),
          [=](double x) { return constant - 2 * kappa * square(std::sin((x - mean) / 2)); },
          domain::angle()};
}

/// Any log density of one number, proper on its support. It need not be normalized.
template <std::invocable<double> LogDensity>
[[nodiscard]] scalar_prior custom(LogDensity log_density, domain support = domain::real(),
                                  std::string description = "the user's log density") {
  return {std::move(description), std::move(log_density), support};
}

}  // namespace priors

}  // namespace complik
