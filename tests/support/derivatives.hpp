#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <complik/core/any_likelihood.hpp>

#include "support/catch.hpp"

namespace support {

/// The largest difference, relative to the largest expected entry or to 1.
inline double distance(const Eigen::MatrixXd& found, const Eigen::MatrixXd& expected) {
  REQUIRE(found.rows() == expected.rows());
  REQUIRE(found.cols() == expected.cols());
  REQUIRE(found.allFinite());
  return (found - expected).cwiseAbs().maxCoeff() / std::max(1.0, expected.cwiseAbs().maxCoeff());
}

/// Checks that two likelihoods agree at theta in value, score, Hessian and row scores.
inline void check_same(const complik::any_likelihood& found,
                       const complik::any_likelihood& expected, const Eigen::VectorXd& theta,
                       double tolerance = 1e-11) {
  CHECK_THAT(found.value(theta), WithinRel(expected.value(theta), tolerance));
  CHECK(distance(found.score(theta), expected.score(theta)) < tolerance);
  CHECK(distance(found.hessian(theta), expected.hessian(theta)) < tolerance);
  CHECK(distance(found.row_scores(theta), expected.row_scores(theta)) < tolerance);
}

/// Checks a likelihood's derivatives against central differences, whose error with these steps is
/// near 1e-9, and every by-row result against the totals.
inline void check_derivatives(const complik::any_likelihood& likelihood,
                              const Eigen::VectorXd& theta) {
  const Eigen::Index d = theta.size();
  const Eigen::Index n = likelihood.rows();
  const complik::evaluation total = likelihood.evaluate(theta, {.order = 2});
  const complik::evaluation rows = likelihood.evaluate(theta, {.order = 2, .by_row = true});
  REQUIRE(std::isfinite(total.value));
  CHECK_THAT(likelihood.value(theta), WithinRel(total.value, 1e-11));
  CHECK_THAT(rows.row_values.sum(), WithinRel(total.value, 1e-11));
  CHECK(distance(likelihood.score(theta), total.score) < 1e-10);
  CHECK(distance(rows.row_scores.colwise().sum().transpose(), total.score) < 1e-10);
  CHECK(distance(rows.row_hessians.colwise().sum().reshaped(d, d), total.hessian) < 1e-10);

  Eigen::MatrixXd directions(n, d);
  for (Eigen::Index k = 0; k < directions.size(); ++k) {
    directions(k) = std::sin(static_cast<double>(k));
  }
  Eigen::MatrixXd products = Eigen::MatrixXd::Zero(n, d);
  for (Eigen::Index a = 0; a < d; ++a) {
    INFO("in " << likelihood.parameters()[a].name);
    const double h = 1e-5 * std::max(std::abs(theta[a]), 0.1);
    const Eigen::VectorXd step = h * Eigen::VectorXd::Unit(d, a);
    const complik::evaluation up = likelihood.evaluate(theta + step, {.order = 1, .by_row = true});
    const complik::evaluation down =
        likelihood.evaluate(theta - step, {.order = 1, .by_row = true});
    CHECK(distance(rows.row_scores.col(a), (up.row_values - down.row_values) / (2 * h)) < 1e-6);
    CHECK(distance(rows.row_hessians.middleCols(a * d, d),
                   (up.row_scores - down.row_scores) / (2 * h)) < 1e-6);
    products += directions.col(a).asDiagonal() * rows.row_hessians.middleCols(a * d, d);
  }
  const complik::request wanted{.order = 2, .by_row = true, .directions = directions};
  CHECK(distance(likelihood.evaluate(theta, wanted).row_products, products) < 1e-10);
}

/// y with about this share of its cells missing.
inline Eigen::MatrixXd with_gaps(Eigen::MatrixXd y, double share, std::uint64_t seed = 7) {
  complik::generator random = complik::make_generator(seed);
  for (Eigen::Index k = 0; k < y.size(); ++k) {
    y(k) = complik::draw_uniform(random) < share ? std::nan("") : y(k);
  }
  return y;
}

}  // namespace support
