#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <complik/core/any_likelihood.hpp>
#include <complik/core/errors.hpp>
#include <complik/core/parallel.hpp>
#include <complik/inference/information.hpp>
#include <complik/inference/quadrature.hpp>
#include <complik/math/linear_algebra.hpp>
#include <cstdint>
#include <limits>
#include <map>
#include <stdexcept>
#include <utility>
#include <vector>

//   auto rule = cl::torus_quadrature(full, theta);
//   auto composite = cl::expected_information(conditionals, theta, rule);
//   auto reference = cl::expected_information(full, theta, rule);
//   double efficiency = cl::relative_efficiency(composite, reference);
//
// The expectations are totals over as many rows as the likelihood has, with its missing cells. The
// data's values play no part, so a likelihood on one placeholder row gives them per observation.
// At a fit's estimate they can go to `calibrate` or `infer` in place of a sandwich.

namespace complik {

struct expectation_options {
  /// The least number of rows to draw. H and J are then good to a few times 1 / sqrt(rows).
  Index rows = 100'000;
  std::uint64_t seed = 1;
};

namespace detail {

/// Sums of minus the rows' Hessians and of the squares of their scores.
struct information_sums {
  Eigen::MatrixXd h;
  Eigen::MatrixXd j;

  information_sums& operator+=(const information_sums& other) {
    h += other.h;
    j += other.j;
    return *this;
  }
};

template <deferred = void>
[[nodiscard]] sandwich_result expected_result(const any_likelihood& likelihood,
                                              const Eigen::VectorXd& theta,
                                              const information_sums& sums, double factor) {
  if (!std::isfinite(sums.h.sum() + sums.j.sum())) {
    refuse(
        "expected_information: the score or the Hessian is not finite at some of the points; "
        "check that they lie in the model's support");
  }
  sandwich_result info;
  info.parameters = likelihood.parameters();
  info.estimate = theta;
  info.method = variability::expected;
  info.bias.setZero(theta.size());
  info.units = likelihood.rows_used();
  info.sensitivity = linear_algebra::symmetrized(factor * sums.h);
  info.variability = linear_algebra::symmetrized(factor * sums.j);
  for (Index k = 0; k < theta.size(); ++k) {
    info.interior.push_back(k);
  }
  try {
    complete(info, factor_sensitivity(info));
  } catch (const singular_error&) {
    throw singular_error(
        text("expected_information: H or J is singular, so the likelihood does not "
             "identify all of ",
             list_names(info.parameters), " at this theta"));
  }
  return info;
}

/// The sums over the points first, ..., first + count - 1 of a rule, with these columns missing.
template <deferred = void>
[[nodiscard]] information_sums sum_over_points(const any_likelihood& likelihood,
                                               const Eigen::VectorXd& theta,
                                               const weighted_rows& rule, Index first, Index count,
                                               const std::vector<Index>& missing) {
  // One more row, complete and of weight zero, so that some row has a term whatever is missing.
  Eigen::MatrixXd y(count + 1, rule.y.cols());
  Eigen::VectorXd weights = Eigen::VectorXd::Zero(count + 1);
  std::copy_n(&rule.weights.coeffRef(first), count, weights.data());
  for (Index j = 0; j < y.cols(); ++j) {
    std::copy_n(&rule.y.coeffRef(first, j), count, &y(0, j));
    y(count, j) = y(0, j);
  }
  for (const Index j : missing) {
    std::fill_n(&y(0, j), count, std::numeric_limits<double>::quiet_NaN());
  }
  const evaluation rows = likelihood.with_data(y).evaluate(theta, {.order = 2, .by_row = true});
  information_sums sums{-linear_algebra::transposed_times(rows.row_hessians, weights), {}};
  sums.h.resize(theta.size(), theta.size());
  sums.j = linear_algebra::cross_product(rows.row_scores, weights.asDiagonal() * rows.row_scores);
  if (!std::isfinite(rows.value)) {
    sums.h(0, 0) = rows.value;
  }
  return sums;
}

/// A few placeholder rows are repeated, so that a simulated data set is worth setting up.
template <deferred = void>
[[nodiscard]] any_likelihood with_rows_repeated(const any_likelihood& likelihood) {
  if (likelihood.rows() >= 10) {
    return likelihood;
  }
  try {
    return likelihood.with_data(likelihood.data().replicate(256, 1));
  } catch (const std::invalid_argument&) {
    return likelihood;  // covariates tie it to its rows; any other refusal recurs in simulating
  }
}

}  // namespace detail

/// The expected H and J at theta, and what follows from them, by a quadrature rule for the law of
/// one row: `normal_quadrature`, `torus_quadrature`, or a discrete model's cells and probabilities.
/// Throws `singular_error` if the likelihood does not identify theta.
template <deferred = void>
[[nodiscard]] sandwich_result expected_information(const any_likelihood& likelihood,
                                                   const Eigen::VectorXd& theta,
                                                   const weighted_rows& rule) {
  check_domain("expected_information", likelihood.parameters(), theta);
  const Eigen::MatrixXd& y = likelihood.data();
  const Index points = rule.y.rows();
  if (rule.y.cols() != y.cols() || rule.weights.size() != points ||
      !(std::abs(rule.weights.sum() - 1) < 1e-8)) {
    detail::refuse("expected_information: the rule has ", points, " points of ", rule.y.cols(),
                   " variables and ", rule.weights.size(), " weights that add up to ",
                   rule.weights.sum(), "; it needs ", y.cols(),
                   " variables, and a weight a point that add up to 1");
  }
  std::map<std::vector<Index>, double> rows_missing;
  for (Index i = 0; i < y.rows(); ++i) {
    std::vector<Index> missing;
    for (Index j = 0; j < y.cols(); ++j) {
      if (std::isnan(y(i, j))) {
        missing.push_back(j);
      }
    }
    rows_missing[missing] += 1;
  }
  const Index d = theta.size();
  const Index batch = std::clamp<Index>(1'000'000 / (d * d), 8, 4096);
  detail::information_sums total{Eigen::MatrixXd::Zero(d, d), Eigen::MatrixXd::Zero(d, d)};
  for (const auto& group : rows_missing) {
    const detail::information_sums one =
        parallel_sum(0, (points + batch - 1) / batch, [&](Index k) {
          return detail::sum_over_points(likelihood, theta, rule, k * batch,
                                         std::min(batch, points - k * batch), group.first);
        });
    total += {group.second * one.h, group.second * one.j};
  }
  return detail::expected_result(likelihood, theta, total, 1);
}

/// The same from rows that the model's simulator draws at theta. The same seed gives two
/// likelihoods of one model and shape the same rows, which steadies a comparison.
template <deferred = void>
[[nodiscard]] sandwich_result expected_information(const any_likelihood& likelihood,
                                                   const Eigen::VectorXd& theta,
                                                   const expectation_options& options = {}) {
  check_domain("expected_information", likelihood.parameters(), theta);
  if (options.rows <= theta.size()) {
    detail::refuse("expected_information: ", options.rows, " rows cannot estimate J for ",
                   theta.size(), " parameters; use many thousands");
  }
  const any_likelihood pattern = detail::with_rows_repeated(likelihood);
  const Index copies = pattern.rows() / likelihood.rows();
  const Index sets = (options.rows - 1) / pattern.rows() + 1;
  const detail::information_sums total = parallel_sum(0, sets, [&](Index k) {
    generator random = make_generator(options.seed, k);
    const any_likelihood drawn = pattern.with_data(pattern.simulate(theta, random));
    return detail::information_sums{-drawn.hessian(theta),
                                    linear_algebra::cross_product(drawn.row_scores(theta))};
  });
  return detail::expected_result(likelihood, theta, total, 1 / static_cast<double>(sets * copies));
}

/// (det G / det G_reference)^(1/d), G being the Godambe information H J^-1 H: equation (8) of
/// Mardia et al. (2009) when the reference is the full likelihood. Both must be of as many rows.
/// They may be expectations or sandwiches; parameters on the boundary are left out.
[[nodiscard]] inline double relative_efficiency(const sandwich_result& info,
                                                const sandwich_result& reference) {
  if (list_names(info.parameters) != list_names(reference.parameters) ||
      info.interior != reference.interior || info.interior.empty()) {
    detail::refuse("relative_efficiency: both results must have the same parameters (",
                   list_names(info.parameters), " and ", list_names(reference.parameters),
                   "), with the same ones, and not all, on the boundary");
  }
  const auto log_determinant = [](const sandwich_result& of) {
    const auto factor = linear_algebra::cholesky(detail::principal_block(of.godambe, of.interior));
    if (!factor) {
      throw singular_error("relative_efficiency: a Godambe information is singular");
    }
    return linear_algebra::log_determinant(*factor);
  };
  return std::exp((log_determinant(info) - log_determinant(reference)) /
                  static_cast<double>(info.interior.size()));
}

}  // namespace complik
