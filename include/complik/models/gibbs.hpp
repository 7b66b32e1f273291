#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <complik/core/errors.hpp>
#include <complik/core/field.hpp>
#include <complik/core/random.hpp>
#include <optional>
#include <vector>

// What the simulators of Markov fields share.

namespace complik {

/// The linear predictor of a variable with these neighbors, given every variable's statistic.
[[nodiscard]] inline double predictor_of(const std::vector<field_neighbor>& neighbors,
                                         const Eigen::VectorXd& theta,
                                         const Eigen::VectorXd& statistics) {
  double sum = 0;
  for (const auto& [k, entry] : neighbors) {
    sum += theta[entry] * statistics[k];
  }
  return sum;
}

/// The number of Gibbs sweeps that was chosen, or else enough to forget the start. `spread` bounds
/// each statistic's conditional standard deviation. Linearized, a sweep shrinks the start's trace
/// by about r^2, r being the spectral radius of diag(spread) couplings diag(spread); the sweeps
/// take that to 1e-8. They number at most 1000, which is no guarantee when r is near 1 or above.
[[nodiscard]] inline Index gibbs_sweeps(std::optional<Index> chosen, const field_graph& graph,
                                        const Eigen::VectorXd& theta,
                                        const Eigen::VectorXd& spread) {
  if (chosen) {
    if (*chosen < 1) {
      detail::refuse("simulate: the model asks for ", *chosen, " Gibbs sweeps; it needs 1 or more");
    }
    return *chosen;
  }
  Eigen::VectorXd direction(spread.size());
  for (Index j = 0; j < direction.size(); ++j) {
    direction[j] = 0.5 + std::sin(static_cast<double>(1 + j * j));
  }
  double radius = direction.norm();
  for (int step = 0; step < 100 && radius > 0; ++step) {  // the power method
    const Eigen::VectorXd scaled = spread.cwiseProduct(direction) / radius;
    for (Index j = 0; j < direction.size(); ++j) {
      direction[j] = spread[j] * predictor_of(graph[j], theta, scaled);
    }
    radius = direction.norm();
  }
  return radius < 0.99 ? 3 + static_cast<Index>(std::log(1e-4) / std::log(radius)) : 1000;
}

}  // namespace complik
