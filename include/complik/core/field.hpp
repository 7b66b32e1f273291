#pragma once

#include <algorithm>
#include <array>
#include <complik/core/errors.hpp>
#include <complik/core/model.hpp>
#include <complik/core/pair_order.hpp>
#include <complik/core/stages.hpp>
#include <concepts>
#include <utility>
#include <vector>

// A Markov field whose variables meet only in products of one statistic each,
//
//   log f(y) = sum_j h(y_j; own_j) + sum_{j<k} coupling_jk s(y_j; own_j) s(y_k; own_k) - log C,
//
// so that y_j depends on the rest through one linear predictor, sum_k coupling_jk s(y_k; own_k).
// Besides `parameters`, such a model has these members, and `full_conditional` needs no other:
//
//   own_parameters(j, variables)   a std::array of the few entries of theta that are own_j
//   couplings(variables)           a std::vector<coupling>; pairs that are left out have none
//   statistic(y, own)              s
//   given(y, predictor, own)       the log density of y_j given the rest
//   own_constants(own)             optional: the last two then receive its result in place of own
//
// Several variables, or several pairs, may name the same entry of theta.

namespace complik {

/// Two variables that interact, and the entry of theta that says how strongly.
struct coupling {
  Index first;
  Index second;
  Index entry;
};

/// Every pair, in the order (0, 1), (0, 2), ..., (1, 2), ..., with successive entries of theta.
[[nodiscard]] inline std::vector<coupling> all_couplings(Index variables, Index first_entry) {
  std::vector<coupling> pairs;
  detail::for_each_pair(variables, [&](Index j, Index k) {
    pairs.push_back({j, k, first_entry + std::ssize(pairs)});
  });
  return pairs;
}

/// A coupling as one of its two variables sees it.
struct field_neighbor {
  Index variable;
  Index entry;
};

using field_graph = std::vector<std::vector<field_neighbor>>;

/// Each variable's neighbors. Throws unless the couplings join distinct variables, each pair once.
[[nodiscard]] inline field_graph graph_of(const std::vector<coupling>& pairs, Index variables) {
  field_graph graph(variables);
  for (const auto& [j, k, entry] : pairs) {
    if (j == k || std::min(j, k) < 0 || std::max(j, k) >= variables) {
      detail::refuse("the coupling (", j, ", ", k, ") must join two different columns, which count",
                     " from 0 to ", variables - 1);
    }
    graph[j].push_back({k, entry});
    graph[k].push_back({j, entry});
  }
  std::vector<Index> seen_by(variables, -1);
  for (Index j = 0; j < variables; ++j) {
    for (const field_neighbor& other : graph[j]) {
      if (std::exchange(seen_by[other.variable], j) == j) {
        detail::refuse("the coupling (", j, ", ", other.variable, ") is listed twice");
      }
    }
  }
  return graph;
}

namespace detail {

template <model_type Model>
inline constexpr int own_count =
    array_size<decltype(std::declval<const Model&>().own_parameters(Index{}, Index{}))>;

template <model_type Model, number S, std::size_t K>
[[nodiscard]] auto own_constants(const Model& model, const std::array<S, K>& own) {
  if constexpr (requires { model.own_constants(own); }) {
    return model.own_constants(own);
  } else {
    return own;
  }
}

/// Whether a field's densities can be called with data in V and parameters in S.
template <class Model, class V, class S>
concept callable_field = requires(const Model& model, datum<Model, V> y, promoted<V, S> predictor,
                                  std::array<S, own_count<Model>> own) {
  { model.statistic(y, own_constants(model, own)) } -> number;
  { model.given(y, predictor, own_constants(model, own)) } -> row_value<row_density::conditional>;
};

}  // namespace detail

/// A model with the members listed at the top of this file.
template <class M>
concept field_model = model_type<M> && requires(const M& model, Index size) {
  model.own_parameters(size, size);
  { model.couplings(size) } -> std::convertible_to<std::vector<coupling>>;
} && detail::callable_field<M, double, double>;

}  // namespace complik
