#pragma once

#include <Eigen/Core>
#include <complik/core/errors.hpp>
#include <complik/core/model.hpp>
#include <complik/core/screening.hpp>
#include <complik/likelihood/checks.hpp>
#include <concepts>
#include <string>
#include <vector>

namespace complik {

/// A column's unit Frechet values, each moved a little down and a little up.
struct bracket {
  Eigen::VectorXd below;
  Eigen::VectorXd above;
};

/// Estimated margins, as `two_step` needs them:
///
///   frechet(), names(), warnings()
///   refitted(z)            the same estimator on data whose true unit Frechet values are z
///   around(j)              a bracket for column j
///   influence(j, changes)  given how each row's score (n x d) changes across that bracket, what
///                          each row adds to the total score by its pull on margin j (n x d)
///   rounded(z)             optional: simulated values z, with the real data's rounding
///   first_step(weights)    optional: what the margins add to a likelihood with these cell weights
template <class M>
concept margins_type = requires(const M& margins, const Eigen::MatrixXd& matrix, Index j) {
  { margins.frechet() } -> std::convertible_to<const Eigen::MatrixXd&>;
  { margins.names() } -> std::convertible_to<variable_names>;
  { margins.warnings() } -> std::convertible_to<std::vector<std::string>>;
  { margins.refitted(matrix) } -> std::same_as<M>;
  { margins.around(j) } -> std::same_as<bracket>;
  { margins.influence(j, matrix) } -> std::convertible_to<Eigen::MatrixXd>;
} && std::copy_constructible<M>;

namespace detail {

/// Throws unless x has cells, none infinite, and passes the checks. Returns the columns' names.
inline variable_names check_margin_data(const char* caller, const Eigen::MatrixXd& x,
                                        const variable_names& names, const data_checks& checks) {
  check_shape(caller, x, x.cols());
  for (Index j = 0; j < x.cols(); ++j) {
    for (Index i = 0; i < x.rows(); ++i) {
      check_not_infinite(caller, x, i, j);
    }
  }
  variable_names labels = checked_names(caller, names, x.cols());
  screen_measurements(caller, x, labels, checks);
  return labels;
}

}  // namespace detail

}  // namespace complik
