#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <complik/core/stages.hpp>
#include <complik/math/elementary.hpp>
#include <complik/models/scale_checks.hpp>
#include <string_view>
#include <utility>
#include <vector>

// The form that all max-stable pairs share. With unit Frechet margins the distribution function is
// exp(-V), and with A = -y1^2 V_1, B = -y2^2 V_2 and C = -y1^2 y2^2 V_12,
//
//   V = A/y1 + B/y2,      log f = -V - 2 log y1 - 2 log y2 + log(A B + C).
//
// Under strong dependence and unequal y, C and one of A and B underflow although log f is finite,
// so a model gives them with a common factor taken out, as its logarithm.

namespace complik {

/// A unit Frechet datum as densities receive it: y, log y and 1/y.
template <number V>
using frechet_datum = std::array<V, 3>;

/// A pair's exponent measure V and its derivatives. Of A and B, `near` is the one that stays of
/// order 1 and `far` the one that may be tiny.
template <condition_type Condition, number T>
struct exponent_parts {
  Condition swapped;  ///< whether `near` is B
  T exponent;         ///< V
  T near;
  T far;    ///< over the common factor
  T mixed;  ///< C over the common factor
  T log_factor;
  T both = near * far + mixed;  ///< A B + C over the common factor, if a model has no shorter way
};

/// Two data in increasing order.
template <number V>
struct ordered_pair {
  ordered_pair(const frechet_datum<V>& x, const frechet_datum<V>& y) : swapped(y[0] < x[0]) {
    if constexpr (plain<V>) {  // with no branch on the data, which a processor cannot predict
      low = min(x[0], y[0]);
      inverse_low = max(x[2], y[2]);
      inverse_high = min(x[2], y[2]);
      difference = abs(x[0] - y[0]);
      log_difference = abs(x[1] - y[1]);
    } else {  // by one condition, or rounding could pair one datum's value with the other's slopes
      low = select(swapped, y[0], x[0]);
      inverse_low = select(swapped, y[2], x[2]);
      inverse_high = select(swapped, x[2], y[2]);
      difference = select(swapped, x[0] - y[0], y[0] - x[0]);
      log_difference = select(swapped, x[1] - y[1], y[1] - x[1]);
    }
  }

  [[nodiscard]] V ratio() const { return low * inverse_high; }

  /// log(high/low). The difference of the logarithms loses digits when the two are close.
  [[nodiscard]] V log_ratio() const {
    const V r = difference * inverse_low;
    return select(r < 5e-4, r * (1.0 - r * (0.5 - r * (1.0 / 3 - 0.25 * r))), log_difference);
  }

  decltype(std::declval<V>() < std::declval<V>()) swapped;
  V low;
  V inverse_low;
  V inverse_high;
  V difference;
  V log_difference;
};

/// The extremal coefficient of two unit Frechet columns, within [1.01, 1.99], for starting values.
[[nodiscard]] inline double rough_extremal_coefficient(const Eigen::MatrixXd& y, Index i, Index j) {
  double margins = 0;
  double maxima = 0;
  for (Index row = 0; row < y.rows(); ++row) {
    if (!std::isnan(y(row, i)) && !std::isnan(y(row, j))) {
      margins += 0.5 / y(row, i) + 0.5 / y(row, j);
      maxima += 1 / std::max(y(row, i), y(row, j));
    }
  }
  return maxima > 0 ? std::clamp(margins / maxima, 1.01, 1.99) : 1.5;
}

/// The model with unit Frechet margins and this dependence. A dependence is written as a generic
/// model is, except that in place of `pair` it has `parts`, which returns `exponent_parts`.
template <model_type Dependence>
class max_stable : public Dependence {
  static_assert(
      !(detail::declares::prepare<Dependence> || detail::declares::pair<Dependence> ||
        detail::declares::margin<Dependence> || detail::declares::outside_support<Dependence> ||
        detail::declares::check_scale<Dependence>),
      "complik: max_stable supplies prepare, pair, margin, outside_support and check_scale, which "
      "would hide those of the dependence; remove them (see docs/writing-a-model.md)");

 public:
  using Dependence::Dependence;

  static constexpr bool generic = true;

  [[nodiscard]] static frechet_datum<double> prepare(double y) { return {y, log(y), 1 / y}; }

  /// The datum of z, from an adaptor that has found log z and 1/z as well, with derivatives.
  template <number V>
  [[nodiscard]] static frechet_datum<V> from_log_frechet(const V& log_z, const V& z,
                                                         const V& inverse) {
    return {z, log_z, inverse};
  }

  [[nodiscard]] static std::string_view outside_support(double y, Index /*variable*/) {
    return y > 0 ? "" : "a unit Frechet value is positive; see gev_margins and rank_margins";
  }

  static void check_scale(const Eigen::MatrixXd& y, const variable_names& names) {
    check_unit_frechet(y, names);
  }

  template <number V, std::destructible... Stages>
  [[nodiscard]] auto pair(const frechet_datum<V>& x, const frechet_datum<V>& y,
                          const Stages&... stages) const
    requires requires(const Dependence& dependence) { dependence.parts(x, y, stages...); }
  {
    const auto parts = this->parts(x, y, stages...);
    return log_plus(parts.both, (parts.log_factor - parts.exponent) - 2.0 * (x[1] + y[1]));
  }

  template <number V, std::copyable Theta>
  [[nodiscard]] V margin(const frechet_datum<V>& x, Index /*variable*/,
                         const Theta& /*theta*/) const {
    return -x[2] - 2.0 * x[1];
  }

  /// V(y1, y2) = -log P(Y_i <= y1, Y_j <= y2). V(1, 1) is the pair's extremal coefficient.
  [[nodiscard]] double exponent(const Eigen::VectorXd& theta, Index i, Index j, double y1,
                                double y2) const {
    if (i == j) {
      return 1 / std::min(y1, y2);
    }
    if (j < i) {
      return exponent(theta, j, i, y2, y1);
    }
    using stages = detail::pair_stages<Dependence>;
    const auto locals = stages::locals_at(*this, theta, i, j);
    if constexpr (stages::has_constants) {
      return this->parts(prepare(y1), prepare(y2), locals, this->pair_constants(locals)).exponent;
    } else {
      return this->parts(prepare(y1), prepare(y2), locals).exponent;
    }
  }
};

/// A model whose pairs have the max-stable form.
template <class M>
concept max_stable_model = pair_model<M> && requires(const M& model, const Eigen::VectorXd& theta) {
  model.exponent(theta, 0, 1, 1.0, 1.0);
};

}  // namespace complik
