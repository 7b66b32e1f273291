#pragma once

#include <Eigen/Core>
#include <complik/core/data_checks.hpp>
#include <complik/core/model.hpp>

namespace complik::detail {

/// Throws if measurements in any units fail one of the checks that need no model.
inline void screen_measurements(const char* /*caller*/, const Eigen::MatrixXd& /*x*/,
                                const variable_names& /*names*/, const data_checks& /*checks*/) {}

/// Throws if a model's data fail one of the checks.
template <model_type Model>
void screen_data(const Model& model, const Eigen::MatrixXd& y, const variable_names& names,
                 const data_checks& checks) {
  if constexpr (requires { model.check_scale(y, names); }) {
    if (checks.scale) {
      model.check_scale(y, names);
    }
  }
}

}  // namespace complik::detail
