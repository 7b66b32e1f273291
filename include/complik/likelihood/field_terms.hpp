#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <boost/container/small_vector.hpp>
#include <cmath>
#include <complik/core/field.hpp>
#include <complik/likelihood/field_chain.hpp>
#include <complik/likelihood/loop.hpp>
#include <memory>
#include <utility>
#include <vector>

namespace complik::detail {

/// Throws unless a field's members name entries of a theta of this size.
template <field_model Model>
[[nodiscard]] field_layout layout_of(const Model& model, Index variables, Index parameters) {
  field_layout layout{graph_of(model.couplings(variables), variables), own_count<Model>, {}};
  for (Index j = 0; j < variables; ++j) {
    for (const Index entry : model.own_parameters(j, variables)) {
      layout.own_entries.push_back(checked_entry(entry, parameters, "own_parameters"));
    }
    for (const field_neighbor& other : layout.graph[j]) {
      checked_entry(other.entry, parameters, "couplings");
    }
  }
  return layout;
}

/// Whether a row holds variable j and all its neighbors, which is what j's conditional reads.
[[nodiscard]] inline bool has_conditional(const Eigen::MatrixXd& y, Index row,
                                          const field_layout& layout, Index j) {
  return !std::isnan(y(row, j)) &&
         std::none_of(layout.graph[j].begin(), layout.graph[j].end(),
                      [&](const field_neighbor& k) { return std::isnan(y(row, k.variable)); });
}

/// The sum of w_j log f(y_j | the rest) for a Markov field, as one component.
template <field_model Model>
class field_terms final : public term_set {
  static constexpr int K = own_count<Model>;

 public:
  /// Each of the table's rows must have a term.
  field_terms(Model model, std::shared_ptr<const data_table> rows, const Eigen::MatrixXd& y,
              std::shared_ptr<const field_layout> layout, std::vector<double> weights)
      : term_set(std::move(rows), 1, cost_of(*layout)),
        model_(std::move(model)),
        layout_(std::move(layout)),
        weights_(std::move(weights)) {
    if (!data().complete()) {
      presence_.setZero(padded(data().rows()), y.cols());
      for (Index j = 0; j < y.cols(); ++j) {
        for (Index i = 0; i < data().rows(); ++i) {
          presence_(i, j) =
              has_conditional(y, data().source()[i], *layout_, j) ? data().weight()[i] : 0;
        }
      }
    }
  }

  void add(const Eigen::VectorXd& theta, const chunk& part, accumulator& sums) const override {
    with_order<Model>(sums.order(), [&]<int Order>() { add_order<Order>(theta, part, sums); });
  }

  void mark_used(std::vector<bool>& used) const override {
    for (const Index row : data().source()) {
      used[row] = true;
    }
  }

  void add_weights(Eigen::MatrixXd& cells) const override {
    for (Index j = 0; j < cells.cols(); ++j) {
      for (Index i = 0; i < data().rows(); ++i) {
        cells(data().source()[i], j) += weights_[j] * presence(j)[i];
      }
    }
  }

 private:
  /// Each row's weight in the conditional of variable j.
  [[nodiscard]] const double* presence(Index j) const {
    return data().complete() ? data().weight() : presence_.col(j).data();
  }

  [[nodiscard]] static Index cost_of(const field_layout& layout) {
    Index links = 0;
    for (const auto& neighbors : layout.graph) {
      links += std::ssize(neighbors);
    }
    return layout.variables() + links / 8;
  }

  template <int Order>
  void add_order(const Eigen::VectorXd& theta, const chunk& part, accumulator& sums) const {
    using S = differentiated<double, K + 1, Order>;
    using V = lanes_for<Model, Order>;
    const Index p = layout_->variables();
    boost::container::small_vector<decltype(own_constants(model_, std::array<S, K>{})), 8> owns;
    owns.reserve(p);
    for (Index j = 0; j < p; ++j) {
      std::array<S, K> own;
      for (int a = 0; a < K; ++a) {
        own[a] = variable<S>(theta[layout_->own(j, a)], a);
      }
      owns.push_back(own_constants(model_, own));
    }
    constexpr bool varying =
        !plain<decltype(model_.statistic(std::declval<datum<Model, V>>(), owns[0]))>;

    field_strip strip(*layout_, theta, part.last_row - part.first_row, varying, sums);
    for (Index first = part.first_row; first < part.last_row; first += field_strip::most_rows) {
      strip.move_to(first - part.first_row,
                    std::min(part.last_row - first, field_strip::most_rows));
      for (Index k = 0; k < p; ++k) {
        find_statistic<Order, varying>(k, owns[k], first, strip);
      }
      if constexpr (Order > 0) {
        strip.mark_zeros();
      }
      for (Index j = 0; j < p; ++j) {
        if (weights_[j] > 0) {
          find_term<Order>(j, owns[j], first, strip);
          strip.add_column(sums.value(), strip.term(0));
          if constexpr (Order > 0) {
            strip.add_derivatives<Order>(j);
          }
        }
      }
    }
  }

  template <number T, plain V>
  [[nodiscard]] static T variable(const V& value, [[maybe_unused]] int k) {
    if constexpr (plain<T>) {
      return value;
    } else {
      return T::variable(value, k);
    }
  }

  /// Stores a number's parts in successive columns of a strip.
  template <number T>
  static void store_parts(double* to, Index stride, const T& x) {
    const auto parts = parts_of(x);
    constexpr Index count = decltype(parts)::extent;
#pragma GCC unroll 64
    for (Index k = 0; k < count; ++k) {
      store(to + k * stride, parts[k]);
    }
  }

  template <int Order, bool Varying, std::copy_constructible Own>
  [[gnu::flatten]] void find_statistic(Index k, const Own own, Index first,
                                       field_strip& strip) const {
    using V = lanes_for<Model, Order>;
    using T = differentiated<V, K + 1, Varying ? Order : 0>;
    double* const out = strip.statistic(k, 0);
    const Index length = strip.length();
    const Index stride = strip.stride();
    for (Index i = 0; i < length; i += lanes<V>) {
      store_parts(out + i, stride,
                  T(model_.statistic(data().template at<Model, V>(first + i, k), own)));
    }
  }

  template <int Order, std::copy_constructible Own>
  [[gnu::flatten]] void find_term(Index j, const Own own, Index first, field_strip& strip) const {
    using V = lanes_for<Model, Order>;
    using T = differentiated<V, K + 1, Order>;
    double* const out = strip.term(0);
    const Index length = strip.length();
    const Index stride = strip.stride();
    const double* present = presence(j) + first;
    const double weight = weights_[j];
    strip.find_predictor(j);
    for (Index i = 0; i < length; i += lanes<V>) {
      const T term(model_.given(data().template at<Model, V>(first + i, j),
                                variable<T>(load<V>(out + i), K), own));
      store_parts(out + i, stride, weighted(term, weight * load<V>(present + i)));
    }
  }

  Model model_;
  std::shared_ptr<const field_layout> layout_;
  std::vector<double> weights_;
  Eigen::MatrixXd presence_;  ///< each term's row weight, if any cell is missing
};

/// The terms of a field over the rows that have any.
template <field_model Model>
[[nodiscard]] term_sets field_term_sets(const Model& model, const weighted_rows& rows,
                                        const std::shared_ptr<const field_layout>& layout,
                                        const std::vector<double>& weights) {
  std::vector<Index> source;
  for (Index i = 0; i < rows.y.rows(); ++i) {
    for (Index j = 0; j < rows.y.cols(); ++j) {
      if (weights[j] > 0 && has_conditional(rows.y, i, *layout, j)) {
        source.push_back(i);
        break;
      }
    }
  }
  if (source.empty()) {
    return {};
  }
  return {std::make_shared<const field_terms<Model>>(
      model, std::make_shared<const data_table>(model, rows, std::move(source)), rows.y, layout,
      weights)};
}

}  // namespace complik::detail
