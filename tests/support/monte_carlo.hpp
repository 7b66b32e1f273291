#pragma once

#include <Eigen/Core>
#include <complik/mcmc/draws.hpp>
#include <complik/mcmc/summary.hpp>
#include <functional>

#include "support/catch.hpp"

namespace support {

/// Checks that the draws' mean of f(theta) is within four Monte Carlo errors of the exact one, and
/// that they are worth enough independent draws for that to say something.
inline void check_mean(const complik::draws& sample,
                       const std::function<double(const Eigen::VectorXd&)>& f, double exact) {
  const complik::parameter_summary found = complik::summarize(complik::transform(sample, f))[0];
  CHECK_THAT(found.mean, WithinAbs(exact, 4 * found.mcse));
  CHECK(found.mcse < found.sd / 20);
}

}  // namespace support
