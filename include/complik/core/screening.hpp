#pragma once

#include <Eigen/Core>
#include <complik/core/data_checks.hpp>
#include <complik/core/model.hpp>
#include <complik/core/screening/idle_columns.hpp>
#include <complik/core/screening/missing_codes.hpp>
#include <complik/core/screening/repeated_rows.hpp>
#include <complik/core/stages.hpp>

// Makes the `data_checks`. docs/data-checks.md gives the rules, and how often they err.

namespace complik::detail {

/// Throws if measurements in any units fail one of the checks that need no model.
inline void screen_measurements(const char* caller, const Eigen::MatrixXd& x,
                                const variable_names& names, const data_checks& checks,
                                const column_roles& roles = {}) {
  if (checks.missing_codes) {
    check_missing_codes(caller, x);
  }
  if (checks.constant_columns) {
    check_constant_columns(x, names, roles);
  }
  if (checks.copied_columns) {
    check_copied_columns(x, names, roles);
  }
  if (checks.repeated_rows) {
    check_repeated_rows(x);
  }
}

/// A model that is only a density of the whole row, as a regression is.
template <class M>
concept row_model = joint_model<M> && !closed_model<M> && !pair_model<M> && !conditional_model<M>;

/// Throws if a model's data fail one of the checks.
template <model_type Model>
void screen_data(const Model& model, const Eigen::MatrixXd& y, const variable_names& names,
                 const data_checks& checks) {
  const bool many = std::ssize(parameters_of(model, names)) >= y.cols();
  screen_measurements(
      "check_data", y, names, checks,
      {.own_parameters = many && !row_model<Model>, .covariates = row_model<Model>});
  if constexpr (requires { model.check_scale(y, names); }) {
    if (checks.scale) {
      model.check_scale(y, names);
    }
  }
}

}  // namespace complik::detail
