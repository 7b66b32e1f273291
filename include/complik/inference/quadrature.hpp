#pragma once

#include <Eigen/Core>
#include <cmath>
#include <complik/core/any_likelihood.hpp>
#include <complik/core/errors.hpp>
#include <complik/core/model.hpp>
#include <complik/math/linear_algebra.hpp>
#include <numbers>

// Rules for `expected_information`: rows with weights that add up to 1, whose weighted sum of a
// function stands for its expectation.

namespace complik {

/// 2 q^2 + 1 points that integrate every polynomial of degree 5 exactly against this normal law
/// (Stroud's rule). A normal model's score is quadratic, so its H and J come out exact, for any
/// components and weights. Beyond four variables some of the rule's weights are negative.
template <deferred = void>
[[nodiscard]] weighted_rows normal_quadrature(const Eigen::VectorXd& mean,
                                              const Eigen::MatrixXd& covariance) {
  const Index q = mean.size();
  if (q < 1 || q > 200 || covariance.rows() != q || covariance.cols() != q) {
    detail::refuse("normal_quadrature: the mean has ", q, " entries and the covariance is ",
                   covariance.rows(), " x ", covariance.cols(),
                   "; they must agree, on 1 to 200 variables");
  }
  const auto root = linear_algebra::cholesky(covariance);
  if (!root) {
    detail::refuse("normal_quadrature: the covariance is not positive definite");
  }
  const auto reach = static_cast<double>(q + 2);
  weighted_rows rule{Eigen::MatrixXd(2 * q * q + 1, q), Eigen::VectorXd(2 * q * q + 1)};
  Index next = 0;
  const auto add = [&](Index a, double along_a, Index b, double along_b, double weight) {
    for (Index j = 0; j < q; ++j) {
      rule.y(next, j) = mean[j] + along_a * (*root)(j, a) + along_b * (*root)(j, b);
    }
    rule.weights[next++] = weight / (reach * reach);
  };
  add(0, 0, 0, 0, 2 * reach);
  for (Index a = 0; a < q; ++a) {
    for (const double sign : {-1.0, 1.0}) {
      add(a, sign * std::sqrt(reach), a, 0, (6 - reach) / 2);
      for (Index b = 0; b < a; ++b) {
        add(a, sign * std::sqrt(reach / 2), b, std::sqrt(reach / 2), 1);
        add(a, sign * std::sqrt(reach / 2), b, -std::sqrt(reach / 2), 1);
      }
    }
  }
  return rule;
}

/// The trapezoidal rule on the torus, under the density that `full`, a full likelihood of angles,
/// gives a row at theta. Its error falls geometrically, and the grid is twice as fine as one that
/// integrates the density to 1e-10. Refuses a grid of more than 2^22 points.
template <deferred = void>
[[nodiscard]] weighted_rows torus_quadrature(const any_likelihood& full,
                                             const Eigen::VectorXd& theta) {
  check_domain("torus_quadrature", full.parameters(), theta);
  const Index p = full.data().cols();
  double mass = 0;
  for (Index side = 16; std::pow(side, p) <= 0x1p22; side *= 2) {
    const double step = 2 * std::numbers::pi / static_cast<double>(side);
    weighted_rows grid{Eigen::MatrixXd(static_cast<Index>(std::pow(side, p)), p), {}};
    for (Index i = 0; i < grid.y.rows(); ++i) {
      for (Index j = 0, rest = i; j < p; ++j, rest /= side) {
        grid.y(i, j) = step * static_cast<double>(rest % side) - std::numbers::pi;
      }
    }
    grid.weights = full.with_data(grid.y).evaluate(theta, {.by_row = true}).row_values;
    for (double& weight : grid.weights) {
      weight = std::exp(weight) * std::pow(step, p);
    }
    if (std::abs(mass - 1) < 1e-10 && std::abs(grid.weights.sum() - 1) < 1e-10) {
      return grid;
    }
    mass = grid.weights.sum();
  }
  detail::refuse("torus_quadrature: the density of ", p, " angles integrates to ", mass,
                 " on the finest grid allowed; give a full likelihood of weight 1, or if it is too "
                 "concentrated or has too many angles, use simulation");
}

}  // namespace complik
