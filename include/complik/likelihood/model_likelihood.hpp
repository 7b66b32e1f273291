#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <complik/core/likelihood.hpp>
#include <complik/core/model.hpp>
#include <complik/core/priors.hpp>
#include <complik/core/screening.hpp>
#include <complik/likelihood/checks.hpp>
#include <complik/likelihood/finite_differences.hpp>
#include <complik/likelihood/loop.hpp>
#include <complik/likelihood/model_slips.hpp>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace complik {

namespace detail {

/// Which terms a likelihood sums, apart from any data.
struct scheme {
  /// The term sets over some data; given a variable, at least those terms that read it.
  using builder = std::function<term_sets(const weighted_rows&, std::optional<Index>)>;

  const char* name;
  variable_names variables;
  std::vector<parameter> parameters;
  builder build = {};
  double weight = 1;  ///< the largest that a log density has
};

template <model_type Model>
[[nodiscard]] scheme begin_scheme(const char* name, const Model& model, const Eigen::MatrixXd& y,
                                  const variable_names& names) {
  check_shape(name, y, y.cols());
  scheme terms{name, checked_names(name, names, y.cols()), {}};
  terms.parameters = parameters_of(model, terms.variables);
  if (terms.parameters.empty()) {
    refuse(name, ": the model has no parameters");
  }
  check_distinct_names(name, terms.parameters);
  return terms;
}

}  // namespace detail

/// A composite log likelihood of a model and data: what `pairwise_marginal` and its siblings have
/// in common. It owns its model and data, is immutable, cheap to copy and safe to share between
/// threads. Values and derivatives are totals over rows, on the natural scale, constants included.
template <model_type Model>
class model_likelihood {
 public:
  [[nodiscard]] const Model& model() const { return *model_; }
  [[nodiscard]] const Eigen::MatrixXd& data() const { return state_->data.y; }
  [[nodiscard]] const variable_names& variables() const { return scheme_->variables; }
  [[nodiscard]] const std::vector<parameter>& parameters() const { return scheme_->parameters; }
  [[nodiscard]] Index rows() const { return data().rows(); }

  /// The rows that have at least one term, and those that missing cells left with none.
  [[nodiscard]] Index rows_used() const { return state_->rows_used; }
  [[nodiscard]] Index rows_left_out() const { return rows() - rows_used(); }

  /// The largest weight of a log density in the sum.
  [[nodiscard]] double weight() const { return scheme_->weight; }

  /// n x q: the net weight of the terms in which each cell is a response.
  [[nodiscard]] Eigen::MatrixXd cell_weights() const {
    Eigen::MatrixXd cells = Eigen::MatrixXd::Zero(rows(), data().cols());
    for (const auto& set : state_->by_row) {
      set->add_weights(cells);
    }
    return cells;
  }

  /// Minus infinity outside the domain. Throws, naming the row, if the density is NaN.
  [[nodiscard]] double value(const Eigen::VectorXd& theta) const {
    return detail::checked_value(*this, theta);
  }
  [[nodiscard]] Eigen::VectorXd score(const Eigen::VectorXd& theta) const {
    return detail::differentiate("score", *this, theta, {.order = 1}).score;
  }
  [[nodiscard]] Eigen::MatrixXd hessian(const Eigen::VectorXd& theta) const {
    return detail::differentiate("hessian", *this, theta, {.order = 2}).hessian;
  }
  /// n x d: the score of each row, zero for one that was left out.
  [[nodiscard]] Eigen::MatrixXd row_scores(const Eigen::VectorXd& theta) const {
    return detail::differentiate("row_scores", *this, theta, {.order = 1, .by_row = true})
        .row_scores;
  }

  [[nodiscard]] bool admits(const Eigen::VectorXd& theta) const {
    check_size(scheme_->name, parameters(), theta);
    return in_domain(parameters(), theta) && detail::admits(model(), theta);
  }

  [[nodiscard]] evaluation evaluate(const Eigen::VectorXd& theta, const request& wanted) const {
    check_size(scheme_->name, parameters(), theta);
    wanted.check(scheme_->name, rows(), theta.size());
    if (!admits(theta)) {
      return evaluation::outside(wanted, rows(), theta.size());
    }
    if constexpr (!generic_model<Model>) {
      if (wanted.order > 0) {
        const auto row_values = [&](const Eigen::VectorXd& at) {
          return evaluate(at, {.by_row = true}).row_values;
        };
        return detail::finite_differences(row_values, parameters(), theta).evaluate(wanted);
      }
    }
    return detail::sum_terms(wanted.by_row ? state_->by_row : state_->in_total, share_, rows(),
                             theta, wanted);
  }

  /// The same model, components and weights on other rows of the same variables.
  [[nodiscard]] model_likelihood with_data(const Eigen::MatrixXd& y) const {
    return model_likelihood(model_, scheme_, y, focus_).share(share_.index, share_.count);
  }

  /// A likelihood that keeps at least the terms that read this variable.
  [[nodiscard]] model_likelihood involving(Index variable) const {
    detail::check_variable("involving", variable, data().cols());
    return {model_, scheme_, data(), variable};
  }

  /// One of `count` disjoint shares of the terms, whose evaluations add up to this likelihood's.
  [[nodiscard]] model_likelihood share(Index index, Index count) const {
    if (index < 0 || index >= count) {
      detail::refuse("share: there is no share ", index, " of ", count, "; they count from 0");
    }
    model_likelihood part = *this;
    part.share_ = {index, count};
    return part;
  }

  /// Data drawn from the model at theta, with the shape, coding and missing cells of `data()`.
  [[nodiscard]] Eigen::MatrixXd simulate(const Eigen::VectorXd& theta, generator& random) const
    requires simulable_model<Model>
  {
    Eigen::MatrixXd y = detail::simulate(model(), theta, rows(), data().cols(), random);
    if constexpr (requires { model().coded_like(y, data()); }) {
      y = model().coded_like(std::move(y), data());
    }
    for (Index k = 0; k < y.size(); ++k) {
      y(k) = std::isnan(data()(k)) ? data()(k) : y(k);
    }
    return y;
  }

  [[nodiscard]] std::vector<Eigen::VectorXd> starts() const {
    return detail::model_starts(model(), data(), parameters());
  }

  /// Throws if the data fail one of these checks.
  void check_data(const data_checks& checks = {}) const {
    detail::screen_data(model(), data(), variables(), checks);
  }

  [[nodiscard]] std::vector<scalar_prior> default_prior() const {
    return detail::model_prior(model(), data(), parameters());
  }

  [[nodiscard]] std::vector<std::string> warnings() const {
    if (rows_left_out() == 0) {
      return {};
    }
    return {detail::text(rows_left_out(), " of ", rows(),
                         " rows were left out: missing cells leave them no term")};
  }

 protected:
  model_likelihood(const Model& model, detail::scheme terms, const Eigen::MatrixXd& y)
      : model_likelihood(std::make_shared<const Model>(model),
                         std::make_shared<const detail::scheme>(std::move(terms)), y,
                         std::nullopt) {}

 private:
  struct state {
    weighted_rows data;
    detail::term_sets by_row;
    detail::term_sets in_total;  ///< the same sum, on fewer rows if the model can condense them
    Index rows_used = 0;
  };

  model_likelihood(std::shared_ptr<const Model> model, std::shared_ptr<const detail::scheme> terms,
                   const Eigen::MatrixXd& y, std::optional<Index> focus)
      : model_(std::move(model)), scheme_(std::move(terms)), focus_(focus) {
    detail::check_shape(scheme_->name, y, std::ssize(variables()));
    detail::check_support(scheme_->name, *model_, y);
    state built{{y, Eigen::VectorXd::Ones(y.rows())}, {}, {}};
    built.by_row = scheme_->build(built.data, focus_);
    built.in_total = condensed_terms(y).value_or(built.by_row);

    std::vector<bool> used(y.rows());
    for (const auto& set : built.by_row) {
      set->mark_used(used);
    }
    built.rows_used = std::count(used.begin(), used.end(), true);
    if (built.rows_used == 0 && !focus_) {
      detail::refuse(scheme_->name, ": missing cells leave none of the ", y.rows(),
                     " rows with a term");
    }
    state_ = std::make_shared<const state>(std::move(built));
  }

  /// Terms over the model's condensed complete rows and the other rows as they are, if that saves
  /// at least half of the rows.
  [[nodiscard]] std::optional<detail::term_sets> condensed_terms(const Eigen::MatrixXd& y) const {
    if constexpr (requires { model_->condense(y); }) {
      std::array<std::vector<Index>, 2> rows;  // complete, then the others
      for (Index i = 0; i < y.rows(); ++i) {
        rows[y.row(i).hasNaN() ? 1 : 0].push_back(i);
      }
      if (2 * std::ssize(rows[0]) <= y.rows()) {
        return std::nullopt;
      }
      const weighted_rows fewer = model_->condense(detail::take_rows(y, rows[0]));
      detail::check_condensed(fewer, y.cols());
      if (2 * (fewer.y.rows() + std::ssize(rows[1])) > y.rows()) {
        return std::nullopt;
      }
      detail::term_sets sets = scheme_->build(fewer, focus_);
      if (!rows[1].empty()) {
        const detail::term_sets rest = scheme_->build(
            {detail::take_rows(y, rows[1]), Eigen::VectorXd::Ones(std::ssize(rows[1]))}, focus_);
        sets.insert(sets.end(), rest.begin(), rest.end());
      }
      return sets;
    }
    return std::nullopt;
  }

  std::shared_ptr<const Model> model_;
  std::shared_ptr<const detail::scheme> scheme_;
  std::optional<Index> focus_;
  detail::share share_;
  std::shared_ptr<const state> state_;
};

}  // namespace complik
