#pragma once

#include <Eigen/Core>
#include <complik/likelihood/model_likelihood.hpp>
#include <complik/likelihood/patterns.hpp>
#include <complik/likelihood/row_terms.hpp>
#include <memory>
#include <optional>
#include <utility>

namespace complik {

struct full_likelihood_options {
  /// The weight of the one component.
  double weight = 1;
  /// One for each column; they appear in parameters' names and in messages.
  variable_names names = {};
};

namespace detail {

template <model_type Model>
[[nodiscard]] scheme full_scheme(const Model& model, const Eigen::MatrixXd& y,
                                 const full_likelihood_options& options) {
  scheme terms = begin_scheme("full_likelihood", model, y, options.names);
  const double weight =
      checked_weights(terms.name, {options.weight}, 1, [](Index) { return "the row"; })[0];
  terms.weight = weight;
  terms.build = [model, weight, d = std::ssize(terms.parameters)](const weighted_rows& rows,
                                                                  std::optional<Index>) {
    term_sets sets;
    for (pattern& group : usable_patterns<Model>(rows.y)) {
      append_row_terms<row_density::joint>(
          sets, model, std::make_shared<const data_table>(model, rows, std::move(group.rows)),
          {{std::move(group.variables), {{0, weight}}}}, d);
    }
    return sets;
  };
  return terms;
}

}  // namespace detail

/// The sum over rows of log f(y). A closed model gives a row with missing cells the density of
/// the rest; any other leaves the row out. Covariates are further columns that `joint` reads.
template <std::destructible Model>
class full_likelihood
    : public model_likelihood<detail::checked_model<Model, detail::serves_joint<Model>>> {
  using checked = detail::checked_model<Model, detail::serves_joint<Model>>;

 public:
  full_likelihood(const Model& model, const Eigen::MatrixXd& y,
                  const full_likelihood_options& options = {})
      : model_likelihood<checked>(model, detail::full_scheme<checked>(model, y, options), y) {}
};

}  // namespace complik
