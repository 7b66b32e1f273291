#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <complik/core/errors.hpp>
#include <complik/core/model.hpp>
#include <complik/core/priors.hpp>
#include <complik/core/stages.hpp>
#include <concepts>
#include <span>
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

/// Results, restrictions and priors find a parameter by its name.
inline void check_distinct_names(const char* caller, std::span<const parameter> parameters) {
  std::vector<std::string_view> names;
  for (const parameter& entry : parameters) {
    names.emplace_back(entry.name);
  }
  std::ranges::sort(names);
  if (const auto twice = std::ranges::adjacent_find(names); twice != names.end()) {
    refuse(caller, ": two of the model's parameters are named '", *twice,
           "'; give each parameter, and each column, a name of its own");
  }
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

[[nodiscard]] inline std::string_view view_of(std::string_view words) { return words; }
[[nodiscard]] inline std::string_view view_of(const char* words) {
  return words != nullptr ? words : "";
}

/// Whether the model takes a T as its datum with no narrowing, which braces forbid.
template <class M, class T>
concept takes_datum =
    requires(const M& model, T y) { model.prepare({y}); } ||
    requires(const M& model, T y) { model.prepare({y}, Index{}); } ||
    (!declares::prepare<M> && pair_model<M> &&
     requires(const M& model, T y, argument_view<double, pair_stages<M>::locals> at) {
       requires requires { model.pair({y}, {y}, at); } ||
                    requires { model.pair({y}, {y}, at, model.pair_constants(at)); };
     }) ||
    (!declares::prepare<M> && !declares::pair<M> &&
     requires(const M& model, T y, argument_view<double, parameter_count<M>> theta) {
       model.margin({y}, Index{}, theta);
     });

/// A model whose members declare their data as integers, and so would drop a fraction.
template <class M>
concept takes_integers = takes_datum<M, bool> && !takes_datum<M, double>;

template <model_type Model>
void check_support(const char* caller, const Model& model, const Eigen::MatrixXd& y) {
  for (Index j = 0; j < y.cols(); ++j) {
    for (Index i = 0; i < y.rows(); ++i) {
      check_not_infinite(caller, y, i, j);
      if (takes_integers<Model> && std::abs(y(i, j) - std::trunc(y(i, j))) > 0) {
        throw data_error(caller, i, j,
                         text(y(i, j), " is not a whole number, but the model takes its data as ",
                              "integers; declare them double"));
      }
      if constexpr (requires { model.outside_support(0.0, j); }) {
        if (!std::isnan(y(i, j))) {
          if (const auto cause = model.outside_support(y(i, j), j); !view_of(cause).empty()) {
            throw data_error(caller, i, j, text(y(i, j), " is outside the support: ", cause));
          }
        }
      }
    }
  }
}

/// The model's starting values for data y, if it has any. Throws unless each is a whole theta.
template <model_type Model>
[[nodiscard]] std::vector<Eigen::VectorXd> model_starts(const Model& model,
                                                        const Eigen::MatrixXd& y,
                                                        std::span<const parameter> parameters) {
  std::vector<Eigen::VectorXd> points;
  if constexpr (requires { model.starts(y); }) {
    points = model.starts(y);
  }
  for (const Eigen::VectorXd& point : points) {
    check_size("the model's starts", parameters, point);
  }
  return points;
}

/// The model's default prior, if it has one. Throws unless that has a factor for each parameter.
template <model_type Model>
[[nodiscard]] std::vector<scalar_prior> model_prior(const Model& model, const Eigen::MatrixXd& y,
                                                    std::span<const parameter> parameters) {
  std::vector<scalar_prior> factors;
  if constexpr (requires { model.default_prior(y); }) {
    factors = model.default_prior(y);
  }
  if (!factors.empty() && factors.size() != parameters.size()) {
    refuse("the model's default_prior has ", factors.size(), " factors but there are ",
           parameters.size(), " parameters (", list_names(parameters), ")");
  }
  return factors;
}

/// Throws unless what a model's `condense` returned can stand for rows of this many variables.
inline void check_condensed(const weighted_rows& fewer, Index variables) {
  if (fewer.y.rows() == 0 || fewer.y.cols() != variables ||
      fewer.weights.size() != fewer.y.rows()) {
    refuse("the model's condense returned ", fewer.y.rows(), " rows of ", fewer.y.cols(),
           " columns and ", fewer.weights.size(), " weights; it must return rows of ", variables,
           " columns, and a weight for each");
  }
  if (!fewer.y.allFinite() || !fewer.weights.allFinite()) {
    refuse("the model's condense returned a value or a weight that is not finite");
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
