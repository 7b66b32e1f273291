#pragma once

#include <cmath>
#include <complik/core/errors.hpp>
#include <complik/inference/fit.hpp>
#include <complik/inference/information.hpp>
#include <iomanip>
#include <string>

// Information criteria. Lower is better, between models with the same data, terms and weights.

namespace complik {

/// cl at the estimate. After GEV margins it is that of the raw data, with their Jacobian, so that
/// it can be compared between choices of margins. After ranks it is that of the ranks.
[[nodiscard]] inline double log_likelihood(const fit_result& fit, const sandwich_result& info) {
  return fit.value + (info.first_step ? info.first_step->log_jacobian.value_or(0) : 0);
}

/// Whether that is on the scale of the data as they were given, so that fits with other margins can
/// be set beside it.
[[nodiscard]] inline bool is_comparable(const sandwich_result& info) {
  return !info.first_step || info.first_step->log_jacobian;
}

/// tr(H^-1 J), in which a parameter on the boundary counts as the mean of the others, and those of
/// GEV margins count too.
[[nodiscard]] inline double effective_parameters(const sandwich_result& info) {
  return info.lambda / info.widening * static_cast<double>(info.estimate.size()) +
         (info.first_step ? info.first_step->effective_parameters : 0);
}

/// -2 cl + 2 tr(H^-1 J) (Varin and Vidoni), which SpatialExtremes calls TIC.
[[nodiscard]] inline double clic(const fit_result& fit, const sandwich_result& info) {
  detail::check_same_fit("clic", fit, info);
  return -2 * log_likelihood(fit, info) + 2 * effective_parameters(info);
}

/// -2 cl + log(n) tr(H^-1 J) (Gao and Song), where n counts the rows or the clusters.
[[nodiscard]] inline double clbic(const fit_result& fit, const sandwich_result& info) {
  detail::check_same_fit("clbic", fit, info);
  if (info.units < 2) {
    detail::refuse("clbic: log(n) is no penalty for a single row; use clic");
  }
  return -2 * log_likelihood(fit, info) +
         std::log(static_cast<double>(info.units)) * effective_parameters(info);
}

/// "log likelihood -10.5, CLIC 25.2", which says so if they are only those of the ranks.
[[nodiscard]] inline std::string describe_criteria(const fit_result& fit,
                                                   const sandwich_result& info) {
  return detail::text("log likelihood ", std::setprecision(10), log_likelihood(fit, info),
                      ", CLIC ", clic(fit, info),
                      is_comparable(info) ? "" : " (of the ranks: compare with no other margins)");
}

}  // namespace complik
