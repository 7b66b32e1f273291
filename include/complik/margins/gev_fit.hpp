#pragma once

#include <Eigen/Core>
#include <cmath>
#include <complik/core/any_likelihood.hpp>
#include <complik/core/errors.hpp>
#include <complik/core/screening/missing_codes.hpp>
#include <complik/inference/fit.hpp>
#include <complik/inference/maximize.hpp>
#include <complik/inference/restrict.hpp>
#include <complik/margins/gev_likelihood.hpp>
#include <complik/math/gev.hpp>
#include <complik/math/linear_algebra.hpp>
#include <iomanip>
#include <limits>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

namespace complik {

/// The level that a block maximum exceeds with probability 1 / period, on the unit Frechet scale.
[[nodiscard]] inline double frechet_level(double period) {
  if (!(period > 1 && period < infinity)) {
    detail::refuse("a return period counts blocks and must be above 1, but is ", period);
  }
  return -1 / std::log1p(-1 / period);
}

/// The same level for a GEV distribution.
[[nodiscard]] inline double return_level(double period, double location, double scale,
                                         double shape) {
  if (!(scale > 0)) {
    detail::refuse("return_level: the scale must be positive, but is ", scale);
  }
  return gev_from_log_frechet(std::log(frechet_level(period)), location, scale, shape);
}

namespace detail {

/// The location at these covariates, from theta = (location, slopes, scale, shape).
[[nodiscard]] inline double gev_location(const Eigen::VectorXd& theta,
                                         const Eigen::VectorXd& covariates) {
  const Index slopes = theta.size() - 3;
  if (slopes > 0 && covariates.size() != slopes) {
    refuse("the GEV location depends on ", slopes, " covariates, but ", covariates.size(),
           " values were given");
  }
  return theta[0] + dot(theta.data() + 1, covariates.data(), slopes);
}

}  // namespace detail

/// A maximum likelihood fit of (location, a slope for each covariate, scale, shape). A positive
/// shape is a heavy tail.
struct gev_fit : fit_result {
  /// The inverse observed information and the roots of its diagonal; NaN unless `regular`.
  Eigen::MatrixXd covariance;
  Eigen::VectorXd standard_error;
  /// Whether the fit converged with a shape above -1/2, where the usual asymptotics hold.
  bool regular = false;

  [[nodiscard]] Index slopes() const { return estimate.size() - 3; }
  [[nodiscard]] double location(const Eigen::VectorXd& covariates = {}) const {
    return detail::gev_location(estimate, covariates);
  }
  [[nodiscard]] double scale() const { return estimate[slopes() + 1]; }
  [[nodiscard]] double shape() const { return estimate[slopes() + 2]; }

  [[nodiscard]] double return_level(double period, const Eigen::VectorXd& covariates = {}) const {
    return complik::return_level(period, location(covariates), scale(), shape());
  }
};

inline std::ostream& operator<<(std::ostream& out, const gev_fit& fit) {
  out << detail::text("GEV log likelihood ", std::setprecision(10), fit.value, " (",
                      to_string(fit.status), ")\n");
  detail::print_estimates(out, fit.parameters,
                          {fit.estimate, fit.regular ? fit.standard_error : Eigen::VectorXd()});
  detail::print_warnings(out, fit.warnings);
  return out;
}

namespace detail {

/// Throws if the smallest value is an atom, such as the zeros of dry years, which no GEV law has.
inline void check_minimum(const std::string& caller, const Eigen::VectorXd& x) {
  std::vector<double> values = observed(x, 0);
  const std::size_t count = values.size();
  const double least = std::ranges::min(values);
  const std::size_t ties = std::erase(values, least);
  if (ties == 1) {
    return;
  }
  const sorted_values rest(std::move(values));
  if (10 * ties >= count && static_cast<double>(ties) > 4 * rest.count(rest.mode()) + 6) {
    throw input_error(problem::no_gev_fit,
                      text(caller, ": the minimum, ", least, ", is tied in ", ties, " of ", count,
                           " rows, which no GEV distribution fits"),
                      "use rank_margins");
  }
}

/// The fit with the shape held where probability-weighted moments put it. It has no standard error.
template <deferred = void>
[[nodiscard]] fit_result fit_at_moment_shape(const any_likelihood& likelihood) {
  const Eigen::VectorXd start = likelihood.starts().back();
  const Index shape = start.size() - 1;
  const embedding map("fit_gev", likelihood.parameters(), {.fixed = {{"shape", start[shape]}}});
  fit_result fit = maximize(restricted_likelihood(likelihood, map),
                            {.start = map.project(start), .check_scale = false});
  fit.parameters = likelihood.parameters();
  fit.estimate = map.expand(fit.estimate);
  fit.boundary.push_back(shape);
  fit.boundary_side.push_back(0);
  fit.warnings.emplace_back(
      "the likelihood has no maximum in the shape, which is set by probability-weighted moments");
  return fit;
}

template <deferred = void>
[[nodiscard]] gev_fit fit_series(const std::string& caller, const Eigen::VectorXd& x,
                                 Eigen::MatrixXd covariates, const std::vector<std::string>& names,
                                 bool free_shape = true) {
  // The fit is made on centered covariates, so that a calendar year or a time stamp does no harm.
  check_series(caller, x, covariates, names);
  const Index d = covariates.cols() + 3;
  const auto count = static_cast<double>(x.size() - x.array().isNaN().count());
  Eigen::MatrixXd uncenter = Eigen::MatrixXd::Identity(d, d);
  for (Index c = 0; c < covariates.cols(); ++c) {
    for (Index i = 0; i < x.size(); ++i) {
      uncenter(1 + c, 0) -= std::isnan(x[i]) ? 0 : covariates(i, c) / count;
    }
    covariates.col(c).array() += uncenter(1 + c, 0);
  }
  const any_likelihood likelihood = gev_series<>(caller, x, covariates, names);

  gev_fit fit;
  if (!free_shape) {
    static_cast<fit_result&>(fit) = fit_at_moment_shape(likelihood);
  }
  for (const Eigen::VectorXd& start : likelihood.starts()) {
    if (free_shape && !fit.converged() && std::isfinite(likelihood.evaluate(start, {}).value)) {
      static_cast<fit_result&>(fit) = maximize(likelihood, {.start = start, .check_scale = false});
    }
  }
  if (fit.estimate.size() == 0) {
    refuse(caller, ": the smallest value lies too far below the rest for any GEV start; check it ",
           "for a code that means missing");
  }
  if (free_shape) {
    check_minimum(caller, x);
  }
  std::optional<Eigen::MatrixXd> covariance;
  if (fit.shape() <= -0.5) {
    fit.warnings.push_back(text("the fit is irregular: its shape, ", std::setprecision(3),
                                fit.shape(),
                                ", is below -0.5, where there are no standard errors"));
  } else if (fit.converged() && fit.boundary.empty()) {
    covariance = linear_algebra::inverse(-likelihood.hessian(fit.estimate));
  }
  fit.regular = covariance.has_value();
  fit.estimate = linear_algebra::transposed_times(uncenter, fit.estimate);
  fit.covariance = fit.regular
                       ? linear_algebra::congruence(*covariance, uncenter)
                       : Eigen::MatrixXd::Constant(d, d, std::numeric_limits<double>::quiet_NaN());
  fit.standard_error = fit.covariance.diagonal().cwiseSqrt();
  return fit;
}

}  // namespace detail

/// Fits a GEV distribution to x, NaN where missing, with a location that is linear in the
/// covariates: a row a value, with no column of ones. Bad input throws; failure is a status.
/// Of the checks, that for missing codes is made.
template <deferred = void>
[[nodiscard]] gev_fit fit_gev(const Eigen::VectorXd& x, const Eigen::MatrixXd& covariates = {},
                              const std::vector<std::string>& covariate_names = {},
                              const data_checks& checks = {}) {
  if (checks.missing_codes) {
    detail::check_missing_codes("fit_gev", x);
  }
  return detail::fit_series("fit_gev", x, covariates, covariate_names);
}

}  // namespace complik
