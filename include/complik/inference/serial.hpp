#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <complik/math/linear_algebra.hpp>
#include <vector>

// Rows in time order: whether their scores are autocorrelated, and J when they are.

namespace complik::detail {

/// The autocorrelations of the row scores, averaged over the parameters.
class correlogram {
 public:
  /// Parameters whose scores are all zero are left out.
  explicit correlogram(const Eigen::MatrixXd& scores) : series_(scores) {
    const auto n = static_cast<double>(series_.rows());
    for (Eigen::Index j = 0; j < series_.cols(); ++j) {
      double* x = series_.col(j).data();
      const double sum_of_squares = dot(x, x, series_.rows());
      series_.col(j) *= sum_of_squares > 0 ? std::sqrt(n / sum_of_squares) : 0.0;
      total_ += sum_of_squares > 0 ? n : 0.0;
    }
  }

  [[nodiscard]] double at(Eigen::Index lag) const {
    double sum = 0;
    for (Eigen::Index j = 0; j < series_.cols() && lag < series_.rows(); ++j) {
      sum += dot(series_.col(j).data(), series_.col(j).data() + lag, series_.rows() - lag);
    }
    return total_ > 0 ? sum / total_ : 0.0;
  }

  /// The sum of the lag-1 products over its own standard error. Scores beyond three standard
  /// deviations are pulled in, since a few huge ones would hide the dependence of the rest.
  [[nodiscard]] double evidence() const {
    std::vector<double> products(series_.rows(), 0.0);
    for (Eigen::Index j = 0; j < series_.cols(); ++j) {
      for (Eigen::Index i = 1; i < series_.rows(); ++i) {
        products[i] +=
            std::clamp(series_(i, j), -3.0, 3.0) * std::clamp(series_(i - 1, j), -3.0, 3.0);
      }
    }
    double sum = 0;
    double sum_of_squares = 0;
    for (const double product : products) {
      sum += product;
      sum_of_squares += product * product;
    }
    return sum_of_squares > 0 ? sum / std::sqrt(sum_of_squares) : 0.0;
  }

  /// About the first lag at which the autocorrelation is within one standard error of zero.
  [[nodiscard]] Eigen::Index memory() const {
    const double noise = 1 / std::sqrt(static_cast<double>(series_.rows()));
    Eigen::Index lag = 1;
    while (lag < series_.rows() && std::abs(at(lag)) > noise) {
      lag += 1 + lag / 8;
    }
    return lag;
  }

 private:
  Eigen::MatrixXd series_;
  double total_ = 0;
};

enum class row_order {
  independent,
  serial,  ///< clearly autocorrelated, with a memory that is short beside the series
  sorted,  ///< clearly autocorrelated, as in sorted or trending rows: no kernel can estimate J
};

/// Independent rows pass the threshold less than once in a thousand data sets.
[[nodiscard]] inline row_order judge_order(const correlogram& scores, Eigen::Index rows,
                                           Eigen::Index parameters) {
  if (scores.evidence() < 3.1) {
    return row_order::independent;
  }
  const double first = scores.at(1);
  const auto n = static_cast<double>(rows);
  const double effective_rows = n * (1 - first) / (1 + first);
  double lasting = 0;  // the mean autocorrelation at lags of n/32 to n/8
  for (int k = 1; k <= 4; ++k) {
    lasting += scores.at(std::max<Eigen::Index>(2 + k, k * rows / 32)) / 4;
  }
  const bool persists = lasting > std::max(0.25 * first, 2 * std::sqrt(1 / (4 * effective_rows)));
  return persists || effective_rows < 5 + 2 * static_cast<double>(parameters) ? row_order::sorted
                                                                              : row_order::serial;
}

/// The sum over s and t of max(0, 1 - |s - t| / b) u_s u_t' (Newey and West), formed as the
/// squares of the moving sums of b rows, in time that does not grow with b.
template <deferred = void>
[[nodiscard]] Eigen::MatrixXd bartlett_sum(const Eigen::MatrixXd& scores, Eigen::Index b) {
  const Eigen::Index n = scores.rows();
  Eigen::MatrixXd sums(n + b - 1, scores.cols());
  for (Eigen::Index j = 0; j < scores.cols(); ++j) {
    double sum = 0;
    for (Eigen::Index i = 0; i < sums.rows(); ++i) {
      sum += (i < n ? scores(i, j) : 0.0) - (i >= b ? scores(i - b, j) : 0.0);
      sums(i, j) = sum;
    }
  }
  Eigen::MatrixXd total = linear_algebra::cross_product(sums);
  total /= static_cast<double>(b);
  return total;
}

/// The Bartlett sum after an AR(1) filter has taken out most of the dependence, which removes most
/// of the kernel's downward bias (Andrews and Monahan). The last factor makes up for the scores
/// having been forced to sum to zero.
template <deferred = void>
[[nodiscard]] Eigen::MatrixXd prewhitened_bartlett_sum(Eigen::MatrixXd scores, double coefficient,
                                                       Eigen::Index b) {
  const double a = std::clamp(coefficient, -0.97, 0.97);
  for (Eigen::Index j = 0; j < scores.cols(); ++j) {
    for (Eigen::Index i = scores.rows() - 1; i > 0; --i) {
      scores(i, j) -= a * scores(i - 1, j);
    }
    scores(0, j) *= std::sqrt(1 - a * a);
  }
  Eigen::MatrixXd total = bartlett_sum(scores, b);
  total /= (1 - a) * (1 - a) * (1 - static_cast<double>(b) / static_cast<double>(scores.rows()));
  return total;
}

}  // namespace complik::detail
