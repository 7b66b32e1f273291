#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <bit>
#include <complik/core/evaluation.hpp>
#include <complik/core/parallel.hpp>
#include <complik/likelihood/accumulator.hpp>
#include <complik/likelihood/table.hpp>
#include <complik/math/elementary.hpp>
#include <concepts>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

// The one evaluation loop. Every likelihood is a list of term sets; a term set is a grid of
// components by rows; the grid is cut into chunks that depend on its size alone, and chunks are
// added in a fixed order.

namespace complik::detail {

/// The most rows that a chunk has when results are by row.
inline constexpr Index strip_height = 256;

struct chunk {
  Index first_component;
  Index last_component;
  Index first_row;  ///< a multiple of the widest pack
  Index last_row;
};

/// Components of one kind over the rows of one table.
class term_set {
 public:
  /// `cost` is a row's work over all components, in units of one pair's term.
  term_set(std::shared_ptr<const table> data, Index components, Index cost)
      : data_(std::move(data)), components_(components), cost_(cost) {}
  virtual ~term_set() = default;

  [[nodiscard]] const table& data() const { return *data_; }
  [[nodiscard]] Index components() const { return components_; }
  [[nodiscard]] Index cost() const { return cost_; }

  virtual void add(const Eigen::VectorXd& theta, const chunk& part, accumulator& sums) const = 0;

  /// Sets the flags of the data's rows that have a term here.
  virtual void mark_used(std::vector<bool>& used) const = 0;

 private:
  std::shared_ptr<const table> data_;
  Index components_;
  Index cost_;
};

using term_sets = std::vector<std::shared_ptr<const term_set>>;

/// The lanes that the terms of this order run on.
template <model_type Model, int Order>
using lanes_for = std::conditional_t<Order == 0, wide_lanes<Model>, narrow_lanes<Model>>;

/// Calls run.operator()<Order>(). A model of doubles is only ever asked for values.
template <model_type Model, std::copy_constructible Run>
void with_order([[maybe_unused]] int order, const Run& run) {
  if constexpr (generic_model<Model>) {
    if (order > 0) {
      order == 1 ? run.template operator()<1>() : run.template operator()<2>();
      return;
    }
  }
  run.template operator()<0>();
}

/// The term times its weight, and zero where that is, whatever the term.
template <number T, plain V>
[[nodiscard]] inline T weighted(const T& term, const V& weight) {
  return select(weight != 0.0, term * weight, 0.0);
}

/// Evaluates one component over a chunk's rows, a row a lane, and leaves in `sums.parts` either
/// each row's dual parts or their totals.
template <number T, std::invocable<Index> Term, std::invocable<Index> Weight>
[[gnu::flatten]] void sum_rows(const chunk& part, const Term& term, const Weight& weight,
                               accumulator& sums) {
  using V = std::invoke_result_t<Weight, Index>;
  constexpr Index count = sizeof(T) / sizeof(V);
  const bool by_row = sums.by_row();
  const Index length = sums.length();
  double* const out = sums.parts(count);
  constexpr bool multiplies = plain<T> && is_log_plus<std::invoke_result_t<Term, Index>>;
  T total(0.0);
  [[maybe_unused]] V product = 1.0;  // its logarithm belongs to the total
  for (Index row = part.first_row; row < part.last_row; row += lanes<V>) {
    const auto density = term(row);
    const V w = weight(row);
    if constexpr (multiplies) {
      const V next = select(w != 0.0, product * density.factor, product);
      if (!by_row && all(next > 1e-200 && next < 1e200 && w * w == w)) {
        total += select(w != 0.0, density.rest, 0.0);
        product = next;
        continue;
      }
      total += by_row ? V(0.0) : log(std::exchange(product, 1.0));
    }
    const T share = weighted(T(value_of(density)), w);
    if (by_row) {
#pragma GCC unroll 64
      for (Index k = 0; k < count; ++k) {
        store(out + k * length + (row - part.first_row), parts_of(share)[k]);
      }
    } else {
      total += share;
    }
  }
  if (!by_row) {
    if constexpr (multiplies) {
      total += log(product);
    }
#pragma GCC unroll 64
    for (Index k = 0; k < count; ++k) {
      out[k] = sum_lanes(parts_of(total)[k]);
    }
  }
}

/// How many chunks this much work is worth, when each must clear and add `result_size` sums.
[[nodiscard]] inline Index chunk_count(Index work, Index result_size) {
  constexpr Index grain = 16384;  // tens of microseconds, which pays for waking a thread
  const auto worthwhile = static_cast<std::size_t>(work / std::max(grain, 4 * result_size));
  return static_cast<Index>(std::bit_floor(std::clamp<std::size_t>(worthwhile, 1, 64)));
}

/// The start of piece k when `count` things are cut into pieces of whole packs.
[[nodiscard]] inline Index cut(Index count, Index pieces, Index k) {
  return std::min(count, padded(count * k / pieces));
}

inline void add_totals(const term_set& terms, const Eigen::VectorXd& theta, const request& wanted,
                       accumulator& sums) {
  const Index rows = terms.data().rows();
  const Index chunks = chunk_count(rows * terms.cost() * (1 + wanted.order),
                                   accumulator::width(wanted, theta.size()));
  if (chunks == 1) {
    terms.add(theta, {0, terms.components(), 0, rows}, sums);
    return;
  }
  // Long columns are cut first, which keeps a chunk's data in cache.
  const Index shortest = terms.components() < chunks ? 128 : 1024;
  const Index down = std::clamp<Index>(rows / shortest, 1, chunks);
  const Index across = std::min(chunks / down, terms.components());
  sums += parallel_sum(0, down * across, [&](Index k) {
    accumulator share(wanted, theta.size(), {});
    terms.add(
        theta,
        {terms.components() * (k % across) / across, terms.components() * (k % across + 1) / across,
         cut(rows, down, k / across), cut(rows, down, k / across + 1)},
        share);
    return share;
  });
}

inline void add_rows(const term_set& terms, const Eigen::VectorXd& theta, const request& wanted,
                     evaluation& result) {
  const Index rows = terms.data().rows();
  const Index strips = (rows + strip_height - 1) / strip_height;
  const Index row_cost = terms.cost() * (1 + wanted.order);
  const Index down = std::min(strips, chunk_count(rows * row_cost, 1));
  const Index height = std::min(rows, strip_height);
  const Index across =
      std::min(terms.components(),
               chunk_count(height * row_cost, height * accumulator::width(wanted, theta.size())));
  parallel_for(down, [&](Index task) {
    for (Index s = strips * task / down; s < strips * (task + 1) / down; ++s) {
      const Index first = s * strip_height;
      const Index last = std::min(rows, first + strip_height);
      const auto source = std::span(terms.data().source()).subspan(first, last - first);
      parallel_sum(0, across, [&](Index k) {
        accumulator share(wanted, theta.size(), source);
        terms.add(
            theta,
            {terms.components() * k / across, terms.components() * (k + 1) / across, first, last},
            share);
        return share;
      }).add_to(result);
    }
  });
}

/// The sum of all terms at a theta inside the domain. `rows` is the number of rows of the data.
[[nodiscard]] inline evaluation sum_terms(const term_sets& sets, Index rows,
                                          const Eigen::VectorXd& theta, const request& wanted) {
  evaluation result = evaluation::zero(wanted, rows, theta.size());
  if (wanted.by_row) {
    for (const auto& terms : sets) {
      add_rows(*terms, theta, wanted, result);
    }
    result.value = result.row_values.sum();
  } else {
    accumulator sums(wanted, theta.size(), {});
    for (const auto& terms : sets) {
      add_totals(*terms, theta, wanted, sums);
    }
    sums.add_to(result);
  }
  return result;
}

}  // namespace complik::detail
