#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <complik/core/any_likelihood.hpp>
#include <complik/core/parameter.hpp>
#include <complik/math/vectors.hpp>
#include <optional>
#include <utility>
#include <vector>

namespace complik::detail {

/// A point of the unconstrained scale, with the derivatives of the log likelihood in phi.
struct surface_point {
  Eigen::VectorXd phi;
  double value = -infinity;
  Eigen::VectorXd score;
  Eigen::MatrixXd sensitivity;  ///< minus the Hessian
};

/// Whether phi is a logarithm or a logit, so that its far ends are the domain's.
[[nodiscard]] inline bool has_end(const domain& values) {
  return std::isfinite(values.lower()) || std::isfinite(values.upper());
}

/// What rounding may do to a sum of this size.
[[nodiscard]] inline double rounding_of(double value) { return 4e-15 * std::abs(value); }

/// d theta / d phi for each parameter.
[[nodiscard]] inline Eigen::VectorXd slopes(const std::vector<parameter>& parameters,
                                            Eigen::VectorXd theta) {
  for (Index k = 0; k < theta.size(); ++k) {
    const domain& values = parameters[k].domain;
    theta[k] = values.constrain(values.unconstrain(theta[k])).slope;
  }
  return theta;
}

/// The rows and columns of a square matrix at these positions.
[[nodiscard]] inline Eigen::MatrixXd principal_block(const Eigen::MatrixXd& a,
                                                     const std::vector<Index>& positions) {
  const auto m = std::ssize(positions);
  Eigen::MatrixXd block(m, m);
  for (Index j = 0; j < m; ++j) {
    for (Index i = 0; i < m; ++i) {
      block(i, j) = a(positions[i], positions[j]);
    }
  }
  return block;
}

/// The inverse of `principal_block`.
inline void place_block(Eigen::MatrixXd& a, const std::vector<Index>& positions,
                        const Eigen::MatrixXd& block) {
  for (Index j = 0; j < block.cols(); ++j) {
    for (Index i = 0; i < block.rows(); ++i) {
      a(positions[i], positions[j]) = block(i, j);
    }
  }
}

/// The totals of an evaluation by row, to the order that it holds.
[[nodiscard]] inline evaluation totals(const evaluation& rows) {
  const Index d = rows.row_scores.cols();
  evaluation total = evaluation::zero({.order = rows.row_hessians.size() > 0 ? 2 : 1}, 0, d);
  total.value = rows.value;
  for (Index k = 0; k < d; ++k) {
    total.score[k] = rows.row_scores.col(k).sum();
  }
  for (Index k = 0; k < total.hessian.size(); ++k) {
    total.hessian(k) = rows.row_hessians.col(k).sum();
  }
  return total;
}

/// The log likelihood as the maximizer sees it: a function of phi that is minus infinity wherever
/// it cannot be used, and that keeps count.
class surface {
 public:
  explicit surface(any_likelihood likelihood)
      : likelihood_(std::move(likelihood)),
        terms_(std::max(likelihood_.weight() * static_cast<double>(likelihood_.rows()),
                        likelihood_.cell_weights().sum())) {}

  [[nodiscard]] const any_likelihood& likelihood() const { return likelihood_; }

  [[nodiscard]] const std::vector<parameter>& parameters() const {
    return likelihood_.parameters();
  }
  [[nodiscard]] Index rows() const { return likelihood_.rows(); }
  [[nodiscard]] int evaluations() const { return evaluations_; }

  /// The size of a log likelihood, but for a constant far beyond what its terms could add up to.
  [[nodiscard]] double size(double value) const { return std::min(std::abs(value), 10 * terms_); }

  /// The last theta at which the value or a derivative was NaN.
  [[nodiscard]] const std::optional<Eigen::VectorXd>& undefined_at() const { return undefined_at_; }

  [[nodiscard]] double value(const Eigen::VectorXd& phi) { return at(phi, 0).value; }

  [[nodiscard]] surface_point at(const Eigen::VectorXd& phi, int order = 2) {
    const Index d = phi.size();
    surface_point point{phi, -infinity, {}, {}};
    Eigen::VectorXd theta(d);
    std::vector<constrained_value> map(d);
    for (Index k = 0; k < d; ++k) {
      const domain& values = parameters()[k].domain;
      map[k] = values.constrain(phi[k]);
      theta[k] = map[k].value;
      if (!(theta[k] > values.lower() && theta[k] < values.upper())) {
        return point;
      }
    }
    ++evaluations_;
    evaluation result = likelihood_.evaluate(theta, {.order = order});
    if (std::isnan(result.value)) {
      undefined_at_ = theta;
    }
    if (!std::isfinite(result.value)) {
      return point;
    }
    if (order == 2) {
      point.score = std::move(result.score);
      point.sensitivity = std::move(result.hessian);
      double check = 0;
      for (Index j = 0; j < d; ++j) {
        for (Index i = 0; i < d; ++i) {
          point.sensitivity(i, j) = -point.sensitivity(i, j) * map[i].slope * map[j].slope;
          check += point.sensitivity(i, j);
        }
        point.sensitivity(j, j) -= point.score[j] * map[j].curvature;
        point.score[j] *= map[j].slope;
        check += point.score[j];
      }
      if (!std::isfinite(check)) {
        undefined_at_ = theta;
        return point;
      }
    }
    point.value = result.value;
    return point;
  }

 private:
  any_likelihood likelihood_;
  double terms_;  // about their total weight
  int evaluations_ = 0;
  std::optional<Eigen::VectorXd> undefined_at_;
};

}  // namespace complik::detail
