#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <complik/likelihood/components.hpp>
#include <complik/likelihood/full_likelihood.hpp>
#include <complik/likelihood/model_likelihood.hpp>
#include <complik/likelihood/pairwise.hpp>
#include <complik/likelihood/patterns.hpp>
#include <iterator>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

//   cl::composite_likelihood triples{model, y, cl::components::triples(y.cols())};
//   cl::composite_likelihood own{model, y, {{.variables = {0}, .given = {2}},
//                                           {.variables = {1, 2}, .weight = 0.5}}};

namespace complik {

struct composite_options {
  /// One for each column; they appear in parameters' names and in messages.
  variable_names names = {};
};

namespace detail {

/// "(a, b | c)".
[[nodiscard]] inline std::string describe(const component& term, const variable_names& names) {
  std::string words = "(";
  for (const Index j : term.variables) {
    words += (j == term.variables[0] ? "" : ", ") + names[j];
  }
  for (const Index j : term.given) {
    words += (j == term.given[0] ? " | " : ", ") + names[j];
  }
  return words + ")";
}

[[nodiscard]] inline std::vector<Index> all_read_by(const component& term) {
  std::vector<Index> all = term.variables;
  all.insert(all.end(), term.given.begin(), term.given.end());
  std::sort(all.begin(), all.end());
  return all;
}

/// The components with sorted sets. Throws unless each is a density and some weight is positive.
[[nodiscard]] inline std::vector<component> checked_components(const char* caller,
                                                               std::vector<component> list,
                                                               const variable_names& names) {
  if (list.empty()) {
    refuse(caller, ": the list of components is empty");
  }
  std::vector<double> weights;
  for (component& term : list) {
    const std::vector<Index> all = all_read_by(term);
    for (const Index j : all) {
      check_variable(caller, j, std::ssize(names));
    }
    if (term.variables.empty()) {
      refuse(caller, ": component ", weights.size(), " has no variables");
    }
    if (const auto twice = std::adjacent_find(all.begin(), all.end()); twice != all.end()) {
      refuse(caller, ": component ", weights.size(), " lists column ", names[*twice], " twice");
    }
    std::sort(term.variables.begin(), term.variables.end());
    std::sort(term.given.begin(), term.given.end());
    weights.push_back(term.weight);
  }
  static_cast<void>(checked_weights(caller, weights, std::ssize(list),
                                    [&](Index k) { return describe(list[k], names); }));
  return list;
}

/// Components as the densities that a model has, for rows in which the same variables are observed.
/// A conditional is the margin of A and B less that of B, unless the model has it as such.
template <model_type Model>
class density_sum {
 public:
  explicit density_sum(Index variables) : variables_(variables) {}

  /// Adds a component, or returns false if the model has no density for it.
  bool add(const component& term) {
    const std::vector<Index> all = all_read_by(term);
    if (own_conditionals && term.variables.size() == 1 && std::ssize(all) == variables_) {
      conditionals_.push_back({term.variables[0], term.weight});
      return true;
    }
    if (!has_margin(std::ssize(all)) || !has_margin(std::ssize(term.given))) {
      return false;
    }
    margins_[all] += term.weight;
    margins_[term.given] -= term.weight;
    return true;
  }

  void append_to(term_sets& sets, const Model& model, const weighted_rows& rows,
                 std::vector<Index> source, Index d) const {
    std::vector<row_component> joints;
    std::vector<row_component> singles;
    std::vector<weighted_pair> pairs;
    for (const auto& [set, weight] : margins_) {
      if (set.empty() || weight == 0) {
        continue;
      }
      if (own_margins && set.size() == 1) {
        singles.push_back({set, {{set[0], weight}}});
      } else if (own_pairs && set.size() == 2) {
        pairs.push_back({set[0], set[1], weight});
      } else {
        joints.push_back({set, {{0, weight}}});
      }
    }
    const auto data = std::make_shared<const data_table>(model, rows, std::move(source));
    if constexpr (joint_model<Model>) {
      append_row_terms<row_density::joint>(sets, model, data, std::move(joints), d);
    }
    if constexpr (own_margins) {
      append_row_terms<row_density::margin>(sets, model, data, std::move(singles), d);
    }
    if constexpr (own_pairs) {
      append_pairs(sets, model, data, std::make_shared<const pair_list>(model, pairs, d), d);
    }
    if constexpr (own_conditionals) {
      if (!conditionals_.empty()) {
        append_row_terms<row_density::conditional>(sets, model, data,
                                                   {{index_range(variables_), conditionals_}}, d);
      }
    }
  }

 private:
  // A closed model's joint density serves for everything.
  static constexpr bool own_margins = !subset_model<Model> && margin_model<Model>;
  static constexpr bool own_pairs = !subset_model<Model> && pair_model<Model>;
  static constexpr bool own_conditionals = !subset_model<Model> && conditional_model<Model>;

  [[nodiscard]] bool has_margin(Index size) const {
    return size == 0 || subset_model<Model> || (size == 1 && own_margins) ||
           (size == 2 && own_pairs) || (size == variables_ && joint_model<Model>);
  }

  Index variables_;
  std::map<std::vector<Index>, double> margins_;
  std::vector<row_component::target> conditionals_;
};

/// What is left of a component where only these variables are observed.
[[nodiscard]] inline std::optional<component> observed_part(const component& term,
                                                            const std::vector<Index>& observed) {
  const auto missing = [&](Index j) {
    return !std::binary_search(observed.begin(), observed.end(), j);
  };
  if (term.weight == 0 || std::any_of(term.variables.begin(), term.variables.end(), missing)) {
    return std::nullopt;
  }
  component left = term;
  std::erase_if(left.given, missing);
  return left;
}

template <model_type Model>
[[nodiscard]] scheme composite_scheme(const Model& model, const Eigen::MatrixXd& y,
                                      const std::vector<component>& given,
                                      const composite_options& options) {
  scheme terms = begin_scheme("composite_likelihood", model, y, options.names);
  std::vector<component> list = checked_components(terms.name, given, terms.variables);
  terms.weight = std::ranges::max(list, {}, &component::weight).weight;
  density_sum<Model> complete(y.cols());
  for (const component& term : list) {
    if (!complete.add(term)) {
      refuse(terms.name, ": the model has no density for the component ",
             describe(term, terms.variables),
             "; unless it is closed, it has only those of its members margin, pair, conditional "
             "and joint, and their ratios");
    }
  }
  terms.build = [model, list = std::move(list), d = std::ssize(terms.parameters)](
                    const weighted_rows& rows, std::optional<Index>) {
    term_sets sets;
    for (pattern& group : patterns_of(rows.y)) {
      density_sum<Model> sum(rows.y.cols());
      for (const component& term : list) {
        if (const auto left = observed_part(term, group.variables)) {
          sum.add(*left);
        }
      }
      sum.append_to(sets, model, rows, std::move(group.rows), d);
    }
    return sets;
  };
  return terms;
}

}  // namespace detail

/// The sum over rows and components of w log f(y_A | y_B): equation (7) of Mardia et al. (2009),
/// with the weights of equation (1.1) of Pauli et al. (2011). A missing cell in A removes the term
/// from its row. One in B is marginalized out, or removes the term if the model cannot do that.
template <std::destructible Model>
class composite_likelihood
    : public model_likelihood<detail::checked_model<Model, detail::serves_components<Model>>> {
  using checked = detail::checked_model<Model, detail::serves_components<Model>>;

 public:
  composite_likelihood(const Model& model, const Eigen::MatrixXd& y,
                       const std::vector<component>& components,
                       const composite_options& options = {})
      : model_likelihood<checked>(
            model, detail::composite_scheme<checked>(model, y, components, options), y) {}
};

}  // namespace complik
