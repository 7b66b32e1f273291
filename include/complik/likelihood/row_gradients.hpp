#pragma once

#include <Eigen/Core>
#include <complik/core/stages.hpp>
#include <complik/likelihood/loop.hpp>
#include <concepts>
#include <span>
#include <vector>

// A density of very many parameters, such as a table's or an unrestricted normal's, would take
// d^2 / 2 passes of dual numbers for a Hessian. Its model may write out the gradient instead:
//
//   joint_gradient(theta, variables)    or    conditional_gradient(theta, variables)
//
// returns a callable (y, j, weight, sum) that adds weight times the gradient at the row y to the
// span `sum`. Run on a dual number in one direction, that gives a Hessian-vector product.

namespace complik::detail {

template <row_density Kind, model_type Model, number S>
[[nodiscard]] auto gradient_at(const Model& model, std::span<const S> theta,
                               std::span<const Index> variables) {
  if constexpr (Kind == row_density::joint &&
                requires { model.joint_gradient(theta, variables); }) {
    return model.joint_gradient(theta, variables);
  } else if constexpr (Kind == row_density::conditional &&
                       requires { model.conditional_gradient(theta, variables); }) {
    return model.conditional_gradient(theta, variables);
  }
}

template <model_type Model, row_density Kind>
inline constexpr bool has_gradient =
    !std::is_void_v<decltype(gradient_at<Kind, Model, double>(std::declval<Model>(), {}, {}))>;

/// Adds the derivatives, but not the value, of one component over a chunk's rows.
/// `add_row(gradient, row, sum)` adds that row's weighted gradient to `sum`.
template <row_density Kind, model_type Model, std::copy_constructible AddRow>
class row_gradients {
  using tangent = dual<double, 1, 1>;

 public:
  row_gradients(const Model& model, std::span<const Index> variables,
                std::span<const Index> touched, const chunk& part, AddRow add_row)
      : model_(model), variables_(variables), touched_(touched), part_(part), add_row_(add_row) {}

  void add(const Eigen::VectorXd& theta, accumulator& sums) const {
    std::vector<double> sum(theta.size());
    pass(std::vector<double>(theta.begin(), theta.end()), part_.first_row, part_.last_row, sum,
         sums, [&](Index a, Index i, double slope) { sums.score(a)[i] += slope; });
    if (sums.order() == 2) {
      add_second(theta, sums);
    }
  }

 private:
  void add_second(const Eigen::VectorXd& theta, accumulator& sums) const {
    std::vector<tangent> at(theta.begin(), theta.end());
    std::vector<tangent> sum(theta.size(), tangent(0.0));
    if (sums.products()) {
      for (Index row = part_.first_row; row < part_.last_row; ++row) {
        for (const Index a : touched_) {
          at[a].parts[1] = sums.directions()(row - part_.first_row, a);
        }
        pass(at, row, row + 1, sum, sums,
             [&](Index a, Index i, const tangent& slope) { sums.product(a)[i] += slope.parts[1]; });
      }
      return;
    }
    for (const Index b : touched_) {
      at[b].parts[1] = 1;
      pass(at, part_.first_row, part_.last_row, sum, sums,
           [&](Index a, Index i, const tangent& slope) {
             if (a >= b) {
               sums.hessian(a, b)[i] += slope.parts[1];
             }
           });
      at[b].parts[1] = 0;
    }
  }

  /// Hands take(entry, i, slope) the gradient of each row i, or their total as i = 0. `sum` is zero
  /// before and after.
  template <number S, std::invocable<Index, Index, S> Take>
  void pass(const std::vector<S>& theta, Index first, Index last, std::vector<S>& sum,
            const accumulator& sums, const Take& take) const {
    auto gradient = gradient_at<Kind, Model, S>(model_, theta, variables_);
    for (Index row = first; row < last; ++row) {
      add_row_(gradient, row, std::span<S>(sum));
      if (sums.by_row() || row + 1 == last) {
        for (const Index a : touched_) {
          take(a, sums.by_row() ? row - part_.first_row : 0, sum[a]);
          sum[a] = S(0.0);
        }
      }
    }
  }

  const Model& model_;
  std::span<const Index> variables_;
  std::span<const Index> touched_;
  chunk part_;
  AddRow add_row_;
};

}  // namespace complik::detail
