#pragma once

#include <Eigen/Core>
#include <array>
#include <complik/core/errors.hpp>
#include <complik/core/member_names.hpp>
#include <complik/core/parameter.hpp>
#include <complik/core/random.hpp>
#include <concepts>
#include <cstdint>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

// A model is a copyable value with named parameters and the log densities that it has:
//
//   struct exchangeable {
//     static constexpr bool generic = true;  // leave out for a function of doubles
//     auto parameters() const {
//       return std::array{cl::parameter{"rho", cl::domain::interval(-1, 1)}};
//     }
//     auto pair(auto x, auto y, const auto& theta) const { return ...; }
//   };
//
// Its members are const and are called from several threads at once. docs/writing-a-model.md
// lists every density and every optional stage.

namespace complik {

/// One label a column of the data. Unless the user names them they are "1", "2", ...
using variable_names = std::vector<std::string>;

/// Rows that each count `weights[i]` times.
struct weighted_rows {
  Eigen::MatrixXd y;
  Eigen::VectorXd weights;
};

/// A type with `parameters()`, or `parameters(names)` if they depend on the data's columns. Either
/// returns a `std::array` or a `std::vector` of `parameter`.
template <class M>
concept model_type =
    std::copy_constructible<M> && (
                                      requires(const M& model) {
                                        { model.parameters()[0] } -> std::convertible_to<parameter>;
                                      } ||
                                      requires(const M& model, const variable_names& names) {
                                        {
                                          model.parameters(names)[0]
                                        } -> std::convertible_to<parameter>;
                                      });

/// A model that states that its densities take packs and duals as well as doubles.
template <class M>
concept generic_model = model_type<M> && requires { requires M::generic; };

/// A model that states that its `joint` and `conditional` hold for any subset of the variables.
template <class M>
concept closed_model = model_type<M> && requires { requires M::closed; };

/// A model that can draw rows x variables data at theta.
template <class M>
concept simulable_model = model_type<M> && requires(const M& model, const Eigen::VectorXd& theta,
                                                    Index size, generator& random) {
  { model.simulate(theta, size, size, random) } -> std::convertible_to<Eigen::MatrixXd>;
};

namespace detail {

/// N for a std::array of N, and otherwise 0.
template <class T>
inline constexpr int array_size = 0;
template <class T, std::size_t N>
inline constexpr int array_size<std::array<T, N>> = N;

/// The listed rows of y.
[[nodiscard]] inline Eigen::MatrixXd take_rows(const Eigen::MatrixXd& y,
                                               const std::vector<Index>& rows) {
  Eigen::MatrixXd taken(std::ssize(rows), y.cols());
  for (Index j = 0; j < y.cols(); ++j) {
    for (Index i = 0; i < taken.rows(); ++i) {
      taken(i, j) = y(rows[i], j);
    }
  }
  return taken;
}

[[nodiscard]] inline variable_names numbered_variables(Index count) {
  variable_names names;
  for (Index j = 1; j <= count; ++j) {
    names.push_back(std::to_string(j));
  }
  return names;
}

template <model_type Model>
[[nodiscard]] auto declared_parameters(const Model& model, const variable_names& names) {
  if constexpr (requires { model.parameters(names); }) {
    return model.parameters(names);
  } else {
    return model.parameters();
  }
}

/// The number of parameters if it is known at compile time, and otherwise 0.
template <model_type Model>
inline constexpr int parameter_count =
    array_size<decltype(declared_parameters(std::declval<const Model&>(), {}))>;

template <class M>
concept has_admits = requires(M& model, const Eigen::VectorXd& theta) {
  { +model.admits(theta) } -> std::integral;
};

/// Whether the model's `admits` is right or absent; if not, compilation stops with why.
template <model_type Model>
consteval bool has_sound_admits() {
  constexpr bool sound = has_admits<const Model> || !(declares::admits<Model> || has_admits<Model>);
  static_assert(sound,
                "complik: the model's admits must be bool admits(const Eigen::VectorXd& theta) "
                "const (see docs/writing-a-model.md)");
  return sound;
}

/// Whether theta meets the constraints that go beyond each parameter's own domain.
template <model_type Model>
[[nodiscard]] bool admits(const Model& model, const Eigen::VectorXd& theta) {
  if constexpr (has_sound_admits<Model>() && has_admits<const Model>) {
    return model.admits(theta);
  }
  return true;
}

/// An entry of theta that a model's member has named. Throws if there is none such.
template <printable... Words>
Index checked_entry(Index entry, Index parameters, const Words&... member) {
  if (entry < 0 || entry >= parameters) {
    refuse(member..., " gives entry ", entry, " of theta, which has ", parameters,
           "; entries count from 0");
  }
  return entry;
}

}  // namespace detail

/// A model's parameters for data with these columns.
template <model_type Model>
[[nodiscard]] std::vector<parameter> parameters_of(const Model& model,
                                                   const variable_names& names) {
  const auto declared = detail::declared_parameters(model, names);
  return {declared.begin(), declared.end()};
}

struct simulation_options {
  Index rows = 1;
  Index variables = 2;
  std::uint64_t seed = 1;
};

namespace detail {

template <simulable_model Model>
[[nodiscard]] Eigen::MatrixXd simulate(const Model& model, const Eigen::VectorXd& theta, Index rows,
                                       Index variables, generator& random) {
  if (rows < 1 || variables < 1) {
    refuse("simulate: ", rows, " rows of ", variables, " variables; both must be at least 1");
  }
  const std::vector<parameter> parameters = parameters_of(model, numbered_variables(variables));
  check_domain("simulate", parameters, theta);
  if (!admits(model, theta)) {
    refuse("simulate: the values of ", list_names(parameters), " do not together define a model");
  }
  const generator before = random;
  Eigen::MatrixXd y = model.simulate(theta, rows, variables, random);
  if (random == before) {  // the model drew from a copy, whose numbers must not come again
    random = make_generator(random());
  }
  if (y.rows() != rows || y.cols() != variables) {
    refuse("simulate: the model returned ", y.rows(), " rows of ", y.cols(), " variables, but ",
           rows, " rows of ", variables, " were asked for");
  }
  return y;
}

}  // namespace detail

/// Independent rows drawn from the model at theta.
template <simulable_model Model>
[[nodiscard]] Eigen::MatrixXd simulate(const Model& model, const Eigen::VectorXd& theta,
                                       const simulation_options& options) {
  generator random = make_generator(options.seed);
  return detail::simulate(model, theta, options.rows, options.variables, random);
}

}  // namespace complik
