#pragma once

#include <array>
#include <complik/core/argument_array.hpp>
#include <complik/core/model.hpp>
#include <complik/math/elementary.hpp>
#include <concepts>
#include <span>
#include <type_traits>
#include <utility>

// Calls to a model's densities and optional stages, and the concepts that say which it has. An
// absent stage passes its input on.

namespace complik {

namespace detail {

template <model_type Model>
[[nodiscard]] auto prepare(const Model& model, double y, [[maybe_unused]] Index variable) {
  if constexpr (requires { model.prepare(y, variable); }) {
    return model.prepare(y, variable);
  } else if constexpr (requires { model.prepare(y); }) {
    return model.prepare(y);
  } else {
    return y;
  }
}

template <model_type Model>
using prepared = decltype(prepare(std::declval<Model>(), 0.0, 0));

/// The numbers that a model's `prepare` makes of a datum; 0 if it leaves data as they are.
template <model_type Model>
inline constexpr int prepared_size = array_size<prepared<Model>>;

/// What a density receives for one variable.
template <model_type Model, number V>
using datum = std::conditional_t<prepared_size<Model> == 0, V, std::array<V, prepared_size<Model>>>;

/// A function's arguments as it receives them: an array if their number is fixed, else a span.
template <number S, int Count>
using argument_view = std::conditional_t<Count == 0, std::span<const S>, argument_array<S, Count>>;

/// What an absent `..._constants` stage gives. It is not passed to the density.
struct no_constants {};

template <model_type Model>
[[nodiscard]] auto pair_parameters(const Model& model, Index i, Index j) {
  if constexpr (requires { model.pair_parameters(i, j); }) {
    return model.pair_parameters(i, j);
  }
}

template <model_type Model>
[[nodiscard]] auto pair_covariates(const Model& model, Index i, Index j) {
  if constexpr (requires { model.pair_covariates(i, j); }) {
    return model.pair_covariates(i, j);
  } else {
    return std::array<double, 0>{};
  }
}

/// A density in single precision or in whole numbers would be a staircase in theta.
template <class T>
concept precise = !std::is_arithmetic_v<T> || (std::floating_point<T> && !std::same_as<T, float>);

template <class T>
concept pair_value = log_value<T> && precise<T>;

/// The sizes of what a model's `pair_locals` receives.
template <model_type Model>
struct pair_inputs {
  static constexpr int chosen = array_size<decltype(pair_parameters(std::declval<Model>(), 0, 0))>;
  /// The entries of theta that a pair depends on; 0 for all of a run-time number.
  static constexpr int touched = chosen > 0 ? chosen : parameter_count<Model>;
  static constexpr int covariates =
      array_size<decltype(pair_covariates(std::declval<Model>(), 0, 0))>;
};

/// The sizes and types that pass between a model's stages for pairs.
template <model_type Model>
struct pair_stages : pair_inputs<Model> {
  using pair_inputs<Model>::chosen;
  using pair_inputs<Model>::touched;
  using pair_inputs<Model>::covariates;

  static constexpr bool has_locals =
      requires(const Model& model, argument_view<double, touched> theta,
               std::array<double, covariates> at) { model.pair_locals(theta, at); };

  template <number S, plain V>
  [[nodiscard]] static auto locals_of(const Model& model, const argument_view<S, touched>& theta,
                                      const std::array<V, covariates>& at) {
    if constexpr (has_locals) {
      return model.pair_locals(theta, at);
    } else {
      return theta;
    }
  }

  static constexpr int locals =
      array_size<decltype(locals_of<double, double>(std::declval<Model>(), {}, {}))>;

  /// The locals of one pair, without derivatives.
  [[nodiscard]] static auto locals_at(const Model& model, const Eigen::VectorXd& theta, Index i,
                                      Index j) {
    argument_view<double, touched> entries{};
    if constexpr (touched == 0) {
      entries = {theta.data(), static_cast<std::size_t>(theta.size())};
    }
    for (int s = 0; s < touched; ++s) {
      Index entry = s;
      if constexpr (chosen > 0) {
        entry = pair_parameters(model, i, j)[s];
      }
      checked_entry(entry, theta.size(), "the pair (", i, ", ", j, ")");
      if constexpr (touched > 0) {
        entries[s] = theta[entry];
      }
    }
    return locals_of<double, double>(model, entries, pair_covariates(model, i, j));
  }

  static constexpr bool has_constants =
      requires(const Model& model, argument_view<double, locals> at) { model.pair_constants(at); };
  /// Whether one call of `pair_constants` serves every pair.
  static constexpr bool shares_constants = !has_constants || (chosen == 0 && !has_locals) ||
                                           requires { requires Model::shared_constants; };

  template <number S>
  [[nodiscard]] static auto constants_of(const Model& model, const argument_view<S, locals>& at) {
    if constexpr (has_constants) {
      return model.pair_constants(at);
    } else {
      return no_constants{};
    }
  }

  /// Whether the density can be called with data in V and locals in S.
  template <number V, number S>
  static constexpr bool callable =
      requires(const Model& model, datum<Model, V> x, argument_view<S, locals> at) {
        requires !has_constants;
        { model.pair(x, x, at) } -> pair_value;
      } || requires(const Model& model, datum<Model, V> x, argument_view<S, locals> at) {
        { model.pair(x, x, at, model.pair_constants(at)) } -> pair_value;
      };

  template <std::copyable Datum, std::copyable Locals, std::destructible Constants>
  [[nodiscard]] static auto density(const Model& model, const Datum& x, const Datum& y,
                                    const Locals& at, const Constants& constants) {
    if constexpr (has_constants) {
      return model.pair(x, y, at, constants);
    } else {
      return model.pair(x, y, at);
    }
  }
};

/// The densities that read a list of variables.
enum class row_density { joint, conditional, margin };

/// A uniform margin may return a bare 0.
template <class T, row_density Kind>
concept row_value = number<T> && (precise<T> || (Kind == row_density::margin && std::integral<T>));

template <model_type Model, row_density Kind>
struct row_stages {
  template <number S>
  using theta_type = argument_view<S, parameter_count<Model>>;

  template <number S>
  [[nodiscard]] static auto constants_of(const Model& model, const theta_type<S>& theta,
                                         std::span<const Index> variables) {
    if constexpr (Kind == row_density::joint &&
                  requires { model.joint_constants(theta, variables); }) {
      return model.joint_constants(theta, variables);
    } else if constexpr (Kind == row_density::conditional &&
                         requires { model.conditional_constants(theta, variables); }) {
      return model.conditional_constants(theta, variables);
    } else if constexpr (Kind == row_density::margin &&
                         requires { model.margin_constants(theta, variables); }) {
      return model.margin_constants(theta, variables);
    } else {
      return no_constants{};
    }
  }

  /// The density, or nothing if the model cannot be called so. `j` is the position in y of a
  /// conditional's variable, or a margin's variable.
  template <std::copyable Datum, std::destructible... Rest>
  [[nodiscard]] static auto call(const Model& model, std::span<const Datum> y,
                                 [[maybe_unused]] Index j, const Rest&... rest) {
    if constexpr (Kind == row_density::joint) {
      if constexpr (requires { model.joint(y, rest...); }) {
        return model.joint(y, rest...);
      }
    } else if constexpr (Kind == row_density::conditional) {
      if constexpr (requires { model.conditional(y, j, rest...); }) {
        return model.conditional(y, j, rest...);
      }
    } else if constexpr (requires { model.margin(y[0], j, rest...); }) {
      return model.margin(y[0], j, rest...);
    }
  }

  template <std::copyable Datum, std::copyable Theta, std::destructible Constants>
  [[nodiscard]] static auto density(const Model& model, std::span<const Datum> y, Index j,
                                    const Theta& theta, const Constants& constants) {
    if constexpr (std::same_as<Constants, no_constants>) {
      return call(model, y, j, theta);
    } else {
      return call(model, y, j, theta, constants);
    }
  }

  template <number V, number S>
  static constexpr bool callable =
      requires(const Model& model, std::span<const datum<Model, V>> y, theta_type<S> theta) {
        { density(model, y, 0, theta, constants_of<S>(model, theta, {})) } -> row_value<Kind>;
      };
};

}  // namespace detail

/// A model with `pair(x, y, theta)`, the log density of two variables.
template <class M>
concept pair_model = model_type<M> && detail::pair_stages<M>::template callable<double, double>;

/// A model with `joint(y, theta)`, the log density of a row.
template <class M>
concept joint_model =
    model_type<M> &&
    detail::row_stages<M, detail::row_density::joint>::template callable<double, double>;

/// A model with `conditional(y, j, theta)`, the log density of y[j] given the rest of y.
template <class M>
concept conditional_model =
    model_type<M> &&
    detail::row_stages<M, detail::row_density::conditional>::template callable<double, double>;

/// A model with `margin(x, j, theta)`, the log density of variable j.
template <class M>
concept margin_model =
    model_type<M> &&
    detail::row_stages<M, detail::row_density::margin>::template callable<double, double>;

/// A model with the density of every subset of its variables, from which all others follow.
template <class M>
concept subset_model = closed_model<M> && joint_model<M>;

}  // namespace complik
