#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <complik/core/screening/column.hpp>
#include <complik/math/linear_algebra.hpp>
#include <functional>
#include <numbers>
#include <utility>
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
      Eigen::VectorXd x = series_.col(j).cwiseMax(-3.0).cwiseMin(3.0);
      center(x.data(), x.size());
      for (Eigen::Index i = 1; i < x.size(); ++i) {
        products[i] += x[i] * x[i - 1];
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
  serial,   ///< clearly autocorrelated, with a memory that is short beside the series
  lasting,  ///< clearly autocorrelated over long stretches, as by a trend: nothing can estimate J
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
  return persists || effective_rows < 5 + 2 * static_cast<double>(parameters) ? row_order::lasting
                                                                              : row_order::serial;
}

/// Whether the rows stand in the order of one of the columns, or of their sum.
[[nodiscard]] inline bool is_sorted_table(const Eigen::MatrixXd& y) {
  const auto monotone = [](std::vector<double> x) {
    return x.size() > 2 && x.front() != x.back() &&
           (std::ranges::is_sorted(x) || std::ranges::is_sorted(x, std::greater{}));
  };
  for (Index j = 0; j < y.cols(); ++j) {
    if (std::vector<double> x = observed(y, j); 2 * std::ssize(x) > y.rows() && monotone(x)) {
      return true;
    }
  }
  return monotone(observed(linear_algebra::times(y, Eigen::VectorXd::Ones(y.cols())), 0));
}

/// The moving sums of b rows, over the root of b. Their squares add up to the sum over s and t of
/// max(0, 1 - |s - t| / b) u_s u_t' (Newey and West).
[[nodiscard]] inline Eigen::MatrixXd moving_sums(const Eigen::MatrixXd& scores, Eigen::Index b) {
  const Eigen::Index n = scores.rows();
  Eigen::MatrixXd sums(n + b - 1, scores.cols());
  for (Eigen::Index j = 0; j < scores.cols(); ++j) {
    double sum = 0;
    for (Eigen::Index i = 0; i < sums.rows(); ++i) {
      sum += (i < n ? scores(i, j) : 0.0) - (i >= b ? scores(i - b, j) : 0.0);
      sums(i, j) = sum;
    }
  }
  return scaled(std::move(sums), 1 / std::sqrt(static_cast<double>(b)));
}

/// The series' projections on its `count` slowest cosines, which are nearly independent and whose
/// squares sum to J on `count` degrees of freedom. The
/// spectrum falls away from frequency zero, so each is raised by as much as an AR(1)'s falls.
[[nodiscard]] inline Eigen::MatrixXd cosine_projections(const Eigen::MatrixXd& scores,
                                                        Index count) {
  const Index n = scores.rows();
  const auto length = static_cast<double>(n);
  const double seen = correlogram(scores).at(1);
  const double a = std::clamp(seen + (1 + 3 * seen) / length, 0.0, 0.97);  // less Kendall's bias
  Eigen::MatrixXd projections(count, scores.cols());
  Eigen::VectorXd wave(n);
  for (Index j = 0; j < count; ++j) {
    const double frequency = std::numbers::pi * static_cast<double>(j + 1) / length;
    const double twice_cosine = 2 * std::cos(frequency);
    const double fall = (1 - a * twice_cosine + a * a) / ((1 - a) * (1 - a));
    double before = wave[0] =
        std::cos(frequency / 2) * std::sqrt(2 * fall / static_cast<double>(count));
    for (Index t = 1; t < n; ++t) {
      wave[t] = twice_cosine * wave[t - 1] - std::exchange(before, wave[t - 1]);
    }
    set_row(projections, j, linear_algebra::transposed_times(scores, wave));
  }
  return projections;
}

/// Enough cosines for J to have full rank. Beyond that, none faster than the scores' memory.
[[nodiscard]] inline Index cosine_count(const Eigen::MatrixXd& scores) {
  const Index n = scores.rows();
  const auto usual = static_cast<Index>(0.6 * std::cbrt(static_cast<double>(n * n)));
  const Index slow = std::min({usual, n / (2 * correlogram(scores).memory()), Index{400}});
  return std::min(std::max({slow, scores.cols() + 1, Index{4}}), n - 1);
}

}  // namespace complik::detail
