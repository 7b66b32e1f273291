#pragma once

#include <Eigen/Core>
#include <complik/core/any_likelihood.hpp>
#include <complik/core/random.hpp>
#include <functional>
#include <string>

namespace study {

/// A true model, and what a user would hand to `infer` for one simulated data set from it.
struct scenario {
  std::string name;
  Eigen::VectorXd truth;
  std::function<complik::any_likelihood(complik::generator&)> draw;
};

}  // namespace study
