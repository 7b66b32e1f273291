#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <complik/core/errors.hpp>
#include <complik/core/random.hpp>
#include <complik/mcmc/ellipsoid.hpp>
#include <complik/mcmc/proposal.hpp>
#include <complik/mcmc/target.hpp>
#include <functional>
#include <numbers>

namespace complik {

/// Leapfrog paths along the target's gradient (Neal, 2011), for about a quarter of the period of
/// a normal target. The cost of an effective draw grows as d^(1/4); a random walk's grows as d.
class hamiltonian {
 public:
  static constexpr int kind = 2;

  void start(const target& goal) {
    if (!goal.gradient) {
      detail::refuse("hamiltonian: the target has no gradient; use another proposal");
    }
    gradient_ = goal.gradient;
    spread_ = detail::ellipsoid(goal.covariance);
    step_ = std::pow(static_cast<double>(goal.center.size()), -0.25);
    momentum_.resize(goal.center.size());
  }

  proposed propose(const Eigen::VectorXd& from, Eigen::VectorXd& to, generator& random) {
    if (is_at(end_, from)) {
      begin_ = end_;
    } else if (!is_at(begin_, from)) {
      begin_ = {from, gradient_(from)};
    }
    for (double& z : momentum_) {
      z = draw_normal(random);
    }
    const double energy = detail::squared_norm(momentum_) / 2;
    // The odd short step frees a chain from a corner that is too sharp for the usual one.
    const double step = step_ * (draw_uniform(random) < 0.1 ? draw_uniform(random) : 1.0);
    const double time = std::numbers::pi / 2 * (0.6 + 0.8 * draw_uniform(random));
    const int count = static_cast<int>(std::clamp(std::round(time / step_), 1.0, 64.0));
    end_ = begin_;
    for (int k = 0; end_.gradient.size() > 0; ++k) {
      const double kick = k == 0 || k == count ? step / 2 : step;
      spread_.add_transposed(momentum_.data(), kick, end_.gradient.data());
      const double gain = detail::squared_norm(momentum_) / 2 - energy;
      if (!(gain < infinity)) {
        break;
      }
      if (k == count) {
        to = end_.position;
        return {-gain, kind};
      }
      spread_.add(end_.position.data(), step, momentum_.data());
      end_.gradient = gradient_(end_.position);
    }
    return {-infinity, kind};
  }

  void adapt(const warmup_window& window) {
    // The error in the energy is of second order in the step.
    constexpr double wanted = 0.78;
    step_ *= std::sqrt(detail::acceptance_factor(window.acceptance_rate(kind, wanted), wanted));
    step_ = std::min(step_, 1.2);
    spread_.learn(detail::centered(window.points, window.mean), window.weights,
                  window.effective_size);
  }

 private:
  struct point {
    Eigen::VectorXd position;
    Eigen::VectorXd gradient;
  };

  [[nodiscard]] static bool is_at(const point& known, const Eigen::VectorXd& position) {
    return std::equal(position.begin(), position.end(), known.position.begin(),
                      known.position.end());
  }

  std::function<Eigen::VectorXd(const Eigen::VectorXd&)> gradient_;
  detail::ellipsoid spread_;
  double step_ = 0;
  Eigen::VectorXd momentum_;
  point begin_;
  point end_;
};

}  // namespace complik
