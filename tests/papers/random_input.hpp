#pragma once

#include <Eigen/Core>
#include <complik/core/random.hpp>
#include <cstdint>

namespace papers {

/// Independent normal numbers with mean zero.
inline Eigen::VectorXd normal_vector(Eigen::Index size, double sd, std::uint64_t seed) {
  complik::generator random = complik::make_generator(seed);
  Eigen::VectorXd values(size);
  for (double& value : values) {
    value = sd * complik::draw_normal(random);
  }
  return values;
}

}  // namespace papers
