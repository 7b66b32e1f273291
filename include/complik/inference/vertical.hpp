#pragma once

#include <Eigen/Core>
#include <cmath>
#include <complik/core/any_likelihood.hpp>
#include <complik/inference/fit.hpp>
#include <complik/inference/surface.hpp>
#include <complik/math/linear_algebra.hpp>
#include <optional>
#include <utility>

namespace complik::detail {

/// How far theta is from the estimate, as the data see it: the x whose first-order effects u_i' x
/// best match, by least squares, the changes in the rows' log likelihoods. Near the estimate it is
/// theta - estimate. Further out it levels off where the likelihood does, and stays straight where
/// a ridge bends, whatever the parametrization.
struct row_projection {
  Eigen::VectorXd values;   ///< of the rows at the estimate
  Eigen::MatrixXd weights;  ///< U (U'U)^-1, n x d

  /// Nothing if the rows are too few for it, or so many that it would slow an evaluation.
  template <deferred = void>
  [[nodiscard]] static std::optional<row_projection> at(const any_likelihood& likelihood,
                                                        const Eigen::VectorXd& estimate) {
    const Index d = estimate.size();
    if (likelihood.rows_used() < 2 * (d + 1) || likelihood.rows() * d * d > 500'000) {
      return std::nullopt;
    }
    const evaluation rows =
        likelihood.evaluate(estimate, {.order = 1, .by_row = true, .with_first_step = false});
    const auto inverse = linear_algebra::inverse(linear_algebra::cross_product(rows.row_scores));
    if (!inverse) {
      return std::nullopt;
    }
    return row_projection{rows.row_values, linear_algebra::product(rows.row_scores, *inverse)};
  }
};

/// The vertical part of a calibration (Chandler and Bate, 2007). It changes the curvature of a log
/// likelihood at its top from `actual` to `wanted`, by scaling its fall in each direction x:
///
///   top + (cl - top) r,      r = a / b = (x' wanted x) / (x' actual x).
struct vertical_scaling {
  Eigen::VectorXd center;
  double top = 0;
  Eigen::MatrixXd actual;
  Eigen::MatrixXd wanted;
  /// Without it, x is theta - center, as Chandler and Bate have it.
  std::optional<row_projection> projection = std::nullopt;

  [[nodiscard]] evaluation evaluate(const any_likelihood& likelihood, const Eigen::VectorXd& theta,
                                    int order) const {
    const Index d = theta.size();
    evaluation rows = likelihood.evaluate(
        theta, {.order = order, .by_row = projection.has_value(), .with_first_step = false});
    evaluation result = projection ? totals(rows) : rows;
    Eigen::VectorXd x(d);
    if (!std::isfinite(result.value)) {
      return result;
    }
    if (projection) {
      const Index n = rows.row_values.size();
      add_multiple(rows.row_values.data(), -1, projection->values.data(), n);
      for (Index k = 0; k < d; ++k) {
        x[k] = dot(projection->weights.col(k).data(), rows.row_values.data(), n);
      }
    } else {
      for (Index k = 0; k < d; ++k) {
        x[k] = difference(likelihood.parameters()[k], theta[k], center[k]);
      }
    }
    rescale(x, rows, result);
    return result;
  }

 private:
  [[nodiscard]] static double form(const Eigen::MatrixXd& m, const Eigen::VectorXd& x) {
    double sum = 0;
    for (Index j = 0; j < x.size(); ++j) {
      double column = m(j, j) * x[j] / 2;
      for (Index i = 0; i < j; ++i) {
        column += m(i, j) * x[i];
      }
      sum += 2 * column * x[j];
    }
    return sum;
  }

  void rescale(const Eigen::VectorXd& x, const evaluation& rows, evaluation& result) const {
    const double a = form(wanted, x);
    const double b = form(actual, x);
    const double rounding = 1e-10 * std::abs(top);
    if (b > rounding) {
      if (result.score.size() > 0) {
        differentiate(x, a / b, b, rows, result);
      }
      result.value = top + (result.value - top) * a / b;
    } else if (top - result.value <= rounding) {  // at the top r has no limit, but the product does
      result.value = top - a / 2;
      if (result.score.size() > 0) {
        result.score = -linear_algebra::times(wanted, x);
      }
      if (result.hessian.size() > 0) {
        result.hessian = -wanted;
      }
    }
  }

  void differentiate(const Eigen::VectorXd& x, double r, double b, const evaluation& rows,
                     evaluation& result) const {
    namespace la = linear_algebra;
    const Index d = x.size();
    const double fall = result.value - top;
    const Eigen::VectorXd bx = la::times(actual, x);
    Eigen::VectorXd slope = moved(la::times(wanted, x), -r, bx);  // of r: in x, then in theta
    slope *= 2 / b;
    Eigen::MatrixXd bend = result.hessian;
    for (Index j = 0; j < bend.cols(); ++j) {
      for (Index i = 0; i < d; ++i) {
        bend(i, j) =
            2 * (wanted(i, j) - r * actual(i, j) - slope[i] * bx[j] - slope[j] * bx[i]) / b;
      }
    }
    if (projection) {
      const Eigen::VectorXd by_row = la::times(projection->weights, slope);
      slope = la::transposed_times(rows.row_scores, by_row);
      if (bend.size() > 0) {
        bend = la::congruence(bend, la::cross_product(projection->weights, rows.row_scores));
        add_multiple(bend.data(), 1, la::transposed_times(rows.row_hessians, by_row).data(), d * d);
      }
    }
    for (Index j = 0; j < bend.cols(); ++j) {
      for (Index i = 0; i < d; ++i) {
        result.hessian(i, j) = r * result.hessian(i, j) + result.score[i] * slope[j] +
                               result.score[j] * slope[i] + fall * bend(i, j);
      }
    }
    result.score *= r;
    add_multiple(result.score.data(), fall, slope.data(), d);
  }
};

}  // namespace complik::detail
