#pragma once

#include <array>
#include <complik/core/field.hpp>
#include <complik/core/member_names.hpp>
#include <complik/core/model.hpp>
#include <complik/core/stages.hpp>
#include <complik/likelihood/accumulator.hpp>
#include <complik/likelihood/member_forms.hpp>
#include <span>
#include <type_traits>

// Stops compilation at the first slip in a model, with one sentence. A density and its stages are
// checked by the likelihoods that would use them.

namespace complik::detail {

template <class M, row_density Kind>
concept row_model_of = row_stages<M, Kind>::template callable<double, double> &&
                       (Kind != row_density::margin || form::margin_order<M>);

template <class M>
concept keeps_pair_promise =
    !generic_model<M> || pair_stages<M>::template callable<pack, form::varying>;
template <class M, row_density Kind>
concept keeps_row_promise =
    !generic_model<M> || row_stages<M, Kind>::template callable<pack, form::varying>;
template <class M>
concept keeps_field_promise = !generic_model<M> || callable_field<M, pack, form::varying>;

/// The members that every likelihood uses.
template <class M>
consteval bool has_sound_basics() {
  if constexpr (!std::copy_constructible<M>) {
    static_assert(false, "complik: a model must be copyable (see docs/writing-a-model.md)");
  } else if constexpr (!model_type<M>) {
    static_assert(
        false,
        "complik: a model needs the member parameters() const or parameters(names) const, which "
        "returns a std::array or std::vector of complik::parameter (see docs/writing-a-model.md)");
  } else if constexpr (!form::flags<M>) {
    static_assert(false,
                  "complik: generic, closed and shared_constants must each be declared static "
                  "constexpr bool (see docs/writing-a-model.md)");
  } else if constexpr (!form::prepare<M>) {
    static_assert(
        false,
        "complik: the model's prepare must be prepare(double y) const or prepare(double y, Index "
        "j) const, and return a double or a std::array of doubles (see docs/writing-a-model.md)");
  } else if constexpr (!form::outside_support<M>) {
    static_assert(false,
                  "complik: the model's outside_support must be outside_support(double y, Index j) "
                  "const, and return a string (see docs/writing-a-model.md)");
  } else if constexpr (!form::check_scale<M>) {
    static_assert(
        false,
        "complik: the model's check_scale must be void check_scale(const Eigen::MatrixXd& y, const "
        "complik::variable_names& names) const (see docs/writing-a-model.md)");
  } else if constexpr (!form::starts<M>) {
    static_assert(false,
                  "complik: the model's starts must be starts(const Eigen::MatrixXd& y) const, and "
                  "return a std::vector<Eigen::VectorXd> (see docs/writing-a-model.md)");
  } else if constexpr (!form::default_prior<M>) {
    static_assert(
        false,
        "complik: the model's default_prior must be default_prior(const Eigen::MatrixXd& y) const, "
        "and return a std::vector<complik::scalar_prior> (see docs/writing-a-model.md)");
  } else if constexpr (!form::simulate<M>) {
    static_assert(false,
                  "complik: the model's simulate must be simulate(const Eigen::VectorXd& theta, "
                  "Index rows, Index variables, complik::generator& random) const, and return an "
                  "Eigen::MatrixXd (see docs/writing-a-model.md)");
  } else if constexpr (!form::condense<M>) {
    static_assert(false,
                  "complik: the model's condense must be condense(const Eigen::MatrixXd& y) const, "
                  "and return complik::weighted_rows (see docs/writing-a-model.md)");
  } else {
    return has_sound_admits<M>();
  }
  return false;
}

template <model_type M>
consteval bool has_sound_pair() {
  if constexpr (!form::pair_parameters<M>) {
    static_assert(false,
                  "complik: the model's pair_parameters must be pair_parameters(Index i, Index j) "
                  "const, and return a std::array of Index (see docs/writing-a-model.md)");
  } else if constexpr (!form::pair_covariates<M>) {
    static_assert(false,
                  "complik: the model's pair_covariates must be pair_covariates(Index i, Index j) "
                  "const, and return a std::array of doubles (see docs/writing-a-model.md)");
  } else if constexpr (!form::pair_locals<M>) {
    static_assert(
        false,
        "complik: the model's pair_locals must be pair_locals(theta, covariates) const, and return "
        "a std::array; in a generic model it takes and returns auto (see docs/writing-a-model.md)");
  } else if constexpr (declares::pair_covariates<M> && !pair_stages<M>::has_locals) {
    static_assert(
        false,
        "complik: the model has pair_covariates, which only the member pair_locals(theta, "
        "covariates) const receives; add that (see docs/writing-a-model.md)");
  } else if constexpr (!form::pair_constants<M>) {
    static_assert(
        false,
        "complik: the model's pair_constants must be pair_constants(locals) const, and return a "
        "value; in a generic model it takes and returns auto (see docs/writing-a-model.md)");
  } else if constexpr (!pair_model<M>) {
    static_assert(
        false,
        "complik: a pairwise likelihood needs the model's member pair(x, y, theta) const, which "
        "returns a log density and takes the result of any pair_constants last; a max-stable "
        "dependence has parts in its place (see docs/writing-a-model.md)");
  } else if constexpr (generic_model<M> && (pair_stages<M>::locals < 1 ||
                                            pair_stages<M>::locals > accumulator::most_locals)) {
    static_assert(false,
                  "complik: a generic pair density takes at most 9 parameters, counted at compile "
                  "time: return a std::array from parameters(), or add pair_parameters or "
                  "pair_locals (see docs/writing-a-model.md)");
  } else if constexpr (!keeps_pair_promise<M>) {
    static_assert(
        false,
        "complik: the model says generic = true, so pair must take and return auto, not double, "
        "and call complik::log, not std::log, and so on (see docs/writing-a-model.md)");
  } else {
    return true;
  }
  return false;
}

template <model_type M, row_density Kind>
consteval bool has_sound_row() {
  if constexpr (!form::row_parameters<M>) {
    static_assert(
        false,
        "complik: the model's row_parameters must be row_parameters(std::span<const Index> "
        "variables) const, and return a std::vector<Index> (see docs/writing-a-model.md)");
  } else if constexpr (!form::row_constants<M, Kind>) {
    static_assert(false,
                  "complik: the model's joint_constants, conditional_constants or margin_constants "
                  "must take (theta, std::span<const Index> variables), be const and return a "
                  "value; in a generic model theta is auto (see docs/writing-a-model.md)");
  } else if constexpr (!form::row_gradient<M, Kind>) {
    static_assert(false,
                  "complik: the model's joint_gradient or conditional_gradient must take (theta, "
                  "variables), with theta a span of any number type, be const and return a "
                  "function of (y, j, weight, sum) (see docs/writing-a-model.md)");
  } else if constexpr (Kind == row_density::joint && !row_model_of<M, Kind>) {
    static_assert(false,
                  "complik: this likelihood needs the model's member joint(y, theta) const, which "
                  "returns the log density of a row and takes the result of any joint_constants "
                  "last (see docs/writing-a-model.md)");
  } else if constexpr (Kind == row_density::conditional && !row_model_of<M, Kind>) {
    static_assert(false,
                  "complik: this likelihood needs the model's member conditional(y, j, theta) "
                  "const, which returns the log density of y[j] given the rest and takes the "
                  "result of any conditional_constants last (see docs/writing-a-model.md)");
  } else if constexpr (!row_model_of<M, Kind>) {
    static_assert(false,
                  "complik: this likelihood needs the model's member margin(x, j, theta) const, "
                  "which returns the log density of variable j and takes the result of any "
                  "margin_constants last (see docs/writing-a-model.md)");
  } else if constexpr (!keeps_row_promise<M, Kind>) {
    static_assert(false,
                  "complik: the model says generic = true, so joint, conditional and margin must "
                  "take and return auto, not double, and call complik::log, not std::log, and so "
                  "on (see docs/writing-a-model.md)");
  } else {
    return true;
  }
  return false;
}

template <model_type M>
consteval bool has_sound_field() {
  if constexpr (!form::field_layout<M>) {
    static_assert(false,
                  "complik: a Markov field needs own_parameters(Index j, Index variables) const, "
                  "which returns a std::array of Index, and couplings(Index variables) const, "
                  "which returns a std::vector<complik::coupling> (see docs/fields-and-tables.md)");
  } else if constexpr (!form::own_constants<M>) {
    static_assert(
        false,
        "complik: the field's own_constants must be own_constants(own) const, and return a value; "
        "in a generic model it takes and returns auto (see docs/fields-and-tables.md)");
  } else if constexpr (!field_model<M>) {
    static_assert(false,
                  "complik: a Markov field needs statistic(y, own) const and given(y, predictor, "
                  "own) const, which return numbers (see docs/fields-and-tables.md)");
  } else if constexpr (!keeps_field_promise<M>) {
    static_assert(false,
                  "complik: the model says generic = true, so statistic and given must take and "
                  "return auto, not double (see docs/fields-and-tables.md)");
  } else {
    return true;
  }
  return false;
}

template <model_type M>
consteval bool has_some_density() {
  if constexpr (!(joint_model<M> || pair_model<M> || margin_model<M> || conditional_model<M>)) {
    static_assert(
        false,
        "complik: composite_likelihood needs one of the model's members joint, pair, margin and "
        "conditional; a Markov field takes full_conditional (see docs/writing-a-model.md)");
  } else {
    return true;
  }
  return false;
}

// What each likelihood asks of its model. A concept stops at the first part that fails.

template <class M>
concept serves_joint = has_sound_basics<M>() && has_sound_row<M, row_density::joint>();

/// Where the model has no density of its own, a closed model's joint one stands in.
template <class M, bool Declared, row_density Kind>
concept has_own_or_joint = ((Declared || !closed_model<M>) && has_sound_row<M, Kind>()) ||
                           (!Declared && closed_model<M> && has_sound_row<M, row_density::joint>());

template <class M>
concept serves_pairs =
    has_sound_basics<M>() &&
    (((declares::pair<M> || !closed_model<M>) && has_sound_pair<M>()) ||
     (!declares::pair<M> && closed_model<M> && has_sound_row<M, row_density::joint>()));

template <class M>
concept serves_pairs_and_margins =
    serves_pairs<M> && has_own_or_joint<M, declares::margin<M>, row_density::margin>;

template <class M>
concept meant_as_field = declares::own_parameters<M> ||
                         (declares::couplings<M> && !declares::conditional<M> && !closed_model<M>);

template <class M>
concept serves_conditionals =
    has_sound_basics<M>() &&
    ((meant_as_field<M> && has_sound_field<M>()) ||
     (!meant_as_field<M> &&
      has_own_or_joint<M, declares::conditional<M>, row_density::conditional>));

template <class M>
concept serves_components =
    has_sound_basics<M>() && (!declares::pair<M> || has_sound_pair<M>()) &&
    (!declares::joint<M> || has_sound_row<M, row_density::joint>()) &&
    (!declares::margin<M> || has_sound_row<M, row_density::margin>()) &&
    (!declares::conditional<M> || has_sound_row<M, row_density::conditional>()) &&
    has_some_density<M>();

/// Takes the place of a model whose slip has been reported, so that no other error follows.
struct reported_model {
  reported_model(const auto& /*model*/) {}

  static constexpr bool closed = true;
  static std::array<parameter, 1> parameters() { return {}; }
  static double joint(std::span<const double> /*y*/, std::span<const double> /*theta*/) {
    return not_a_number;
  }
};

template <class Model, bool Sound>
using checked_model = std::conditional_t<Sound, Model, reported_model>;

}  // namespace complik::detail
