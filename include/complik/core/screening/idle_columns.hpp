#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <complik/core/errors.hpp>
#include <complik/core/model.hpp>
#include <complik/core/screening/column.hpp>
#include <utility>
#include <vector>

// Finds columns that say nothing of their own: constants, copies and totals.

namespace complik::detail {

/// What a model makes of its columns.
struct column_roles {
  /// Each has a parameter of its own, which has no estimate if the column is constant or a copy,
  /// even by chance.
  bool own_parameters = false;
  /// Some may be covariates: a constant 1, a number of trials, or the complement of another.
  bool covariates = false;
};

/// A column is constant by chance if, row after row, it keeps its value. The chance of that is
/// taken from the median other column, by its commonest value or by how seldom it changes.
inline void check_constant_columns(const Eigen::MatrixXd& y, const variable_names& names,
                                   const column_roles& roles) {
  constexpr double enough_evidence = 14;
  std::vector<Index> constant;
  for (Index j = 0; j < y.cols(); ++j) {
    const std::vector<double> x = observed(y, j);
    if (x.size() >= 5 && std::equal(x.begin() + 1, x.end(), x.begin()) &&
        !(roles.covariates && x[0] == std::round(x[0]))) {
      constant.push_back(j);
    }
  }
  std::vector<double> shares;
  for (Index j = 0; j < y.cols() && !constant.empty(); ++j) {
    std::vector<double> values = observed(y, j);
    const sorted_values x(values);
    const auto kept = static_cast<double>(values.end() - std::unique(values.begin(), values.end()));
    if (kept + 1 < x.size()) {
      const double common = std::max(x.count(x.mode()), kept);
      shares.push_back(std::min(common + 1 + 2 * std::sqrt(common), x.size()) / (x.size() + 1));
    }
  }
  const double share = shares.empty() ? 0.9 : sorted_values(shares).quantile(0.5);
  for (const Index j : constant) {
    const std::vector<double> x = observed(y, j);
    const double evidence = -static_cast<double>(x.size() - 1) * std::log(share);
    if (roles.own_parameters || evidence > enough_evidence + std::log(y.cols())) {
      throw input_error(problem::constant_column,
                        text("column ", names[j], " has one value in all its ", x.size(), " rows"),
                        "leave it out" + or_overrule("constant_columns"), {names[j]});
    }
  }
}

/// What is needed to compare a column with many others.
struct column_outline {
  Index column;
  Index lowest = 0;  ///< the rows of its extremes
  Index highest = 0;
  double unit;           ///< of its last digit
  double signature = 0;  ///< much the same for a column in any units

  column_outline(const Eigen::MatrixXd& y, Index j) : column(j), unit(last_digit(observed(y, j))) {
    for (Index i = 0; i < y.rows(); ++i) {
      lowest = y(i, j) < y(lowest, j) || std::isnan(y(lowest, j)) ? i : lowest;
      highest = y(i, j) > y(highest, j) || std::isnan(y(highest, j)) ? i : highest;
    }
    const double middle = (y(highest, j) + y(lowest, j)) / 2;
    const double range = y(highest, j) - y(lowest, j);
    for (Index i = 0; i < y.rows() && range > 0; ++i) {
      const double weight = std::fmod(0.6180339887 * static_cast<double>(i + 1), 1) - 0.5;
      signature += std::isnan(y(i, j)) ? 0 : weight * (y(i, j) - middle) / range;
    }
    signature = std::abs(signature);
  }
};

/// The evidence that column b is a linear function of column a, up to their rounding. Honest
/// columns with a correlation of 0.999 agree in a row with a chance of about 1 / (1 + c f), where f
/// is the spread in steps of rounding, and c rises from 0.03 for coarse data to 0.1 for fine.
/// Rows at the commonest value do not count, since zeros and censored values agree anyway.
[[nodiscard]] inline double evidence_of_copy(const Eigen::MatrixXd& y, const column_outline& a,
                                             const column_outline& b, const column_roles& roles) {
  const double* u = y.col(a.column).data();
  const double* v = y.col(b.column).data();
  const double slope = (v[a.highest] - v[a.lowest]) / (u[a.highest] - u[a.lowest]);
  if (!(slope > 0 || (slope < 0 && !roles.covariates))) {
    return 0;
  }
  const double rounding = b.unit + std::abs(slope) * a.unit;
  double misfit = 0;
  std::vector<double> shared;
  for (Index i = 0; i < y.rows(); ++i) {
    const double residual = std::abs(v[i] - v[a.lowest] - slope * (u[i] - u[a.lowest]));
    if (residual > rounding) {
      return 0;
    }
    if (!std::isnan(residual)) {
      misfit = std::max(misfit, residual);
      shared.push_back(v[i]);
    }
  }
  const bool exact = misfit <= 1e-9 * std::abs(v[a.highest] - v[a.lowest]);
  std::erase(shared, sorted_values(shared).mode());
  const sorted_values x(std::move(shared));
  if (x.size() < 5) {
    return 0;
  }
  if (exact && roles.own_parameters && x.size() >= 10) {
    return infinity;
  }
  // The narrower half of the interquartile range, since a gap between two modes is no spread.
  const double spread =
      2 * std::min(x.quantile(0.75) - x.quantile(0.5), x.quantile(0.5) - x.quantile(0.25));
  const double f = spread / (exact ? x.step() : 2 * rounding);
  // Unless it is exact, only a line that is ten times thinner than the spread is no mere
  // dependence.
  return exact || f > 10 ? (x.size() - 2) * std::log1p(f * (0.03 + 0.07 * f / (f + 20))) : 0;
}

/// Throws if the first or the last column is the total or the mean of the others.
inline void check_total_column(const Eigen::MatrixXd& y, const variable_names& names,
                               double enough_evidence) {
  const Index others = y.cols() - 1;
  for (const Index j : {others, Index{0}}) {
    Eigen::MatrixXd both(y.rows(), 2);
    both << y.middleCols(j == 0 ? 1 : 0, others).rowwise().sum(), y.col(j);
    column_outline sum(both, 0);
    sum.unit *= std::sqrt(others);  // the parts may have been rounded after they were added
    if (evidence_of_copy(both, sum, {both, 1}, {}) > enough_evidence) {
      throw input_error(problem::copied_column,
                        text("column ", names[j], " is the total or the mean of the others"),
                        "leave it out" + or_overrule("copied_columns"), {names[j]});
    }
  }
}

/// Each column is compared with the 64 whose signatures are nearest, so up to 65 with all.
inline void check_copied_columns(const Eigen::MatrixXd& y, const variable_names& names,
                                 const column_roles& roles) {
  const double enough_evidence = 13 + 2 * std::log(y.cols());
  std::vector<column_outline> outlines;
  std::vector<std::pair<double, Index>> order;
  for (Index j = 0; j < y.cols() && y.rows() > 5; ++j) {
    order.emplace_back(outlines.emplace_back(y, j).signature, j);
  }
  std::sort(order.begin(), order.end());
  for (std::size_t k = 0; k < order.size(); ++k) {
    for (std::size_t l = k + 1; l < std::min(k + 65, order.size()); ++l) {
      const auto [a, b] = std::minmax(order[k].second, order[l].second);
      if (evidence_of_copy(y, outlines[a], outlines[b], roles) > enough_evidence ||
          evidence_of_copy(y, outlines[b], outlines[a], roles) > enough_evidence) {
        throw input_error(problem::copied_column,
                          text("column ", names[b], " is a copy of column ", names[a],
                               ", perhaps in other units"),
                          "leave it out" + or_overrule("copied_columns"), {names[b], names[a]});
      }
    }
  }
  if (outlines.size() > 2 && !roles.covariates) {
    check_total_column(y, names, enough_evidence);
  }
}

}  // namespace complik::detail
