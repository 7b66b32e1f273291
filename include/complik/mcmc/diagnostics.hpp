#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <complex>
#include <complik/core/parameter.hpp>
#include <complik/math/vectors.hpp>
#include <limits>
#include <numbers>
#include <unsupported/Eigen/FFT>
#include <vector>

// R-hat and effective sample sizes as Vehtari, Gelman, Simpson, Carpenter and Buerkner (2021)
// define them, and as R's posterior package computes them. A matrix has a column a half chain.

namespace complik::detail {

inline constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

/// Half chains, each centered, with the variances within and between them.
class half_chains {
 public:
  explicit half_chains(Eigen::MatrixXd x) : centered_(std::move(x)) {
    const auto n = static_cast<double>(centered_.rows());
    const auto m = static_cast<double>(centered_.cols());
    Eigen::VectorXd means(centered_.cols());
    for (Index c = 0; c < centered_.cols(); ++c) {
      means[c] = center(&centered_(0, c), centered_.rows());
    }
    center(means.data(), means.size());
    within_ = autocovariance(0) * n / (n - 1);
    pooled_ = within_ * (n - 1) / n + squared_norm(means) / (m - 1);
  }

  [[nodiscard]] double rhat() const { return std::sqrt(pooled_ / within_); }

  /// Geyer's initial monotone sequence estimator.
  [[nodiscard]] double effective_size() const {
    const Index n = centered_.rows();
    if (n < 3 || !(pooled_ > 0)) {
      return undefined;
    }
    // Good chains need a handful of lags. Past this many, all of them at once are cheaper.
    constexpr Index direct_lags = 400;
    std::vector<double> all;
    const auto correlation = [&](Index lag) {
      if (lag >= direct_lags && all.empty()) {
        all = autocovariances();
      }
      return 1 - (within_ - (all.empty() ? autocovariance(lag) : all[lag])) / pooled_;
    };
    double even = 1;
    double pair = even + correlation(1);
    double least = pair;
    double sum = 0;
    Index lag = 0;
    while (lag < n - 5 && pair > 0) {
      least = std::min(least, pair);
      sum += least;
      lag += 2;
      even = correlation(lag);
      pair = even + correlation(lag + 1);
    }
    const auto size = static_cast<double>(centered_.size());
    const double time = lag == 0 ? 2 : 2 * sum - 1 + (even > 0 || pair >= 0 ? even : 0);
    return size / std::max(time, 1 / std::log10(size));
  }

 private:
  [[nodiscard]] double autocovariance(Index lag) const {
    const Index count = centered_.rows() - lag;
    double total = 0;
    for (Index c = 0; c < centered_.cols(); ++c) {
      total += dot(&centered_(0, c), &centered_(lag, c), count);
    }
    return total / static_cast<double>(centered_.size());
  }

  [[nodiscard]] std::vector<double> autocovariances() const {
    Index padded = 2;
    while (padded < 2 * centered_.rows()) {
      padded *= 2;
    }
    Eigen::FFT<double> fourier;
    std::vector<std::complex<double>> series(padded);
    std::vector<std::complex<double>> spectrum(padded);
    std::vector<std::complex<double>> power(padded);
    const double divisor = static_cast<double>(centered_.size()) * static_cast<double>(padded);
    for (Index c = 0; c < centered_.cols(); ++c) {
      std::copy_n(&centered_(0, c), centered_.rows(), series.begin());
      fourier.fwd(spectrum.data(), series.data(), padded);
      for (Index k = 0; k < padded; ++k) {
        power[k] += std::norm(spectrum[k]) / divisor;
      }
    }
    fourier.fwd(series.data(), power.data(), padded);  // real and even, so its own inverse
    std::vector<double> result(centered_.rows());
    for (Index lag = 0; lag < centered_.rows(); ++lag) {
      result[lag] = series[lag].real();
    }
    return result;
  }

  Eigen::MatrixXd centered_;
  double within_;
  double pooled_;
};

/// Phi^-1((r - 3/8) / (count + 1/4)) for the ranks r = 1, 1.5, 2, ..., count. Neighbors are so
/// close that one step of Halley's method from the last usually leaves an error below 1e-12.
[[nodiscard]] inline std::vector<double> normal_scores(Index count) {
  std::vector<double> scores(2 * count - 1, 0.0);
  const double spacing = 0.5 / (static_cast<double>(count) + 0.25);
  const double peak = std::numbers::inv_sqrtpi / std::numbers::sqrt2;
  double z = 0;
  double density = peak;
  for (Index k = count - 2; k >= 0; --k) {
    const double probability = (static_cast<double>(k) + 1.25) * spacing;
    z -= spacing / density;
    for (double step = 1; std::abs(step) > 1e-4; z -= step) {
      density = peak * std::exp(-z * z / 2);
      step = (std::erfc(-z / std::numbers::sqrt2) / 2 - probability) / density;
      step /= 1 + z * step / 2;
    }
    scores[k] = z;
    scores[2 * count - 2 - k] = -z;
  }
  return scores;
}

/// A value and the place that it came from.
struct ranked {
  double value;
  Index place;

  friend bool operator<(const ranked& a, const ranked& b) { return a.value < b.value; }
};

/// The values' normal scores, each in its place. Ties share their average rank.
[[nodiscard]] inline Eigen::MatrixXd rank_normalize(const std::vector<ranked>& sorted,
                                                    const std::vector<double>& scores,
                                                    Index columns) {
  const Index count = std::ssize(sorted);
  Eigen::MatrixXd z(count / columns, columns);
  for (Index first = 0, last = 0; first < count; first = ++last) {
    while (last + 1 < count && sorted[last + 1].value == sorted[first].value) {
      ++last;
    }
    for (Index k = first; k <= last; ++k) {
      z.data()[sorted[k].place] = scores[first + last];
    }
  }
  return z;
}

/// Distances from a center, in order, by merging its two sides.
[[nodiscard]] inline std::vector<ranked> fold(const std::vector<ranked>& sorted, double center) {
  const Index count = std::ssize(sorted);
  Index above = std::lower_bound(sorted.begin(), sorted.end(), ranked{center, 0}) - sorted.begin();
  Index below = above - 1;
  std::vector<ranked> folded(count);
  for (ranked& next : folded) {
    const bool down = above == count ||
                      (below >= 0 && center - sorted[below].value < sorted[above].value - center);
    next = down ? sorted[below--] : sorted[above++];
    next.value = std::abs(next.value - center);
  }
  return folded;
}

}  // namespace complik::detail
