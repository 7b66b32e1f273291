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

  [[nodiscard]] Index components() const { return last_component - first_component; }
  [[nodiscard]] Index rows() const { return last_row - first_row; }
};

/// Components of one kind over the rows of one table.
class term_set {
 public:
  /// `cost` is a row's work over all components, in units of one pair's term.
  term_set(std::shared_ptr<const data_table> data, Index components, Index cost)
      : data_(std::move(data)), components_(components), cost_(cost) {}
  virtual ~term_set() = default;

  [[nodiscard]] const data_table& data() const { return *data_; }
  [[nodiscard]] Index components() const { return components_; }
  [[nodiscard]] Index cost() const { return cost_; }

  virtual void add(const Eigen::VectorXd& theta, const chunk& part, accumulator& sums) const = 0;

  /// Sets the flags of the data's rows that have a term here.
  virtual void mark_used(std::vector<bool>& used) const = 0;

  /// Adds each term's weight to the cells of the data that are its responses.
  virtual void add_weights(Eigen::MatrixXd& cells) const = 0;

 private:
  std::shared_ptr<const data_table> data_;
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
[[gnu::flatten]] void sum_rows(const chunk& rows, const Term& given_term,
                               const Weight& given_weight, accumulator& sums) {
  // No store can reach a copy, so what does not vary by row is computed once.
  const chunk part = rows;
  const Term term = given_term;
  const Weight weight = given_weight;
  using V = std::invoke_result_t<Weight, Index>;
  constexpr Index count = sizeof(T) / sizeof(V);
  const bool by_row = sums.by_row();
  const Index length = sums.length();
  double* const out = sums.parts(count);
  using density_type = std::invoke_result_t<Term, Index>;
  constexpr bool multiplies = is_log_plus<density_type>;
  T total(0.0);
  [[maybe_unused]] V product = 1.0;  // its logarithm belongs to the total
  for (Index row = part.first_row; row < part.last_row; row += lanes<V>) {
    const V w = weight(row);
    // With one lane, a term that a missing cell removes is not evaluated at all.
    const auto density = lanes<V> == 1 && !any(w != 0.0) ? density_type{} : term(row);
    T share;
    if constexpr (multiplies) {
      share = density.less_logarithm();
      const V factor = primal(density.factor);
      const V next = select(w != 0.0, product * factor, product);
      if (!by_row && all(next > 1e-200 && next < 1e200 && w * w == w)) {
        total += select(w != 0.0, share, 0.0);
        product = next;
        continue;
      }
      total += by_row ? V(0.0) : log(std::exchange(product, 1.0));
      share += log(factor);
    } else {
      share = density;
    }
    share = weighted(share, w);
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

/// The start of piece k when `count` rows are cut into pieces of whole packs.
[[nodiscard]] inline Index cut(Index count, Index pieces, Index k) {
  return std::min(count, padded(count * k / pieces));
}

/// One cell of a chunk that is cut into `down` ranges of rows by `across` ranges of components.
[[nodiscard]] inline chunk cell_of(const chunk& whole, Index down, Index across, Index k) {
  return {whole.first_component + whole.components() * (k % across) / across,
          whole.first_component + whole.components() * (k % across + 1) / across,
          whole.first_row + cut(whole.rows(), down, k / across),
          whole.first_row + cut(whole.rows(), down, k / across + 1)};
}

/// The work of a row of a chunk.
[[nodiscard]] inline Index row_cost(const term_set& terms, const chunk& part, int order) {
  return terms.cost() * part.components() / terms.components() * (1 + order);
}

inline void add_totals(const term_set& terms, const chunk& whole, const Eigen::VectorXd& theta,
                       const request& wanted, accumulator& sums) {
  const Index chunks = chunk_count(whole.rows() * row_cost(terms, whole, wanted.order),
                                   accumulator::width(wanted, theta.size()));
  if (chunks == 1) {
    terms.add(theta, whole, sums);
    return;
  }
  // Long columns are cut first, which keeps a chunk's data in cache.
  const Index shortest = whole.components() < chunks ? 128 : 1024;
  const Index down = std::clamp<Index>(whole.rows() / shortest, 1, chunks);
  const Index across = std::min(chunks / down, whole.components());
  sums += parallel_sum(0, down * across, [&](Index k) {
    accumulator cell(wanted, theta.size(), {});
    terms.add(theta, cell_of(whole, down, across, k), cell);
    return cell;
  });
}

inline void add_rows(const term_set& terms, const chunk& whole, const Eigen::VectorXd& theta,
                     const request& wanted, evaluation& result) {
  const Index strips = (whole.rows() + strip_height - 1) / strip_height;
  const Index cost = row_cost(terms, whole, wanted.order);
  const Index down = std::min(strips, chunk_count(whole.rows() * cost, 1));
  const Index height = std::min(whole.rows(), strip_height);
  const Index across =
      std::min(whole.components(),
               chunk_count(height * cost, height * accumulator::width(wanted, theta.size())));
  parallel_for(down, [&](Index task) {
    for (Index s = strips * task / down; s < strips * (task + 1) / down; ++s) {
      chunk strip = whole;
      strip.first_row += s * strip_height;
      strip.last_row = std::min(whole.last_row, strip.first_row + strip_height);
      const auto source = std::span(terms.data().source()).subspan(strip.first_row, strip.rows());
      parallel_sum(0, across, [&](Index k) {
        accumulator cell(wanted, theta.size(), source);
        terms.add(theta, cell_of(strip, 1, across, k), cell);
        return cell;
      }).add_to(result);
    }
  });
}

/// One of `count` disjoint shares of a likelihood's terms.
struct share {
  Index index = 0;
  Index count = 1;

  /// Its chunk of the k-th term set: a range of the components or, if they are few, of the rows.
  [[nodiscard]] chunk of(const term_set& terms, Index k) const {
    const chunk all{0, terms.components(), 0, terms.data().rows()};
    if (count == 1) {
      return all;
    }
    const Index turn = (index + k) % count;  // so that many small sets do not all fall to one share
    return all.components() >= 8 * count ? cell_of(all, 1, count, turn)
                                         : cell_of(all, count, 1, turn);
  }
};

/// The sum of the terms at a theta inside the domain. `rows` is the number of rows of the data.
[[nodiscard]] inline evaluation sum_terms(const term_sets& sets, share mine, Index rows,
                                          const Eigen::VectorXd& theta, const request& wanted) {
  evaluation result = evaluation::zero(wanted, rows, theta.size());
  accumulator totals = wanted.by_row ? accumulator() : accumulator(wanted, theta.size(), {});
  for (Index k = 0; k < std::ssize(sets); ++k) {
    const chunk part = mine.of(*sets[k], k);
    if (part.rows() > 0) {
      wanted.by_row ? add_rows(*sets[k], part, theta, wanted, result)
                    : add_totals(*sets[k], part, theta, wanted, totals);
    }
  }
  if (wanted.by_row) {
    result.value = result.row_values.sum();
  } else {
    totals.add_to(result);
  }
  return result;
}

}  // namespace complik::detail
