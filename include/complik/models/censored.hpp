#pragma once

#include <Eigen/Core>
#include <array>
#include <complik/models/max_stable.hpp>
#include <optional>
#include <utility>
#include <vector>

namespace complik {

/// A max-stable model taken as the law of threshold exceedances (Ledford and Tawn, 1996):
///
///   cl::pairwise_marginal likelihood{cl::censored(model, cl::frechet_quantile(0.95)), y};
///
/// Data and thresholds are on the unit Frechet scale. Of a value at or below its threshold only
/// that fact is used, so a pair contributes its density, one partial derivative of its distribution
/// function, or that function itself, at the values or thresholds.
template <max_stable_model Model>
class censored : public Model {
 public:
  /// One threshold for all variables.
  censored(Model model, double threshold)
      : censored(std::move(model), Eigen::VectorXd::Constant(1, threshold).eval()) {}

  /// One threshold a variable.
  censored(Model model, Eigen::VectorXd thresholds)
      : Model(std::move(model)), thresholds_(std::move(thresholds)) {
    for (Index j = 0; j < thresholds_.size(); ++j) {
      if (!(thresholds_[j] > 0 && thresholds_[j] < infinity)) {
        detail::refuse("censored: threshold ", j + 1, " is ", thresholds_[j],
                       " but must be a positive unit Frechet value; see frechet_quantile");
      }
    }
  }

  /// The unit Frechet datum of the value or its threshold, then 1 for an exceedance and else 0.
  template <number V>
  using datum = std::array<V, 4>;

  // The densities of more than two variables are not censored, so they are withdrawn.
  static constexpr bool closed = false;
  void joint() const = delete;
  void conditional() const = delete;
  void from_log_frechet() const = delete;

  [[nodiscard]] auto parameters(const variable_names& names) const {
    if (thresholds_.size() != 1 && thresholds_.size() != std::ssize(names)) {
      detail::refuse("censored: there are ", thresholds_.size(), " thresholds for ", names.size(),
                     " columns of data");
    }
    return detail::declared_parameters<Model>(*this, names);
  }

  [[nodiscard]] double threshold(Index variable) const {
    return thresholds_[thresholds_.size() == 1 ? 0 : variable];
  }

  [[nodiscard]] datum<double> prepare(double y, Index variable) const {
    const auto [value, log_value, inverse] = Model::prepare(std::max(y, threshold(variable)));
    return {value, log_value, inverse, y > threshold(variable) ? 1.0 : 0.0};
  }

  template <plain V, std::destructible... Stages>
  [[nodiscard]] auto pair(const datum<V>& x, const datum<V>& y, const Stages&... stages) const
    requires requires(const Model& model, frechet_datum<V> z) { model.parts(z, z, stages...); }
  {
    const auto parts = this->parts(frechet_datum<V>{x[0], x[1], x[2]},
                                   frechet_datum<V>{y[0], y[1], y[2]}, stages...);
    const auto near_exceeds = select(parts.swapped, y[3], x[3]) > 0.0;
    const auto far_exceeds = select(parts.swapped, x[3], y[3]) > 0.0;
    const auto slope = select(far_exceeds, select(near_exceeds, parts.both, parts.far),
                              select(near_exceeds, parts.near, 1.0));
    return log(slope) + select(far_exceeds, parts.log_factor, 0.0) - parts.exponent -
           2.0 * (x[3] * x[1] + y[3] * y[1]);
  }

  template <plain V, std::copyable Theta>
  [[nodiscard]] V margin(const datum<V>& x, Index /*variable*/, const Theta& /*theta*/) const {
    return -x[2] - 2.0 * x[3] * x[1];
  }

  /// Rows with no exceedance are all alike, and count as one.
  [[nodiscard]] weighted_rows condense(const Eigen::MatrixXd& y) const {
    weighted_rows fewer{y, Eigen::VectorXd::Ones(y.rows())};
    Index kept = 0;
    std::optional<Index> quiet;
    for (Index i = 0; i < y.rows(); ++i) {
      bool exceeds = false;
      for (Index j = 0; j < y.cols() && !exceeds; ++j) {
        exceeds = y(i, j) > threshold(j);
      }
      if (!exceeds && quiet) {
        fewer.weights[*quiet] += 1;
        continue;
      }
      quiet = exceeds ? quiet : kept;
      fewer.y.row(kept++) = y.row(i);
    }
    return {fewer.y.topRows(kept), fewer.weights.head(kept)};
  }

  /// Values below the thresholds need only be positive, so the test counts exceedances.
  void check_scale(const Eigen::MatrixXd& y, const variable_names& names) const {
    check_frechet_tail(y, names, thresholds_);
  }

 private:
  Eigen::VectorXd thresholds_;
};

/// The unit Frechet value that has this probability below it.
[[nodiscard]] inline double frechet_quantile(double probability) {
  if (!(probability > 0 && probability < 1)) {
    detail::refuse("frechet_quantile: the probability ", probability, " is not inside (0, 1)");
  }
  return -1 / log(probability);
}

}  // namespace complik
