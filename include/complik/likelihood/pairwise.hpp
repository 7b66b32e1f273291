#pragma once

#include <Eigen/Core>
#include <complik/likelihood/model_likelihood.hpp>
#include <complik/likelihood/pair_terms.hpp>
#include <complik/likelihood/pairs.hpp>
#include <complik/likelihood/row_terms.hpp>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

//   cl::pairwise_marginal likelihood{cl::coles_tawn{}, y};
//   cl::pairwise_marginal chain{model, y, {.pairs = {{0, 1}, {1, 2}}, .weights = {1.0, 0.5}}};
//
// y has a row a replicate and a column a variable. NaN marks a missing cell, which removes the
// terms of its pairs in that row and nothing else.

namespace complik {

namespace detail {

/// Appends the sum of w_ij log f(y_i, y_j), from the model's pair density or its joint one.
template <model_type Model>
void append_pairs(term_sets& sets, const Model& model,
                  const std::shared_ptr<const data_table>& data,
                  const std::shared_ptr<const pair_list>& pairs, Index parameters) {
  if constexpr (pair_model<Model>) {
    if (pairs->size() > 0) {
      sets.push_back(std::make_shared<const pair_terms<Model>>(model, data, pairs));
    }
  } else {
    std::vector<row_component> components;
    for (Index c = 0; c < pairs->size(); ++c) {
      const auto [i, j, weight] = (*pairs)[c];
      components.push_back({{i, j}, {{0, weight}}});
    }
    append_row_terms<row_density::joint>(sets, model, data, std::move(components), parameters);
  }
}

/// Minus half of each pair's weight on both of its margins, in the rows where it is observed.
[[nodiscard]] inline std::vector<row_component> conditioning_margins(const data_table& data,
                                                                     const pair_list& pairs,
                                                                     Index variables) {
  std::vector<row_component> margins;
  for (Index j = 0; j < variables; ++j) {
    margins.push_back({{j}, {{j, -0.5}}, Eigen::VectorXd::Zero(padded(data.rows()))});
  }
  const auto add = [&](Index j, Index other, double weight) {
    Eigen::VectorXd& total = margins[j].row_weights;
    total += weight * Eigen::Map<const Eigen::VectorXd>(data.observed(other), total.size());
  };
  for (Index c = 0; c < pairs.size(); ++c) {
    add(pairs[c].first, pairs[c].second, pairs[c].weight);
    add(pairs[c].second, pairs[c].first, pairs[c].weight);
  }
  std::erase_if(margins, [](const row_component& margin) { return margin.row_weights.isZero(0); });
  return margins;
}

/// Both conditionals of a pair add up to twice the pair less its two margins.
template <bool Conditional, model_type Model>
[[nodiscard]] scheme pairwise_scheme(const char* name, const Model& model, const Eigen::MatrixXd& y,
                                     const pairwise_options& options) {
  scheme terms = begin_scheme(name, model, y, options.names);
  const Index d = std::ssize(terms.parameters);
  std::vector<weighted_pair> chosen = checked_pairs(name, options, terms.variables);
  for (weighted_pair& pair : chosen) {
    pair.weight *= Conditional ? 2 : 1;
  }
  const auto all = std::make_shared<const pair_list>(model, std::move(chosen), d);
  terms.weight = all->largest_weight();
  terms.build = [model, d, all](const weighted_rows& rows, std::optional<Index> focus) {
    const auto pairs =
        focus ? std::make_shared<const pair_list>(model, pairs_with(*all, *focus), d) : all;
    const auto data = whole_table(model, rows);
    term_sets sets;
    append_pairs(sets, model, data, pairs, d);
    if constexpr (Conditional) {
      constexpr row_density kind = margin_model<Model> ? row_density::margin : row_density::joint;
      append_row_terms<kind>(sets, model, data, conditioning_margins(*data, *pairs, rows.y.cols()),
                             d);
    }
    return sets;
  };
  return terms;
}

}  // namespace detail

/// The sum over rows and pairs of w_ij log f(y_i, y_j).
template <std::destructible Model>
class pairwise_marginal
    : public model_likelihood<detail::checked_model<Model, detail::serves_pairs<Model>>> {
  using checked = detail::checked_model<Model, detail::serves_pairs<Model>>;

 public:
  pairwise_marginal(const Model& model, const Eigen::MatrixXd& y,
                    const pairwise_options& options = {})
      : model_likelihood<checked>(
            model, detail::pairwise_scheme<false, checked>("pairwise_marginal", model, y, options),
            y) {}
};

/// The sum over rows and pairs of w_ij [log f(y_i | y_j) + log f(y_j | y_i)].
template <std::destructible Model>
class pairwise_conditional
    : public model_likelihood<
          detail::checked_model<Model, detail::serves_pairs_and_margins<Model>>> {
  using checked = detail::checked_model<Model, detail::serves_pairs_and_margins<Model>>;

 public:
  pairwise_conditional(const Model& model, const Eigen::MatrixXd& y,
                       const pairwise_options& options = {})
      : model_likelihood<checked>(
            model,
            detail::pairwise_scheme<true, checked>("pairwise_conditional", model, y, options), y) {}
};

}  // namespace complik
