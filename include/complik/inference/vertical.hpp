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
///   top + (cl - top) r,      r = (x' wanted x) / (x' actual x).
///
/// With t = theta - center, x_k is t_k / (1 + bend_k t_k / 2). A zero bend gives Chandler and
/// Bate's own form. The bend of the unconstrained scale makes x_k proportional to
/// tanh((phi_k - center) / 2), so that a parameter far out on a plateau does not set r for all.
/// Given a projection, r is the mean of this ratio and the projection's. Either alone can be much
/// too small far from the top, which opens a false ridge, but they err in different places.
struct vertical_scaling {
  Eigen::VectorXd center;
  Eigen::VectorXd bend;
  double top = 0;
  Eigen::MatrixXd actual;
  Eigen::MatrixXd wanted;
  std::optional<row_projection> projection = std::nullopt;

  [[nodiscard]] evaluation evaluate(const any_likelihood& likelihood, const Eigen::VectorXd& theta,
                                    int order) const {
    const Index d = theta.size();
    evaluation rows = likelihood.evaluate(
        theta, {.order = order, .by_row = projection.has_value(), .with_first_step = false});
    evaluation result = projection ? totals(rows) : rows;
    if (!std::isfinite(result.value)) {
      return result;
    }
    Eigen::VectorXd x(d);
    for (Index k = 0; k < d; ++k) {
      const double t = difference(likelihood.parameters()[k], theta[k], center[k]);
      x[k] = t / (1 + bend[k] * t / 2);
    }
    if (form(actual, x) <= 1e-10 * std::abs(top)) {  // r has no limit here, but the product does
      result.value = top - form(wanted, x) / 2;
      if (order > 0) {
        result.score = scaled(linear_algebra::times(wanted, x), -1);
      }
      if (order > 1) {
        result.hessian = scaled(wanted, -1);
      }
      return result;
    }

    evaluation r = ratio(x, order);
    through_bend(x, r);
    if (projection) {
      const Index n = rows.row_values.size();
      add_multiple(rows.row_values.data(), -1, projection->values.data(), n);
      for (Index k = 0; k < d; ++k) {
        x[k] = dot(projection->weights.col(k).data(), rows.row_values.data(), n);
      }
      if (evaluation other = ratio(x, order); std::isfinite(other.value)) {
        through_projection(rows, other);
        other.add(r, -1);
        r.add(other, 0.5);
      }
    }
    const double fall = result.value - top;
    for (Index j = 0; j < result.hessian.cols(); ++j) {
      for (Index i = 0; i < d; ++i) {
        result.hessian(i, j) = r.value * result.hessian(i, j) + result.score[i] * r.score[j] +
                               result.score[j] * r.score[i] + fall * r.hessian(i, j);
      }
    }
    for (Index k = 0; k < result.score.size(); ++k) {
      result.score[k] = r.value * result.score[k] + fall * r.score[k];
    }
    result.value = top + r.value * fall;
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

  /// r, with its derivatives in x.
  [[nodiscard]] evaluation ratio(const Eigen::VectorXd& x, int order) const {
    const double b = form(actual, x);
    evaluation r;
    r.value = form(wanted, x) / b;
    if (order > 0) {
      const Eigen::VectorXd bx = linear_algebra::times(actual, x);
      r.score = moved(linear_algebra::times(wanted, x), -r.value, bx);
      r.score *= 2 / b;
      r.hessian.resize(order > 1 ? x.size() : 0, order > 1 ? x.size() : 0);
      for (Index j = 0; j < r.hessian.cols(); ++j) {
        for (Index i = 0; i < x.size(); ++i) {
          r.hessian(i, j) =
              2 / b *
              (wanted(i, j) - r.value * actual(i, j) - r.score[i] * bx[j] - r.score[j] * bx[i]);
        }
      }
    }
    return r;
  }

  /// These two turn derivatives in x into derivatives in theta.
  void through_bend(const Eigen::VectorXd& x, evaluation& r) const {
    for (Index k = 0; k < r.score.size(); ++k) {
      const double root = 1 - bend[k] * x[k] / 2;  // of dx_k / dtheta_k
      r.score[k] *= root * root;
      for (Index j = 0; j < r.hessian.cols(); ++j) {
        r.hessian(k, j) *= root * root;
        r.hessian(j, k) *= root * root;
      }
    }
    for (Index k = 0; k < r.hessian.cols(); ++k) {
      r.hessian(k, k) -= bend[k] * (1 - bend[k] * x[k] / 2) * r.score[k];
    }
  }

  void through_projection(const evaluation& rows, evaluation& r) const {
    namespace la = linear_algebra;
    if (r.score.size() == 0) {
      return;
    }
    const Eigen::VectorXd by_row = la::times(projection->weights, r.score);
    r.score = la::transposed_times(rows.row_scores, by_row);
    if (r.hessian.size() > 0) {
      r.hessian =
          la::congruence(r.hessian, la::cross_product(projection->weights, rows.row_scores));
      add_multiple(r.hessian.data(), 1, la::transposed_times(rows.row_hessians, by_row).data(),
                   r.hessian.size());
    }
  }
};

}  // namespace complik::detail
