#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <complik/core/stages.hpp>
#include <complik/likelihood/loop.hpp>
#include <complik/likelihood/row_gradients.hpp>
#include <complik/likelihood/sweep.hpp>
#include <memory>
#include <span>
#include <utility>
#include <vector>

namespace complik::detail {

/// Densities that read the same variables and so share their constants. A row in which one of the
/// variables is missing has no term.
struct row_component {
  struct target {
    Index j;  ///< as the density takes it: a conditional's position, or a margin's variable
    double weight;
  };

  std::vector<Index> variables;  ///< increasing
  std::vector<target> targets;
  /// A further weight for each of the table's padded rows; empty for none.
  Eigen::VectorXd row_weights = {};
};

/// The weights of a component's terms from this row on.
template <plain V>
[[nodiscard]] inline V row_presence(const data_table& data, const row_component& component,
                                    Index row) {
  V weight = load<V>(data.weight() + row);
  if (component.row_weights.size() > 0) {
    weight *= load<V>(component.row_weights.data() + row);
  }
  for (std::size_t k = 0; !data.complete() && k < component.variables.size(); ++k) {
    weight *= load<V>(data.observed(component.variables[k]) + row);
  }
  return weight;
}

/// A weighted sum of joint, conditional or marginal densities, each differentiated in theta itself.
template <model_type Model, row_density Kind>
class row_terms final : public term_set {
  using stages = row_stages<Model, Kind>;
  static constexpr int width = sweep_width(parameter_count<Model>);

 public:
  row_terms(Model model, std::shared_ptr<const data_table> data,
            std::vector<row_component> components, Index parameters)
      : term_set(std::move(data), std::ssize(components), cost_of(components)),
        model_(std::move(model)),
        components_(std::move(components)) {
    if constexpr (requires(std::span<const Index> set) { model_.row_parameters(set); }) {
      for (const row_component& component : components_) {
        std::vector<Index>& entries = touched_.emplace_back();
        for (const Index entry : model_.row_parameters(std::span(component.variables))) {
          entries.push_back(checked_entry(entry, parameters, "row_parameters"));
        }
        // An entry that was listed twice would have its derivatives added twice.
        std::ranges::sort(entries);
        entries.erase(std::unique(entries.begin(), entries.end()), entries.end());
      }
    } else {
      touched_.push_back(index_range(parameters));
    }
  }

  void add(const Eigen::VectorXd& theta, const chunk& part, accumulator& sums) const override {
    if constexpr (has_gradient<Model, Kind>) {
      add_order<0>(theta, part, sums);
      for (Index c = part.first_component; sums.order() > 0 && c < part.last_component; ++c) {
        add_gradients(c, theta, part, sums);
      }
    } else {
      with_order<Model>(sums.order(), [&]<int Order>() { add_order<Order>(theta, part, sums); });
    }
  }

  void mark_used(std::vector<bool>& used) const override {
    for (Index i = 0; i < data().rows(); ++i) {
      const auto has_term = [&](const row_component& component) {
        return row_presence<double>(data(), component, i) != 0;
      };
      if (std::any_of(components_.begin(), components_.end(), has_term)) {
        used[data().source()[i]] = true;
      }
    }
  }

  void add_weights(Eigen::MatrixXd& cells) const override {
    for (const row_component& component : components_) {
      for (const auto& [j, weight] : component.targets) {
        const std::span<const Index> read = component.variables;
        for (const Index response : Kind == row_density::conditional ? read.subspan(j, 1) : read) {
          for (Index i = 0; i < data().rows(); ++i) {
            cells(data().source()[i], response) +=
                weight * row_presence<double>(data(), component, i);
          }
        }
      }
    }
  }

 private:
  [[nodiscard]] static Index cost_of(const std::vector<row_component>& components) {
    Index cost = 0;
    for (const row_component& component : components) {
      cost += std::ssize(component.variables) * std::ssize(component.targets);
    }
    return cost;
  }

  void add_gradients(Index c, const Eigen::VectorXd& theta, const chunk& part,
                     accumulator& sums) const {
    const row_component& component = components_[c];
    std::vector<datum<Model, double>> y(component.variables.size());
    const auto add_row = [&](auto& gradient, Index row, auto sum) {
      if (const auto present = row_presence<double>(data(), component, row); present != 0) {
        for (std::size_t k = 0; k < y.size(); ++k) {
          y[k] = data().template at<Model, double>(row, component.variables[k]);
        }
        for (const auto& [j, weight] : component.targets) {
          gradient(std::span<const datum<Model, double>>(y), j, present * weight, sum);
        }
      }
    };
    row_gradients<Kind, Model, decltype(add_row)>(
        model_, component.variables, touched_[touched_.size() == 1 ? 0 : c], part, add_row)
        .add(theta, sums);
  }

  template <int Order>
  void add_order(const Eigen::VectorXd& theta, const chunk& part, accumulator& sums) const {
    using S = differentiated<double, width, Order>;
    using V = lanes_for<Model, Order>;
    using T = differentiated<V, width, Order>;
    arguments<S, parameter_count<Model>> seeded(theta.size());
    for (Index k = 0; k < theta.size(); ++k) {
      seeded[k] = S(theta[k]);
    }
    std::vector<datum<Model, V>> cells;

    for (Index c = part.first_component; c < part.last_component; ++c) {
      const row_component& component = components_[c];
      const std::vector<Index>& touched = touched_[touched_.size() == 1 ? 0 : c];
      cells.assign(component.variables.size() + guard_size,
                   make_datum<Model, V>([](int /*k*/) { return V(not_a_number); }));
      const auto y = std::span(cells).first(component.variables.size());
      sweep(std::ssize(touched), width, Order, [&](const sweep_pass& pass) {
        std::array<Index, widest_sweep> entries{};
        for (int k = 0; k < pass.count; ++k) {
          entries[k] = touched[pass.seeded[k]];
          seeded.seed(entries[k], k, true);
        }
        const auto at = seeded.view();
        const auto constants = stages::template constants_of<S>(model_, at, component.variables);
        const auto term = [&](Index row) {
          for (std::size_t k = 0; k < y.size(); ++k) {
            y[k] = data().template at<Model, V>(row, component.variables[k]);
          }
          T sum(0.0);
          for (const auto& [j, weight] : component.targets) {
            sum += weight *
                   stages::density(model_, std::span<const datum<Model, V>>(y), j, at, constants);
          }
          return sum;
        };
        sum_rows<T>(
            part, term, [&](Index row) { return row_presence<V>(data(), component, row); }, sums);
        sums.add(1, {.locals = width,
                     .touched = std::span(entries).first(pass.count),
                     .repeats_value = !pass.first,
                     .repeats = pass.repeats});
        for (int k = 0; k < pass.count; ++k) {
          seeded.seed(entries[k], k, false);
        }
      });
    }
  }

  Model model_;
  std::vector<row_component> components_;
  /// The entries of theta that each component depends on, or one list for all.
  std::vector<std::vector<Index>> touched_;
};

/// Appends a term set, unless it would be empty.
template <row_density Kind, model_type Model>
void append_row_terms(term_sets& sets, const Model& model, std::shared_ptr<const data_table> data,
                      std::vector<row_component> components, Index parameters) {
  if (!components.empty()) {
    sets.push_back(std::make_shared<const row_terms<Model, Kind>>(
        model, std::move(data), std::move(components), parameters));
  }
}

}  // namespace complik::detail
