#pragma once

#include <complik/inference/calibrate.hpp>
#include <complik/inference/maximize.hpp>
#include <complik/inference/sandwich.hpp>

#include "inference/toys.hpp"

namespace toys {

struct analysis {
  cl::any_likelihood likelihood;
  cl::fit_result fit = cl::maximize(likelihood);
  cl::sandwich_result info = cl::sandwich(likelihood, fit);

  [[nodiscard]] cl::calibrated_likelihood with(cl::calibration method) const {
    return cl::calibrate(likelihood, fit, info, method);
  }
};

/// Least squares whose errors grow with the first covariate, so that J is no multiple of H.
inline MatrixXd uneven_errors(std::uint64_t seed) {
  MatrixXd y = normal_matrix(80, 4, seed);
  y.col(1) += y.col(0);
  y.col(3) = y.col(3).cwiseProduct(y.col(0));
  return y;
}

}  // namespace toys
