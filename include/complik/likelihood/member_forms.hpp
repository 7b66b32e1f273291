#pragma once

#include <Eigen/Core>
#include <array>
#include <complik/core/field.hpp>
#include <complik/core/member_names.hpp>
#include <complik/core/model.hpp>
#include <complik/core/priors.hpp>
#include <complik/core/stages.hpp>
#include <complik/likelihood/row_gradients.hpp>
#include <concepts>
#include <ranges>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

// The form that each optional member of a model must have. Each concept holds if the member is
// right or absent.

namespace complik::detail::form {

template <class T>
concept fixed_array = std::derived_from<T, std::array<typename T::value_type, array_size<T>>>;

template <class R>
concept indices = std::ranges::input_range<R> && std::integral<std::ranges::range_value_t<R>>;

template <class R>
concept fixed_indices = fixed_array<std::remove_cvref_t<R>> && indices<R>;

template <class R>
concept fixed_numbers =
    fixed_array<std::remove_cvref_t<R>> && (array_size<std::remove_cvref_t<R>> > 0) &&
    number<std::ranges::range_value_t<R>>;

/// A stand-in for the numbers that a generic member must take besides doubles.
using varying = dual<double, 1, 1>;

/// Takes the address of a static constexpr bool, and nothing else.
template <const bool* Flag>
using flag = std::bool_constant<*Flag>;

template <class M>
concept flags =
    (!declares::generic<M> || requires { typename flag<&M::generic>; }) &&
    (!declares::closed<M> || requires { typename flag<&M::closed>; }) &&
    (!declares::shared_constants<M> || requires { typename flag<&M::shared_constants>; });

// Braces forbid narrowing, so `({j}, {y})` compiles only where an integer comes before a double. A
// member with its arguments in that order would otherwise be called, with each one converted.

template <class M>
concept prepare = (!declares::prepare<M> && !requires(M model) { model.prepare(0.0); }) ||
    ((requires(const M& model) { model.prepare(0.0, Index{}); } ||
      (requires(const M& model) { model.prepare(0.0); } && !requires(M model) { model.prepare(0.0, Index{}); })) &&
     !requires(const M& model, unsigned char j, double y) { model.prepare({j}, {y}); } &&
     (std::is_arithmetic_v<prepared<M>> || fixed_numbers<prepared<M>>));

template <class M>
concept outside_support =
    !declares::outside_support<M> || requires(const M& model, unsigned char j, double y) {
      { model.outside_support(y, Index{}) } -> std::convertible_to<std::string_view>;
      requires !requires { model.outside_support({j}, {y}); };
    };

template <class M>
concept check_scale =
    !declares::check_scale<M> ||
    requires(const M& model, const Eigen::MatrixXd& y, const variable_names& names) {
      { model.check_scale(y, names) } -> std::same_as<void>;
    };

template <class M>
concept starts = !declares::starts<M> || requires(const M& model, const Eigen::MatrixXd& y) {
  { model.starts(y) } -> std::convertible_to<std::vector<Eigen::VectorXd>>;
};

template <class M>
concept default_prior =
    !declares::default_prior<M> || requires(const M& model, const Eigen::MatrixXd& y) {
      { model.default_prior(y) } -> std::convertible_to<std::vector<scalar_prior>>;
    };

template <class M>
concept simulate = !declares::simulate<M> || simulable_model<M>;

template <class M>
concept condense = !declares::condense<M> || requires(const M& model, const Eigen::MatrixXd& y) {
  { model.condense(y) } -> std::convertible_to<weighted_rows>;
};

template <class M>
concept pair_parameters = !declares::pair_parameters<M> || requires(const M& model, Index i) {
  { model.pair_parameters(i, i) } -> fixed_indices;
  { model.pair_parameters(i, i) } -> fixed_numbers;
};

template <class M>
concept pair_covariates = !declares::pair_covariates<M> || requires(const M& model, Index i) {
  { model.pair_covariates(i, i) } -> fixed_numbers;
};

template <class M, class S, class V>
concept takes_locals =
    requires(M& model, const argument_view<S, pair_inputs<std::remove_const_t<M>>::touched>& theta,
             const std::array<V, pair_inputs<std::remove_const_t<M>>::covariates>& at) {
      { model.pair_locals(theta, at) } -> fixed_numbers;
    };

template <class M>
concept pair_locals = (!declares::pair_locals<M> && !takes_locals<M, double, double>) ||
                      (takes_locals<const M, double, double> &&
                       (!generic_model<M> || takes_locals<const M, dual<pack, 1, 1>, pack>));

template <class M, class S>
concept takes_constants =
    requires(const M& model, const argument_view<S, pair_stages<M>::locals>& at) {
      { model.pair_constants(at) } -> std::destructible;
    };

template <class M>
concept pair_constants =
    !declares::pair_constants<M> ||
    (takes_constants<M, double> && (!generic_model<M> || takes_constants<M, varying>));

template <class M>
concept row_parameters =
    !declares::row_parameters<M> || requires(const M& model, std::span<const Index> variables) {
      { model.row_parameters(variables) } -> indices;
    };

template <class M, row_density Kind, class S>
concept takes_row_constants = requires(const M& model, argument_view<S, parameter_count<M>> theta) {
  requires !std::same_as<decltype(row_stages<M, Kind>::template constants_of<S>(model, theta, {})),
                         no_constants>;
  { row_stages<M, Kind>::template constants_of<S>(model, theta, {}) } -> std::destructible;
};

template <class M, row_density Kind>
concept row_constants =
    !((Kind == row_density::joint && declares::joint_constants<M>) ||
      (Kind == row_density::conditional && declares::conditional_constants<M>) ||
      (Kind == row_density::margin && declares::margin_constants<M>)) ||
    (takes_row_constants<M, Kind, double> &&
     (!generic_model<M> || takes_row_constants<M, Kind, varying>));

template <class M, row_density Kind, class S>
concept gives_gradient = std::invocable<
    std::add_lvalue_reference_t<decltype(gradient_at<Kind, M, S>(std::declval<M>(), {}, {}))>,
    std::span<const datum<M, double>>, Index, double, std::span<S>>;

template <class M, row_density Kind>
concept row_gradient = !((Kind == row_density::joint && declares::joint_gradient<M>) ||
                         (Kind == row_density::conditional && declares::conditional_gradient<M>)) ||
                       (gives_gradient<M, Kind, double> && gives_gradient<M, Kind, varying>);

template <class M>
concept margin_order =
    !requires(const M& model, unsigned char j, double x,
              argument_view<double, parameter_count<M>> theta) { model.margin({j}, {x}, theta); };

template <class M>
concept field_layout = requires(const M& model, Index j) {
  { model.own_parameters(j, j) } -> fixed_indices;
  { model.couplings(j) } -> std::convertible_to<std::vector<coupling>>;
};

template <class M, class S>
concept takes_own = requires(const M& model, const std::array<S, own_count<M>>& own) {
  { model.own_constants(own) } -> std::destructible;
};

template <class M>
concept own_constants = !declares::own_constants<M> ||
                        (takes_own<M, double> && (!generic_model<M> || takes_own<M, varying>));

}  // namespace complik::detail::form
