#pragma once

#include <cmath>
#include <complik/core/domain.hpp>
#include <complik/core/errors.hpp>
#include <functional>
#include <numbers>
#include <string>

namespace complik {

/// The prior of one parameter, on its natural scale.
struct scalar_prior {
  std::string description;                    ///< as a result prints it: "uniform(0, 10)"
  std::function<double(double)> log_density;  ///< normalized; called inside the support only
  domain support = domain::real();
};

}  // namespace complik
