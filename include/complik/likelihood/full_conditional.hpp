#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <complik/likelihood/field_terms.hpp>
#include <complik/likelihood/full_likelihood.hpp>
#include <complik/likelihood/model_likelihood.hpp>
#include <complik/likelihood/patterns.hpp>
#include <complik/likelihood/row_terms.hpp>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

namespace complik {

struct full_conditional_options {
  /// One for each column's conditional. By default all 1.
  std::vector<double> weights = {};
  /// One for each column; they appear in parameters' names and in messages.
  variable_names names = {};
};

namespace detail {

/// Each of these variables given the others, as one component; none if all have weight zero.
[[nodiscard]] inline std::vector<row_component> conditionals_of(
    const std::vector<Index>& variables, const std::vector<double>& weights) {
  row_component all{variables, {}};
  for (Index k = 0; k < std::ssize(variables); ++k) {
    if (weights[variables[k]] > 0) {
      all.targets.push_back({k, weights[variables[k]]});
    }
  }
  return all.targets.empty() ? std::vector<row_component>{} : std::vector{all};
}

/// The same conditionals as joint densities: that of all the variables less that of the others.
[[nodiscard]] inline std::vector<row_component> as_ratios(
    const std::vector<row_component>& conditionals) {
  std::vector<row_component> joints;
  for (const row_component& set : conditionals) {
    double total = 0;
    for (const auto& [position, weight] : set.targets) {
      total += weight;
      std::vector<Index> others = set.variables;
      others.erase(others.begin() + position);
      if (!others.empty()) {
        joints.push_back({std::move(others), {{0, -weight}}});
      }
    }
    joints.push_back({set.variables, {{0, total}}});
  }
  return joints;
}

template <model_type Model>
[[nodiscard]] scheme full_conditional_scheme(const Model& model, const Eigen::MatrixXd& y,
                                             const full_conditional_options& options) {
  scheme terms = begin_scheme("full_conditional", model, y, options.names);
  const std::vector<double> weights =
      checked_weights(terms.name, options.weights, y.cols(),
                      [&](Index j) { return "column " + terms.variables[j]; });
  terms.weight = std::ranges::max(weights);
  constexpr row_density kind =
      conditional_model<Model> ? row_density::conditional : row_density::joint;
  if constexpr (field_model<Model>) {
    terms.build = [model, weights,
                   layout = std::make_shared<const field_layout>(
                       layout_of(model, y.cols(), std::ssize(terms.parameters)))](
                      const weighted_rows& rows, std::optional<Index>) {
      return field_term_sets(model, rows, layout, weights);
    };
  } else {
    terms.build = [model, weights, d = std::ssize(terms.parameters)](const weighted_rows& rows,
                                                                     std::optional<Index>) {
      term_sets sets;
      for (pattern& group : usable_patterns<Model>(rows.y)) {
        const std::vector<row_component> conditionals = conditionals_of(group.variables, weights);
        append_row_terms<kind>(
            sets, model, std::make_shared<const data_table>(model, rows, std::move(group.rows)),
            kind == row_density::joint ? as_ratios(conditionals) : conditionals, d);
      }
      return sets;
    };
  }
  return terms;
}

}  // namespace detail

/// The sum over rows and variables of w_j log f(y_j | the rest): Besag's pseudolikelihood. With a
/// closed model the rest are the variables observed in that row; a Markov field (core/field.hpp)
/// drops the terms of a missing cell and of its neighbors; any other model leaves out the row.
template <std::destructible Model>
class full_conditional
    : public model_likelihood<detail::checked_model<Model, detail::serves_conditionals<Model>>> {
  using checked = detail::checked_model<Model, detail::serves_conditionals<Model>>;

 public:
  full_conditional(const Model& model, const Eigen::MatrixXd& y,
                   const full_conditional_options& options = {})
      : model_likelihood<checked>(model,
                                  detail::full_conditional_scheme<checked>(model, y, options), y) {}
};

}  // namespace complik
