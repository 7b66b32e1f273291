#pragma once

#include <Eigen/Core>
#include <complik/core/random.hpp>
#include <cstdint>

namespace support {

/// Independent normal numbers with mean zero.
inline Eigen::VectorXd normal_vector(Eigen::Index size, double sd, std::uint64_t seed) {
  complik::generator random = complik::make_generator(seed);
  Eigen::VectorXd values(size);
  for (double& value : values) {
    value = sd * complik::draw_normal(random);
  }
  return values;
}

/// Parameters of the sine model for p angles, with random couplings.
inline Eigen::VectorXd sine_theta(Eigen::Index p, double coupling_sd, std::uint64_t seed) {
  Eigen::VectorXd theta = normal_vector(p * (p + 3) / 2, coupling_sd, seed);
  theta.head(p) = Eigen::VectorXd::LinSpaced(p, 1.5, 6);
  theta.tail(p) = Eigen::VectorXd::LinSpaced(p, -3, 3);
  return theta;
}

}  // namespace support
