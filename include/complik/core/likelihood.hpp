#pragma once

#include <Eigen/Core>
#include <cmath>
#include <complik/core/errors.hpp>
#include <complik/core/evaluation.hpp>
#include <complik/core/parameter.hpp>
#include <complik/core/random.hpp>
#include <concepts>
#include <stdexcept>
#include <string>
#include <vector>

namespace complik {

/// What inference needs of a log likelihood that is a sum over rows:
///
///   parameters()             the names and domains of theta's d entries
///   rows()                   n, the number of rows
///   evaluate(theta, wanted)  the value, minus infinity outside the domain, and what else is wanted
///
/// `evaluate` must be safe to call from several threads at once. `any_likelihood` lists the
/// optional members and what stands in for each.
template <class L>
concept likelihood_type =
    requires(const L& likelihood, const Eigen::VectorXd& theta, const request& wanted) {
      { likelihood.parameters() } -> std::same_as<const std::vector<parameter>&>;
      { likelihood.rows() } -> std::convertible_to<Index>;
      { likelihood.evaluate(theta, wanted) } -> std::same_as<evaluation>;
    } && std::copy_constructible<L>;  // last, or a class built from an any_likelihood recurses

namespace detail {

/// The value. A NaN is a fault in the density, and is reported with the first row that has it.
template <likelihood_type Likelihood>
[[nodiscard]] double checked_value(const Likelihood& likelihood, const Eigen::VectorXd& theta) {
  const double value = likelihood.evaluate(theta, {}).value;
  if (std::isnan(value)) {
    const Eigen::VectorXd rows = likelihood.evaluate(theta, {.by_row = true}).row_values;
    Index row = 0;
    while (row + 1 < rows.size() && !std::isnan(rows[row])) {
      ++row;
    }
    throw std::domain_error(text("the log density is NaN in row ", row + 1, " (y.row(", row,
                                 ")) at ", describe_point(likelihood.parameters(), theta),
                                 "; outside its support it should be minus infinity"));
  }
  return value;
}

/// An evaluation for a caller who wants derivatives, which exist only inside the domain.
template <likelihood_type Likelihood>
[[nodiscard]] evaluation differentiate(const char* caller, const Likelihood& likelihood,
                                       const Eigen::VectorXd& theta, const request& wanted) {
  check_domain(caller, likelihood.parameters(), theta);
  return likelihood.evaluate(theta, wanted);
}

}  // namespace detail

}  // namespace complik
