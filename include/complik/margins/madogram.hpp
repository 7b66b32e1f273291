#pragma once

#include <Eigen/Core>
#include <cmath>
#include <complik/core/errors.hpp>
#include <complik/likelihood/checks.hpp>
#include <complik/likelihood/pairs.hpp>
#include <complik/margins/ranks.hpp>
#include <limits>
#include <utility>
#include <vector>

// Extremal coefficients from the data alone, by the F-madogram of Cooley, Naveau and Poncet (2006):
// with nu half the mean of |F_i - F_j| over the rows that have both, the coefficient is
// (1 + 2 nu) / (1 - 2 nu). F is a column's `uniform_ranks`, so the data may be on any scale. An
// estimate may exceed 2 by chance, and is NaN for a pair that shares no row.

namespace complik {

namespace detail {

class madogram {
 public:
  explicit madogram(const Eigen::MatrixXd& x) : ranks_(uniform_ranks(x)), present_(ranks_) {
    for (Index k = 0; k < x.size(); ++k) {
      present_(k) = std::isnan(x(k)) ? 0 : 1;
      ranks_(k) = std::isnan(x(k)) ? 0 : ranks_(k);
    }
  }

  [[nodiscard]] double coefficient(Index i, Index j) const {
    const auto both = present_.col(i).cwiseProduct(present_.col(j));
    const double distance = (ranks_.col(i) - ranks_.col(j)).cwiseAbs().dot(both) / both.sum();
    return (1 + distance) / (1 - distance);
  }

 private:
  Eigen::MatrixXd ranks_;
  Eigen::MatrixXd present_;
};

}  // namespace detail

/// For every pair of columns, as a symmetric matrix with ones on its diagonal.
[[nodiscard]] inline Eigen::MatrixXd empirical_extremal_coefficients(const Eigen::MatrixXd& x) {
  detail::check_margin_data("empirical_extremal_coefficients", x, {}, data_checks::none());
  if (x.cols() > detail::most_variables_for_all_pairs) {
    detail::refuse("empirical_extremal_coefficients: all pairs of ", x.cols(),
                   " variables are too many (the limit is ", detail::most_variables_for_all_pairs,
                   " variables); give a list of pairs");
  }
  const detail::madogram ranks(x);
  Eigen::MatrixXd coefficients = Eigen::MatrixXd::Ones(x.cols(), x.cols());
  for (Index j = 0; j < x.cols(); ++j) {
    for (Index i = 0; i < j; ++i) {
      coefficients(i, j) = coefficients(j, i) = ranks.coefficient(i, j);
    }
  }
  return coefficients;
}

/// For these pairs of columns, counted from 0.
[[nodiscard]] inline Eigen::VectorXd empirical_extremal_coefficients(
    const Eigen::MatrixXd& x, const std::vector<std::pair<Index, Index>>& pairs) {
  detail::check_margin_data("empirical_extremal_coefficients", x, {}, data_checks::none());
  const detail::madogram ranks(x);
  Eigen::VectorXd coefficients(std::ssize(pairs));
  for (Index k = 0; k < coefficients.size(); ++k) {
    const auto [i, j] = pairs[k];
    detail::check_variable("empirical_extremal_coefficients", i, x.cols());
    detail::check_variable("empirical_extremal_coefficients", j, x.cols());
    coefficients[k] = ranks.coefficient(i, j);
  }
  return coefficients;
}

}  // namespace complik
