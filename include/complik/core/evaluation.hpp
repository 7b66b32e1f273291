#pragma once

#include <Eigen/Core>
#include <complik/core/parameter.hpp>
#include <complik/math/vectors.hpp>
#include <optional>

namespace complik {

/// What to compute at one theta.
struct request {
  /// 0 for the value, 1 for the score too, 2 for the Hessian too.
  int order = 0;
  /// Each row's share in place of the totals.
  bool by_row = false;
  /// With order 2 and `by_row`: n x d, a vector v_i a row. The result then holds the products of
  /// the rows' Hessians with them, and not the Hessians, which take n d^2 numbers.
  std::optional<Eigen::MatrixXd> directions = std::nullopt;
  /// Whether row scores also hold each row's effect through a first step, such as fitted margins,
  /// as J needs. Without it they are the derivatives of the row values.
  bool with_first_step = true;

  /// A Hessian of this many takes 800 MB.
  static constexpr Index most_parameters = 10'000;

  /// Throws unless a likelihood of this size can answer.
  void check(const char* caller, Index rows, Index parameters) const {
    if (order < 0 || order > 2) {
      detail::refuse(caller, ": a request's order is ", order, " but must be 0, 1 or 2");
    }
    if (order == 2 && parameters > most_parameters) {
      detail::refuse(caller, ": ", parameters, " parameters pass the limit of ", most_parameters,
                     " for a Hessian, and so for a fit; use fewer variables or a smaller model");
    }
    if (directions && (directions->rows() != rows || directions->cols() != parameters)) {
      detail::refuse(caller, ": a request's directions are ", directions->rows(), " x ",
                     directions->cols(), " but must be ", rows, " x ", parameters);
    }
  }
};

/// A log likelihood and its derivatives in theta, on the natural scale, as sums over terms.
/// Members that were not requested are empty. Where a value is not finite, derivatives mean
/// nothing.
struct evaluation {
  double value = 0;         ///< always the total
  Eigen::VectorXd score;    ///< d
  Eigen::MatrixXd hessian;  ///< d x d; the sensitivity H is its negative

  Eigen::VectorXd row_values;    ///< n
  Eigen::MatrixXd row_scores;    ///< n x d
  Eigen::MatrixXd row_hessians;  ///< n x d^2; entry (a, b) of a row's Hessian is in column a + d b
  Eigen::MatrixXd row_products;  ///< n x d; row i is row i's Hessian times v_i

  /// Zeros of the shapes that a request asks for.
  [[nodiscard]] static evaluation zero(const request& wanted, Index rows, Index parameters) {
    evaluation result;
    if (wanted.by_row) {
      result.row_values.setZero(rows);
      if (wanted.order >= 1) {
        result.row_scores.setZero(rows, parameters);
      }
      if (wanted.order == 2 && wanted.directions) {
        result.row_products.setZero(rows, parameters);
      } else if (wanted.order == 2) {
        result.row_hessians.setZero(rows, parameters * parameters);
      }
    } else {
      if (wanted.order >= 1) {
        result.score.setZero(parameters);
      }
      if (wanted.order == 2) {
        result.hessian.setZero(parameters, parameters);
      }
    }
    return result;
  }

  /// What a likelihood gives outside its domain.
  [[nodiscard]] static evaluation outside(const request& wanted, Index rows, Index parameters) {
    evaluation result = zero(wanted, rows, parameters);
    result.value = -infinity;
    result.row_values.setConstant(-infinity);
    return result;
  }

  /// Adds `weight` times an evaluation of the same request.
  void add(const evaluation& other, double weight) {
    value += weight * other.value;
    detail::add_multiple(score, weight, other.score);
    detail::add_multiple(hessian, weight, other.hessian);
    detail::add_multiple(row_values, weight, other.row_values);
    detail::add_multiple(row_scores, weight, other.row_scores);
    detail::add_multiple(row_hessians, weight, other.row_hessians);
    detail::add_multiple(row_products, weight, other.row_products);
  }

  evaluation& operator+=(const evaluation& other) {
    add(other, 1);
    return *this;
  }
};

}  // namespace complik
