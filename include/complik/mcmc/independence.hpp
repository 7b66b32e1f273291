#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <complik/core/random.hpp>
#include <complik/math/linear_algebra.hpp>
#include <complik/mcmc/ellipsoid.hpp>
#include <complik/mcmc/funnel.hpp>
#include <complik/mcmc/proposal.hpp>
#include <complik/mcmc/quantile_map.hpp>
#include <complik/mcmc/target.hpp>
#include <numbers>
#include <vector>

namespace complik {

/// Candidates that ignore the current point: a multivariate Student t, each of whose margins is
/// then bent to the target's own. Warm-up fits the margins, the correlations and, for a few
/// parameters, how the spread of each depends on the others. Where the fit is good, draws are
/// nearly independent.
class independence {
 public:
  static constexpr int kind = 1;

  void start(const target& goal) {
    const Index d = goal.center.size();
    // Tails heavier than any normal's, at a cost in acceptance that does not grow with d.
    degrees_ = 6 + 3 * static_cast<double>(d);
    correlation_ = detail::ellipsoid(goal.covariance);
    const Eigen::VectorXd scales = correlation_.standardize();
    margins_.clear();
    angles_.clear();
    widening_limits_.clear();
    for (Index k = 0; k < d; ++k) {
      margins_.emplace_back(goal.center[k], scales[k]);
      // A logarithm must not be sent to where any density overflows.
      widening_limits_.push_back(goal.parameters[k].domain == domain::real() ? infinity : 1.5);
      if (goal.parameters[k].domain.is_angle()) {
        angles_.push_back(k);
      }
    }
    work_.resize(d);
  }

  proposed propose(const Eigen::VectorXd& from, Eigen::VectorXd& to, generator& random) {
    const double mixing = std::sqrt(degrees_ / (2 * draw_gamma(random, degrees_ / 2)));
    double distance = 0;
    for (Index k = 0; k < to.size(); ++k) {
      work_[k] = mixing * draw_normal(random);
      distance += work_[k] * work_[k];
      to[k] = 0;
    }
    const double log_jacobian = funnel_.apply(work_.data());
    correlation_.add(to.data(), 1, work_.data());
    log_product slopes;
    for (Index k = 0; k < to.size(); ++k) {
      const detail::on_line mapped = margins_[k](to[k]);
      to[k] = mapped.value;
      slopes.multiply(mapped.slope);
    }
    // On the circle the density is that of one turn around the median; the rest is thrown away.
    for (const Index k : angles_) {
      if (std::abs(to[k] - margins_[k](0).value) >= std::numbers::pi) {
        return {-infinity, kind};
      }
    }
    return {log_density(from.data()) - (log_kernel(distance) - log_jacobian - slopes.value()),
            kind};
  }

  /// By importance weights while they are even enough to tell anything, else by the chains' path.
  void adapt(const warmup_window& window) {
    const Index d = work_.size();
    std::vector<Index> mine;
    for (Index s = 0; s < std::ssize(window.steps); ++s) {
      if (window.steps[s].kind == kind) {
        mine.push_back(s);
      }
    }
    const Index n = std::ssize(mine);
    Eigen::MatrixXd points(d, n);
    Eigen::VectorXd weights(n);
    double highest = -infinity;
    for (Index s = 0; s < n; ++s) {
      std::copy_n(&window.points(0, mine[s]), d, &points(0, s));
      weights[s] = window.steps[mine[s]].log_density - log_density(&points(0, s));
      highest = std::max(highest, weights[s]);
    }
    for (double& weight : weights) {
      weight = std::exp(weight - highest);
    }
    // Truncation at sqrt(n) times the mean (Ionides, 2008) keeps one point from ruling the fit.
    const double most = weights.sum() / std::sqrt(static_cast<double>(n));
    for (double& weight : weights) {
      weight = std::min(weight, most);
    }
    weights /= weights.sum();
    if (n > 0 && 1 / detail::squared_norm(weights) > 5 + static_cast<double>(d)) {
      fit_weighted(points, weights);
    } else {
      fit_path(window);
    }
    // Tails that are too heavy show in the next window's weights, but tails that are too light
    // hide what lies beyond them. So the search starts wide, the more so the worse the fit and the
    // fewer the parameters.
    if (window.is_first) {
      const double misfit = std::min(1.0, (1 - window.acceptance_rate(kind, 0.5)) / 0.3);
      const double a = 0.6 * std::pow(misfit * std::min(1.0, 5 / static_cast<double>(d)), 2);
      for (Index k = 0; k < d; ++k) {
        margins_[k].widen(a, widening_limits_[k]);
      }
    }
  }

 private:
  /// The logarithm of a product of positive numbers, at the price of few logarithms.
  class log_product {
   public:
    void multiply(double factor) {
      product_ *= factor;
      if (!(product_ > 1e-100 && product_ < 1e100)) {
        logarithm_ += std::log(product_);
        product_ = 1;
      }
    }
    [[nodiscard]] double value() const { return logarithm_ + std::log(product_); }

   private:
    double product_ = 1;
    double logarithm_ = 0;
  };

  [[nodiscard]] double log_kernel(double distance) const {
    return -(degrees_ + static_cast<double>(work_.size())) / 2 * std::log(1 + distance / degrees_);
  }

  /// Replaces a point by the t variable that maps to it, and returns the map's log Jacobian.
  double straighten(double* x) const {
    for (const Index k : angles_) {
      const double median = margins_[k](0).value;
      x[k] = median + wrap_angle(x[k] - median);
    }
    log_product slopes;
    for (Index k = 0; k < work_.size(); ++k) {
      const detail::on_line origin = margins_[k].inverse(x[k]);
      x[k] = origin.value;
      slopes.multiply(origin.slope);
    }
    return slopes.value();
  }

  [[nodiscard]] Eigen::MatrixXd straightened(Eigen::MatrixXd points) const {
    for (Index s = 0; s < points.cols(); ++s) {
      straighten(&points(0, s));
    }
    return points;
  }

  /// Straightened points with their correlations and the funnel undone too.
  [[nodiscard]] Eigen::MatrixXd spherical(Eigen::MatrixXd points) const {
    for (Index s = 0; s < points.cols(); ++s) {
      correlation_.whiten(&points(0, s));
      funnel_.undo(&points(0, s));
    }
    return points;
  }

  /// Up to a constant.
  [[nodiscard]] double log_density(const double* x) {
    std::copy_n(x, work_.size(), work_.data());
    double log_jacobian = straighten(work_.data());
    correlation_.whiten(work_.data());
    log_jacobian += funnel_.undo(work_.data());
    return log_kernel(detail::squared_norm(work_)) - log_jacobian;
  }

  /// Each estimate is the difference between the weighted candidates and the same unweighted, in
  /// which most of the noise cancels. It is damped by how many numbers it has for how many points.
  void fit_weighted(const Eigen::MatrixXd& points, const Eigen::VectorXd& weights) {
    const auto d = static_cast<double>(points.rows());
    const auto n = static_cast<double>(points.cols());
    const Eigen::MatrixXd before = straightened(points);
    const Eigen::VectorXd ratios = detail::scaled(weights, n);
    for (Index k = 0; k < points.rows(); ++k) {
      const Eigen::VectorXd u = detail::row_of(before, k);
      margins_[k].reweight({u.data(), u.data() + u.size()},
                           {ratios.data(), ratios.data() + u.size()}, degrees_, n / (n + 3 * d));
    }
    const Eigen::MatrixXd after = straightened(points);
    const Eigen::VectorXd even = Eigen::VectorXd::Constant(points.cols(), 1 / n);
    const Eigen::VectorXd mean = linear_algebra::times(after, weights);
    const Eigen::VectorXd plain_mean = linear_algebra::times(before, even);
    Eigen::MatrixXd change = correlation_.relative_spread(detail::centered(after, mean), weights);
    change -= correlation_.relative_spread(detail::centered(before, plain_mean), even);
    const double damping = n / (n + 2 * d * d + 30);
    const Eigen::MatrixXd drawn = spherical(before);
    correlation_.deform(detail::scaled(change, damping));
    correlation_.standardize();
    // In more dimensions a window has too few points for the funnel's d (d - 1) numbers.
    if (d > 1 && d <= 12) {
      const Eigen::MatrixXd wanted = spherical(after);
      funnel_.nudge(wanted, weights, 0.6 * damping);
      funnel_.nudge(drawn, even, -0.6 * damping);
    }
  }

  void fit_path(const warmup_window& window) {
    for (const Index k : angles_) {
      margins_[k].shift(wrap_angle(window.mean[k] - margins_[k](0).value));
    }
    const Eigen::MatrixXd points = straightened(window.points);
    const Eigen::VectorXd mean = linear_algebra::times(points, window.weights);
    correlation_.learn(detail::centered(points, mean), window.weights, window.effective_size);
    work_ = mean;
    const double noise = static_cast<double>(mean.size()) / window.effective_size;
    const double trust = detail::trust(correlation_.whiten(work_.data()), noise);
    const Eigen::VectorXd scales = correlation_.standardize();
    for (Index k = 0; k < mean.size(); ++k) {
      margins_[k].compose([&](double u) { return trust * mean[k] + scales[k] * u; });
    }
  }

  double degrees_ = 0;

  detail::funnel funnel_;
  detail::ellipsoid correlation_;
  std::vector<detail::quantile_map> margins_;
  std::vector<double> widening_limits_;
  std::vector<Index> angles_;
  Eigen::VectorXd work_;
};

}  // namespace complik
