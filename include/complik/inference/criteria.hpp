#pragma once

#include <cmath>
#include <complik/core/errors.hpp>
#include <complik/inference/fit.hpp>
#include <complik/inference/information.hpp>

// Information criteria. Lower is better, between models with the same data, terms and weights.

namespace complik {

/// tr(H^-1 J), in which a parameter on the boundary counts as the mean of the others.
[[nodiscard]] inline double effective_parameters(const sandwich_result& info) {
  return info.lambda * static_cast<double>(info.estimate.size());
}

/// -2 cl + 2 tr(H^-1 J) (Varin and Vidoni), which SpatialExtremes calls TIC.
[[nodiscard]] inline double clic(const fit_result& fit, const sandwich_result& info) {
  detail::check_same_fit("clic", fit, info);
  return -2 * fit.value + 2 * effective_parameters(info);
}

/// -2 cl + log(n) tr(H^-1 J) (Gao and Song), where n counts the rows or the clusters.
[[nodiscard]] inline double clbic(const fit_result& fit, const sandwich_result& info) {
  detail::check_same_fit("clbic", fit, info);
  if (info.units < 2) {
    detail::refuse("clbic: log(n) is no penalty for a single row; use clic");
  }
  return -2 * fit.value + std::log(static_cast<double>(info.units)) * effective_parameters(info);
}

}  // namespace complik
