#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <complik/likelihood/margin_cells.hpp>
#include <complik/likelihood/pair_terms.hpp>
#include <memory>
#include <utility>

namespace complik::detail {

/// Pair terms of raw data: a max-stable pair of the GEV-transformed data, with both Jacobians. A
/// term is differentiated in its locals and its two log Frechet values only. Each chunk transforms
/// the data anew, so the loop's components here are blocks of pairs large enough to pay for that.
template <pair_model Model>
class margin_terms final : public term_set {
  using stages = pair_stages<Model>;
  static constexpr int K = stages::locals;

 public:
  margin_terms(Model model, std::shared_ptr<const gev_regression> margins,
               std::shared_ptr<const data_table> data, std::shared_ptr<const pair_list> pairs)
      : term_set(std::move(data),
                 std::max<Index>(pairs->size() / (16 * margins->terms()[0].sites.size()), 1),
                 pairs->size()),
        model_(std::move(model)),
        margins_(std::move(margins)),
        pairs_(std::move(pairs)) {}

  void add(const Eigen::VectorXd& theta, const chunk& part, accumulator& sums) const override {
    const Eigen::VectorXd dependence = theta.head(theta.size() - margins_->size());
    for (Index row = part.first_row; row < part.last_row; row += strip_height) {
      const chunk strip{pairs_->size() * part.first_component / components(),
                        pairs_->size() * part.last_component / components(), row,
                        std::min(row + strip_height, part.last_row)};
      with_order<Model>(sums.order(),
                        [&]<int Order>() { add_strip<Order>(theta, dependence, strip, sums); });
    }
  }

  void mark_used(std::vector<bool>& used) const override { mark_pairs_used(data(), *pairs_, used); }
  void add_weights(Eigen::MatrixXd& cells) const override {
    add_pair_weights(data(), *pairs_, cells);
  }

 private:
  template <int Order>
  using cells_type = margin_cells<lanes_for<Model, Order>, Order>;

  template <int Order>
  void add_strip(const Eigen::VectorXd& theta, const Eigen::VectorXd& dependence,
                 const chunk& strip, accumulator& sums) const {
    using V = lanes_for<Model, Order>;
    cells_type<Order> cells(*margins_, data(), theta, dependence.size(), strip);
    pair_locals<Model, Order> locals(model_, *pairs_, dependence);
    locals.template for_each<K + 2>(strip, [&](const weighted_pair& pair, const auto& at,
                                               const auto& constants, const local_map& map) {
      const auto presence = pair_presence<V>(data(), pair);
      const auto term = [&](Index row) {
        const std::array places{cells.place(pair.first, row), cells.place(pair.second, row)};
        const differentiated<V, K + 2, Order> density(
            value_of(stages::density(model_, datum_at<Order>(cells[places[0]], K),
                                     datum_at<Order>(cells[places[1]], K + 1), at, constants)));
        record<Order>(density, pair.weight * presence(row), places, map, cells);
        return in_locals<Order>(density);
      };
      sum_rows<differentiated<V, K, Order>>(strip, term, presence, sums);
      sums.add(pair.weight, map);
    });
    cells.add_to(sums);
  }

  /// The cell as a datum, its log Frechet value being this variable of differentiation.
  template <int Order>
  [[nodiscard]] static auto datum_at(const typename cells_type<Order>::cell& cell,
                                     [[maybe_unused]] int variable) {
    if constexpr (Order == 0) {
      return Model::from_log_frechet(cell.log_frechet, cell.frechet, cell.inverse);
    } else {
      using T = dual<lanes_for<Model, Order>, K + 2, Order>;
      const T log_z = T::variable(primal(cell.log_frechet), variable);
      return Model::from_log_frechet(log_z, chain(log_z, cell.frechet, cell.frechet, cell.frechet),
                                     chain(log_z, cell.inverse, -cell.inverse, cell.inverse));
    }
  }

  /// Leaves in the two cells the term's derivatives that involve them.
  template <int Order, number T, plain V>
  static void record(const T& density, const V& weight, const std::array<Index, 2>& places,
                     [[maybe_unused]] const local_map& map, cells_type<Order>& cells) {
    [[maybe_unused]] const T share = weighted(density, weight);
#pragma GCC unroll 2
    for (int side = 0; side < 2; ++side) {
      auto& cell = cells[places[side]];
      cell.weight += weight;
      if constexpr (Order > 0) {
        cell.slope += share.parts[1 + K + side];
      }
      if constexpr (Order == 2) {
        cell.curvature += share.parts[T::second(K + side, K + side)];
        for (Index s = 0; s < std::ssize(map.touched); ++s) {
          V second = 0.0;
          for (int a = 0; a < K; ++a) {
            second += map.slope(a, s, Order) * share.parts[T::second(K + side, a)];
          }
          cells.add_cross(places[side], map.touched[s], second);
        }
      }
    }
    if constexpr (Order == 2) {
      cells.add_between(places[0], places[1], share.parts[T::second(K + 1, K)]);
    }
  }

  /// The term with its derivatives in the locals alone.
  template <int Order, number T>
  [[nodiscard]] static auto in_locals(const T& density) {
    if constexpr (Order == 0) {
      return density;
    } else {
      return partwise<dual<lanes_for<Model, Order>, K, Order>>(
          [&](int k) { return density.parts[k <= K ? k : k + 2]; });
    }
  }

  Model model_;
  std::shared_ptr<const gev_regression> margins_;
  std::shared_ptr<const pair_list> pairs_;
};

}  // namespace complik::detail
