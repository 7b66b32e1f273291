#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <complik/core/any_likelihood.hpp>
#include <complik/inference/information.hpp>
#include <complik/inference/sandwich.hpp>
#include <complik/math/linear_algebra.hpp>

// The law of a composite likelihood ratio W when its weights nu come from a few rows or clusters.
// The limit law takes them as known and constant. With tens of rows they are too large under the
// jackknife and too unequal, they are noisy, and they change between the estimate and the null.

namespace complik::detail {

/// The r restrictions of a test, in coordinates in which H gives them unit variance.
struct whitened_restrictions {
  Eigen::MatrixXd moves;     ///< d x r: the change in the estimate along each coordinate
  Eigen::MatrixXd variance;  ///< r x r, by the sandwich; its eigenvalues are nu
  Eigen::VectorXd gap;       ///< r: from the null to the estimate
  bool on_boundary = false;  ///< whether they concern a parameter whose estimate is there
};

/// sum_j weights_j Z_j^2, over an independent chi-squared variable with mean 1.
struct ratio_law {
  Eigen::VectorXd weights;
  double degrees_of_freedom = infinity;  ///< of that variable
};

/// The law of W for a J that is a sum over independent units.
template <deferred = void>
class small_sample {
 public:
  small_sample(const any_likelihood& likelihood, const fit_result& fit, const sandwich_result& info,
               const whitened_restrictions& tested)
      : likelihood_(likelihood),
        fit_(fit),
        info_(info),
        tested_(tested),
        groups_(find_units(info.options.clusters, likelihood.rows())),
        scores_(for_restrictions(likelihood.row_scores(fit.estimate))) {}

  [[nodiscard]] ratio_law law(const Eigen::VectorXd& null_estimate) const {
    namespace la = linear_algebra;
    const Eigen::MatrixXd empirical = la::cross_product(scores_);
    const Eigen::MatrixXd given = la::congruence(info_.variability, tested_.moves);

    // The empirical J is as much too small as the jackknife's is too large, so take their mean.
    ratio_law law{la::symmetric_eigen(tested_.variance - (given - empirical) / 2, false).values};
    if (!(empirical.trace() > 0)) {  // all that is tested is on the boundary
      return law;
    }
    const auto r = static_cast<double>(law.weights.size());
    const auto n = static_cast<double>(info_.units);
    const double total = law.weights.sum();

    // The units' shares of that total add up to `shares`, and their squares to `own`.
    const double shares = (given.trace() + empirical.trace()) / (2 * total);
    const double own = squared_norm(scaled(row_dots(scores_, scores_), shares / empirical.trace()));

    // Estimated weights spread more than the true ones. Leaving out each unit's product with itself
    // frees sum nu^2 of that bias, and the weights are drawn toward their mean to match.
    const double seen = squared_norm(law.weights) / (total * total);
    const double unbiased = own < seen ? std::max((seen - own) / (1 - own), 1 / r) : 1 / r;
    const double kept = unbiased < seen ? std::sqrt((unbiased - 1 / r) / (seen - 1 / r)) : 1.0;
    const double effective = 1 / unbiased;  // the number of weights that matter

    // The drift is seen along only one of their directions.
    const double factor = tested_.on_boundary ? 1.0 : std::pow(drift(null_estimate), 1 / effective);
    for (double& weight : law.weights) {
      weight = factor * (kept * weight + (1 - kept) * total / r);
    }

    // Satterthwaite's degrees of freedom of the total, at most those of normal scores. A unit that
    // inflates the total inflates W too, which cancels more of that noise the more weights matter.
    const double noise = std::max(own - shares * shares / n, 2 / ((n - 1) * effective));
    law.degrees_of_freedom = std::sqrt(effective) * 2 / noise;
    return law;
  }

 private:
  /// The units' scores for the restrictions, units x r. Their squares sum to the empirical
  /// variance.
  [[nodiscard]] Eigen::MatrixXd for_restrictions(Eigen::MatrixXd row_scores) const {
    for (const Index k : fit_.boundary) {
      row_scores.col(k).setZero();
    }
    return linear_algebra::product(groups_.sum(std::move(row_scores)), tested_.moves);
  }

  /// J/H along the line from the null to the estimate, by these scores.
  [[nodiscard]] double along_gap(const Eigen::MatrixXd& scores) const {
    return squared_norm(linear_algebra::times(scores, tested_.gap)) / squared_norm(tested_.gap);
  }

  /// How much larger that ratio is over the whole line than at the estimate. Over the line it is
  /// sum (d_i - mean d)^2 / W, where d_i is unit i's fall in log likelihood; a first step's part is
  /// taken as constant. Kept within 1/2 and 2, or a grossly false null would excuse itself.
  [[nodiscard]] double drift(const Eigen::VectorXd& null_estimate) const {
    const evaluation top =
        likelihood_.evaluate(fit_.estimate, {.order = 1, .by_row = true, .with_first_step = false});
    const evaluation null = likelihood_.evaluate(null_estimate, {.by_row = true});
    const Eigen::MatrixXd falls = groups_.sum(moved(top.row_values, -1, null.row_values));
    const double fall = falls.sum();
    const double spread = squared_norm(falls) - fall * fall / static_cast<double>(info_.units);
    const double change = spread / (2 * fall) - along_gap(for_restrictions(top.row_scores));
    const double ratio = 1 + change / along_gap(scores_);
    return fall > 0 && std::isfinite(ratio) ? std::clamp(ratio, 0.5, 2.0) : 1.0;
  }

  const any_likelihood& likelihood_;
  const fit_result& fit_;
  const sandwich_result& info_;
  const whitened_restrictions& tested_;
  units groups_;
  Eigen::MatrixXd scores_;
};

}  // namespace complik::detail
