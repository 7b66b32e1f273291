#pragma once

#include <Eigen/Core>
#include <cmath>

#include "support/catch.hpp"

namespace support {

/// Checks a count of events against its probability, to 4.5 standard errors: among the few hundred
/// such checks, chance alone fails one in about 500 seeds.
inline void check_frequency(Eigen::Index events, Eigen::Index trials, double probability) {
  const auto n = static_cast<double>(trials);
  CHECK_THAT(static_cast<double>(events) / n,
             WithinAbs(probability, 4.5 * std::sqrt(probability * (1 - probability) / n)));
}

}  // namespace support
