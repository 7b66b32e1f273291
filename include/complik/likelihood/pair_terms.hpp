#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <complik/core/stages.hpp>
#include <complik/likelihood/loop.hpp>
#include <complik/likelihood/pair_locals.hpp>
#include <memory>
#include <utility>
#include <vector>

namespace complik::detail {

/// Sets the flags of the rows in which both variables of some pair are observed.
inline void mark_pairs_used(const data_table& data, const pair_list& pairs,
                            std::vector<bool>& used) {
  for (Index i = 0; i < data.rows(); ++i) {
    for (Index c = 0; c < pairs.size() && !used[data.source()[i]]; ++c) {
      used[data.source()[i]] =
          data.observed(pairs[c].first)[i] * data.observed(pairs[c].second)[i] != 0;
    }
  }
}

/// Gives the weights of a pair's terms from a row on: zero for padding and for a missing cell.
template <plain V>
[[nodiscard]] inline auto pair_presence(const data_table& data, const weighted_pair& pair) {
  return [weight = data.weight(), first = data.observed(pair.first),
          second = data.observed(pair.second)](Index row) {
    return load<V>(weight + row) * load<V>(first + row) * load<V>(second + row);
  };
}

inline void add_pair_weights(const data_table& data, const pair_list& pairs,
                             Eigen::MatrixXd& cells) {
  for (Index c = 0; c < pairs.size(); ++c) {
    const auto present = pair_presence<double>(data, pairs[c]);
    for (Index i = 0; i < data.rows(); ++i) {
      for (const Index j : {pairs[c].first, pairs[c].second}) {
        cells(data.source()[i], j) += pairs[c].weight * present(i);
      }
    }
  }
}

/// The sum of w_ij log f(y_i, y_j) over a list of pairs.
template <pair_model Model>
class pair_terms final : public term_set {
  using stages = pair_stages<Model>;
  static constexpr int K = stages::locals;

 public:
  pair_terms(Model model, std::shared_ptr<const data_table> data,
             std::shared_ptr<const pair_list> pairs)
      : term_set(std::move(data), pairs->size(), pairs->size()),
        model_(std::move(model)),
        pairs_(std::move(pairs)) {}

  void add(const Eigen::VectorXd& theta, const chunk& part, accumulator& sums) const override {
    with_order<Model>(sums.order(), [&]<int Order>() { add_order<Order>(theta, part, sums); });
  }

  void mark_used(std::vector<bool>& used) const override { mark_pairs_used(data(), *pairs_, used); }
  void add_weights(Eigen::MatrixXd& cells) const override {
    add_pair_weights(data(), *pairs_, cells);
  }

 private:
  template <int Order>
  void add_order(const Eigen::VectorXd& theta, const chunk& part, accumulator& sums) const {
    using V = lanes_for<Model, Order>;
    pair_locals<Model, Order> locals(model_, *pairs_, theta);
    const data_table& y = data();
    if constexpr (pair_locals<Model, Order>::group >= 4 && !stages::has_constants) {
      if (!sums.by_row() && 4 * y.rows() <= pair_locals<Model, Order>::group) {
        locals.for_each_group(
            part, [&](Index first, int count) { add_across_pairs(first, count, locals, sums); });
        return;
      }
    }
    locals.template for_each<K>(part, [&](const weighted_pair& pair, const auto& at,
                                          const auto& constants, const local_map& map) {
      const auto term = [&, at, first = y.reader<Model, V>(pair.first),
                         second = y.reader<Model, V>(pair.second)](Index row) {
        return stages::density(model_, first(row), second(row), at, constants);
      };
      sum_rows<differentiated<V, K, Order>>(part, term, pair_presence<V>(y, pair), sums);
      sums.add(pair.weight, map);
    });
  }

  /// Several pairs, a pair a lane, when there are too few rows to fill one.
  template <int Order>
  [[gnu::flatten]] void add_across_pairs(Index first, int count, pair_locals<Model, Order>& locals,
                                         accumulator& sums) const {
    using V = lanes_for<Model, Order>;
    using T = differentiated<V, K, Order>;
    const data_table& y = data();
    const auto pair_in = [last = count - 1,
                          pairs = &(*pairs_)[first]](int lane) -> const weighted_pair& {
      return pairs[std::min(lane, last)];
    };
    const V pair_weight =
        generate<V>([&](int lane) { return lane < count ? pair_in(lane).weight : 0; });
    const auto at = locals.template variables<V, K>(0);
    T total(0.0);
    for (Index row = 0; row < y.rows(); ++row) {
      const auto gather = [&](Index weighted_pair::* variable) {
        return make_datum<Model, V>([&](int k) {
          return generate<V>([&](int lane) { return y.column(pair_in(lane).*variable, k)[row]; });
        });
      };
      const V weight =
          pair_weight * (y.complete() ? V(y.weight()[row]) : generate<V>([&](int lane) {
            return pair_presence<double>(y, pair_in(lane))(row);
          }));
      const auto density = stages::density(model_, gather(&weighted_pair::first),
                                           gather(&weighted_pair::second), at, no_constants{});
      total += weighted(T(value_of(density)), weight);
    }
    if constexpr (Order == 0) {
      *sums.value() += sum_lanes(total);
    } else {
      std::array<lane_array<V>, T::size> by_lane;
      for (int k = 0; k < T::size; ++k) {
        by_lane[k] = to_lanes(total.parts[k]);
      }
      for (int lane = 0; lane < count; ++lane) {
        for (int k = 0; k < T::size; ++k) {
          sums.parts(T::size)[k] = by_lane[k][lane];
        }
        sums.add(1, locals.map(lane));
      }
    }
  }

  Model model_;
  std::shared_ptr<const pair_list> pairs_;
};

}  // namespace complik::detail
