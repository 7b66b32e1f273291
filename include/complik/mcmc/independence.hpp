#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <complik/core/random.hpp>
#include <complik/math/linear_algebra.hpp>
#include <complik/mcmc/ellipsoid.hpp>
#include <complik/mcmc/proposal.hpp>
#include <complik/mcmc/target.hpp>
#include <numbers>
#include <vector>

namespace complik {

namespace detail {

/// An increasing map that skews a symmetric variable, in the manner of Jones and Pewsey (2009):
/// x = (u + skew (sqrt(1 + u^2) - a)) / sqrt(1 + (2 - a^2) skew^2) in standard units, where
/// a = E sqrt(1 + u^2). It keeps the mean and variance of a standard normal u.
class skewing {
 public:
  skewing(double center, double scale, double skew)
      : center_(center),
        scale_(scale),
        skew_(skew),
        width_(scale / std::sqrt(1 + (2 - a * a) * skew * skew)) {}

  [[nodiscard]] double skew() const { return skew_; }

  [[nodiscard]] double bend(double straight) const {
    const double u = (straight - center_) / scale_;
    return center_ + width_ * (u + skew_ * (std::sqrt(1 + u * u) - a));
  }

  [[nodiscard]] double straighten(double bent) const {
    const double y = (bent - center_) / width_ + a * skew_;
    const double rest = 1 - skew_ * skew_;
    return center_ + scale_ * (y - skew_ * std::sqrt(y * y + rest)) / rest;
  }

  /// The derivative of `bend`, up to a constant factor.
  [[nodiscard]] double slope(double straight) const {
    const double u = (straight - center_) / scale_;
    return 1 + skew_ * u / std::sqrt(1 + u * u);
  }

 private:
  static constexpr double a = 1.3545;

  double center_;
  double scale_;
  double skew_;
  double width_;
};

}  // namespace detail

/// Candidates that ignore the current point: a multivariate Student t with skewed margins, whose
/// location, shape, skews and degrees of freedom are fitted in warm-up. Where it fits well, draws
/// are nearly independent.
class independence {
 public:
  static constexpr int kind = 1;

  void start(const target& goal) {
    center_ = goal.center;
    spread_ = detail::ellipsoid(goal.covariance);
    degrees_ = most_degrees();
    work_.resize(center_.size());
    margins_.assign(center_.size(), {0, 1, 0});
    angles_.clear();
    for (Index k = 0; k < center_.size(); ++k) {
      if (goal.parameters[k].domain.is_angle()) {
        angles_.push_back(k);
      }
    }
  }

  proposed propose(const Eigen::VectorXd& from, Eigen::VectorXd& to, generator& random) {
    const Index d = center_.size();
    const double mixing = 1 / std::sqrt(2 * draw_gamma(random, degrees_ / 2));
    double to_distance = 0;
    for (double& z : work_) {
      z = mixing * draw_normal(random);
      to_distance += z * z;
    }
    to = center_;
    spread_.add(to.data(), width(), work_.data());

    // On the circle the density is that of one turn around the center; the rest is thrown away.
    work_ = from;
    for (const Index k : angles_) {
      work_[k] = center_[k] + wrap_angle(from[k] - center_[k]);
    }
    double slopes = 1;
    double log_slopes = 0;
    for (Index k = 0; k < d; ++k) {
      const double straight = margins_[k].straighten(work_[k]);
      slopes *= margins_[k].slope(to[k]) / margins_[k].slope(straight);
      if (k % 128 == 127 || k == d - 1) {
        log_slopes += std::log(slopes);
        slopes = 1;
      }
      to[k] = margins_[k].bend(to[k]);
      work_[k] = straight - center_[k];
    }
    for (const Index k : angles_) {
      if (std::abs(to[k] - center_[k]) >= std::numbers::pi) {
        return {-infinity, kind};
      }
    }
    const double from_distance = spread_.whiten(work_.data()) / (width() * width());
    const double power = (degrees_ + static_cast<double>(d)) / 2;
    return {log_slopes + power * std::log((1 + to_distance) / (1 + from_distance)), kind};
  }

  void adapt(const warmup_window& window) {
    const Index d = center_.size();
    const auto dimension = static_cast<double>(d);
    for (const Index k : angles_) {
      center_[k] = window.mean[k] + wrap_angle(center_[k] - window.mean[k]);
    }
    Eigen::MatrixXd points = window.points;
    for (Index k = 0; k < d; ++k) {
      if (window.sd[k] > 0) {
        margins_[k] = fit_margin(window, k);
      }
      for (Index s = 0; s < points.cols(); ++s) {
        points(k, s) = margins_[k].straighten(points(k, s));
      }
    }

    const Eigen::VectorXd mean = linear_algebra::times(points, window.weights);
    points = detail::centered(std::move(points), mean);
    spread_.learn(points, window.weights, window.effective_size);
    work_ = mean - center_;
    const double shift = spread_.whiten(work_.data());
    spread_.add(center_.data(), detail::trust(shift, dimension / window.effective_size),
                work_.data());

    // Mardia's kurtosis of a t is (degrees - 2) / (degrees - 4) times that of a normal.
    double second = 0;
    double fourth = 0;
    for (Index s = 0; s < points.cols(); ++s) {
      const double distance = spread_.whiten(&points(0, s));
      second += window.weights[s] * distance;
      fourth += window.weights[s] * distance * distance;
    }
    const double excess = fourth / (second * second) * dimension / (dimension + 2) - 1;
    degrees_ = excess > 0 ? std::min(4 + 2 / excess, most_degrees()) : most_degrees();
  }

 private:
  /// Tails stay heavier than any normal's, at a cost in acceptance that does not grow with d.
  [[nodiscard]] double most_degrees() const { return 6 + 3 * static_cast<double>(center_.size()); }

  /// sqrt(degrees - 2) would match the covariance, but too narrow costs more than too wide.
  [[nodiscard]] double width() const { return std::sqrt(degrees_ - 1); }

  /// One step of Fisher scoring for the skew, whose score is u^3 / sqrt(1 + u^2).
  [[nodiscard]] detail::skewing fit_margin(const warmup_window& window, Index k) const {
    constexpr double information = 0.51;
    const detail::skewing last(window.mean[k], window.sd[k], margins_[k].skew());
    Eigen::VectorXd u(window.weights.size());
    double mean = 0;
    double square = 0;
    for (Index s = 0; s < u.size(); ++s) {
      u[s] = last.straighten(window.points(k, s)) - window.mean[k];
      mean += window.weights[s] * u[s];
      square += window.weights[s] * u[s] * u[s];
    }
    const double sd = std::sqrt(square - mean * mean);
    double step = 0;
    for (Index s = 0; s < u.size(); ++s) {
      const double z = (u[s] - mean) / sd;
      step += window.weights[s] * z * z * z / std::sqrt(1 + z * z) / information;
    }
    const double trust = detail::trust(step * step, 1 / (information * window.effective_size));
    const double skew = trust > 0 ? last.skew() + trust * step : last.skew();
    return {window.mean[k], window.sd[k], std::clamp(skew, -0.7, 0.7)};
  }

  Eigen::VectorXd center_;
  detail::ellipsoid spread_;
  double degrees_ = 0;
  std::vector<detail::skewing> margins_;
  std::vector<Index> angles_;
  Eigen::VectorXd work_;
};

}  // namespace complik
