#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <complik/core/errors.hpp>
#include <complik/core/evaluation.hpp>
#include <complik/core/parameter.hpp>
#include <concepts>
#include <span>
#include <type_traits>
#include <utility>

namespace complik::detail {

/// Derivatives of a log likelihood that gives only its rows' values, by central differences of
/// fourth order. They are good to about 1e-8 of their natural sizes, whatever the parameters'
/// units.
template <std::invocable<const Eigen::VectorXd&> Rows>
class finite_differences {
  // An Eigen::VectorXd, named so that the arithmetic below is compiled only where it is used.
  using vector = std::invoke_result_t<Rows, const Eigen::VectorXd&>;

 public:
  finite_differences(Rows rows, std::span<const parameter> parameters, Eigen::VectorXd theta)
      : rows_(std::move(rows)),
        parameters_(parameters),
        theta_(std::move(theta)),
        center_(rows_(theta_)) {}

  [[nodiscard]] evaluation evaluate(const request& wanted) const {
    const Index d = theta_.size();
    evaluation result = evaluation::zero(wanted, center_.size(), d);
    result.value = center_.sum();
    if (wanted.by_row) {
      result.row_values = center_;
    }
    if (!std::isfinite(result.value)) {
      return result;
    }
    vector steps(d);
    Eigen::Matrix<typename vector::Scalar, Eigen::Dynamic, Eigen::Dynamic> bends(center_.size(), d);
    for (Index a = 0; a < d; ++a) {
      const double h = steps[a] = step(a);
      const vector along = h * vector::Unit(d, a);
      const differences near = about(along);
      const differences far = about(2 * along);
      const vector slope = (8 * near.odd - far.odd) / (12 * h);
      if (wanted.by_row) {
        result.row_scores.col(a) = slope;
      } else {
        result.score[a] = slope.sum();
      }
      if (wanted.order < 2) {
        continue;
      }
      bends.col(a) = bend_of(near, far);
      add_second(wanted, a, a, bends.col(a) / (h * h), result);
      for (Index b = 0; b < a; ++b) {
        const vector diagonal = along + steps[b] * vector::Unit(d, b);
        const vector cross =
            (bend_of(about(diagonal), about(2 * diagonal)) - bends.col(a) - bends.col(b)) /
            (2 * h * steps[b]);
        add_second(wanted, a, b, cross, result);
        add_second(wanted, b, a, cross, result);
      }
    }
    return result;
  }

 private:
  struct differences {
    vector odd;   ///< f(theta + v) - f(theta - v)
    vector even;  ///< f(theta + v) - 2 f(theta) + f(theta - v)
  };

  [[nodiscard]] differences about(const vector& v) const {
    const vector up = rows_(theta_ + v) - center_;
    const vector down = rows_(theta_ - v) - center_;
    return {up - down, up + down};
  }

  /// The second derivative along v, from the differences at v and 2 v.
  [[nodiscard]] static vector bend_of(const differences& near, const differences& far) {
    return (16 * near.even - far.even) / 12;
  }

  /// A step at which the rows bend by about a millionth of their size, well inside the domain.
  [[nodiscard]] double step(Index a) const {
    const domain& values = parameters_[a].domain;
    const double room = std::min(theta_[a] - values.lower(), values.upper() - theta_[a]);
    if (room == 0) {
      refuse("derivatives of a model of doubles are numerical, so there are none at ",
             parameters_[a].name, " = ", theta_[a], ", an end of its domain");
    }
    const double target = 4e-6 * (center_.cwiseAbs().sum() + static_cast<double>(center_.size()));
    double largest = values.is_angle() ? 0.01 : 0.004 * room;
    double h = std::min(largest, 2e-3 * std::max(std::abs(theta_[a]), 1e-3));
    for (int trial = 0; trial < 12; ++trial) {
      const double bend = about(2 * h * vector::Unit(theta_.size(), a)).even.cwiseAbs().sum();
      if (!std::isfinite(bend)) {
        h = largest = h / 100;
        continue;
      }
      const double next = std::min(largest, h * std::clamp(std::sqrt(target / bend), 1e-3, 1e2));
      if ((next > h / 3 && next < 3 * h) || trial == 11) {
        break;
      }
      h = next;
    }
    return (theta_[a] + h) - theta_[a];  // exactly representable as a step
  }

  static void add_second(const request& wanted, Index a, Index b, const vector& by_row,
                         evaluation& result) {
    if (!wanted.by_row) {
      result.hessian(a, b) = by_row.sum();
    } else if (wanted.directions) {
      result.row_products.col(a) += by_row.cwiseProduct(wanted.directions->col(b));
    } else {
      result.row_hessians.col(a + result.row_scores.cols() * b) = by_row;
    }
  }

  Rows rows_;
  std::span<const parameter> parameters_;
  vector theta_;
  vector center_;
};

}  // namespace complik::detail
