#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <complik/core/errors.hpp>
#include <complik/core/model.hpp>
#include <concepts>
#include <string>
#include <string_view>
#include <vector>

// What a likelihood's constructor checks, so that its loop need check nothing.

namespace complik::detail {

/// The names that the user gave to the columns, or else their numbers.
[[nodiscard]] inline variable_names checked_names(const char* caller, const variable_names& names,
                                                  Index variables) {
  if (names.empty()) {
    return numbered_variables(variables);
  }
  if (std::ssize(names) != variables) {
    refuse(caller, ": there are ", names.size(), " names for ", variables, " columns of data");
  }
  return names;
}

inline void check_shape(const char* caller, const Eigen::MatrixXd& y, Index variables) {
  if (y.size() == 0) {
    refuse(caller, ": the data have ", y.rows(), " rows and ", y.cols(),
           " columns; give a row a replicate and a column a variable");
  }
  if (y.cols() != variables) {
    refuse(caller, ": the data have ", y.cols(), " columns but the likelihood has ", variables,
           " variables");
  }
}

inline void check_not_infinite(const char* caller, const Eigen::MatrixXd& y, Index i, Index j) {
  if (std::isinf(y(i, j))) {
    throw data_error(caller, i, j, text(y(i, j), " is not finite; mark a missing cell with NaN"));
  }
}

/// Whether two tables have the same shape, values and missing cells.
[[nodiscard]] inline bool same_data(const Eigen::MatrixXd& x, const Eigen::MatrixXd& y) {
  return x.rows() == y.rows() && x.cols() == y.cols() &&
         std::equal(x.data(), x.data() + x.size(), y.data(),
                    [](double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); });
}

template <model_type Model>
void check_support(const char* caller, const Model& model, const Eigen::MatrixXd& y) {
  for (Index j = 0; j < y.cols(); ++j) {
    for (Index i = 0; i < y.rows(); ++i) {
      check_not_infinite(caller, y, i, j);
      if constexpr (requires { model.outside_support(0.0, j); }) {
        if (!std::isnan(y(i, j))) {
          if (const auto cause = model.outside_support(y(i, j), j); !cause.empty()) {
            throw data_error(caller, i, j, text(y(i, j), " is outside the support: ", cause));
          }
        }
      }
    }
  }
}

inline void check_variable(const char* caller, Index variable, Index variables) {
  if (variable < 0 || variable >= variables) {
    refuse(caller, ": there is no variable ", variable, "; the data's columns count from 0 to ",
           variables - 1);
  }
}

/// One weight a component, all 1 if none are given. `describe(k)` names component k.
template <std::invocable<Index> Describe>
[[nodiscard]] std::vector<double> checked_weights(const char* caller, std::vector<double> weights,
                                                  Index components, const Describe& describe) {
  if (weights.empty()) {
    weights.assign(components, 1.0);
  }
  if (std::ssize(weights) != components) {
    refuse(caller, ": there are ", weights.size(), " weights for ", components, " components");
  }
  for (Index k = 0; k < components; ++k) {
    if (!(weights[k] >= 0) || std::isinf(weights[k])) {
      refuse(caller, ": weight ", k, ", of ", describe(k), ", is ", weights[k],
             "; a weight must be finite and not negative");
    }
  }
  if (std::none_of(weights.begin(), weights.end(), [](double w) { return w > 0; })) {
    refuse(caller, ": no component has a positive weight");
  }
  return weights;
}

}  // namespace complik::detail
