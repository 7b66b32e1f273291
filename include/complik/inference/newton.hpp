#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <complik/inference/fit.hpp>
#include <complik/inference/newton_step.hpp>
#include <complik/inference/surface.hpp>
#include <complik/math/linear_algebra.hpp>
#include <optional>
#include <utility>
#include <vector>

// A damped Newton ascent on the unconstrained scale. The Hessian is scaled to a unit diagonal and
// every tolerance is relative to the size of the log likelihood, so that neither the units of the
// parameters, nor the scale of the weights, nor an additive constant matter.

namespace complik::detail {

/// A gain below this share of the log likelihood's size is not worth running to a boundary for.
inline constexpr double negligible_gain = 1e-8;

/// Where an ascent ended, and what it learned on the way.
struct ascent {
  Eigen::VectorXd start;
  surface_point at;  ///< the derivatives may be those of a point one tiny step back
  fit_status status = fit_status::iteration_limit;
  bool regular = false;  ///< the steps shrank to nothing under a well-conditioned Hessian
  int iterations = 0;
  double size = 0;            ///< of the log likelihood: the unit of every tolerance
  Eigen::VectorXd curvature;  ///< the largest |H_kk| met
  std::vector<int> drift;     ///< signed count of successive long steps toward one end
  std::vector<int> held;      ///< -1 or 1 for a coordinate that has reached that end, else 0

  std::vector<std::pair<double, Eigen::VectorXd>> path;  ///< the value and phi before each step

  /// The least difference between two values that counts: this share of the size, and rounding.
  [[nodiscard]] double margin(double share) const { return share * size + rounding_of(at.value); }

  [[nodiscard]] std::vector<Index> active() const {
    std::vector<Index> positions;
    for (Index k = 0; k < std::ssize(held); ++k) {
      if (held[k] == 0) {
        positions.push_back(k);
      }
    }
    return positions;
  }
};

template <deferred = void>
class newton_ascent {
 public:
  newton_ascent(surface& function, surface_point start) : function_(function) {
    const Index d = start.phi.size();
    least_size_ = 1e-3 * std::min(std::abs(start.value), static_cast<double>(function.rows()));
    state_.start = start.phi;
    state_.at = std::move(start);
    state_.curvature = Eigen::VectorXd::Zero(d);
    state_.drift.assign(d, 0);
    state_.held.assign(d, 0);
  }

  [[nodiscard]] ascent run(int max_iterations) && {
    int quiet = 0;
    for (; state_.iterations < max_iterations; ++state_.iterations) {
      take_stock();
      state_.path.emplace_back(state_.at.value, state_.at.phi);
      newton_step newton = solve_newton(state_.at, state_.active());
      if (hold_at_ends(newton)) {
        newton = solve_newton(state_.at, state_.active());
      }
      // Convergence is quadratic, so this last step leaves a relative error of about 1e-9.
      if (newton.pivot > 0 && relative_length(newton.step) <= 3e-5) {
        finish(newton);
        break;
      }
      const bool level = newton.decrement <= 1e-11 * state_.size;
      quiet = level ? quiet + 1 : 0;
      if (level && newton.escape.size() > 0 && escape(newton.escape)) {
        quiet = 0;
      } else if (quiet > 2 || !(advance(newton) || slide(newton))) {
        state_.status = at_rest(newton) ? fit_status::converged : fit_status::stalled;
        break;
      }
    }
    return std::move(state_);
  }

 private:
  [[nodiscard]] const domain& domain_of(Index k) const { return function_.parameters()[k].domain; }

  /// Updates the scales, and frees a held coordinate that the score now pulls back.
  void take_stock() {
    const surface_point& at = state_.at;
    state_.size = std::max({function_.size(at.value), least_size_, 1e-300});
    for (Index k = 0; k < at.phi.size(); ++k) {
      state_.curvature[k] = std::max(state_.curvature[k], std::abs(at.sensitivity(k, k)));
      if (releases_ > 0 && state_.held[k] * at.score[k] < 0) {
        state_.held[k] = state_.drift[k] = 0;
        --releases_;
      }
    }
  }

  /// Toward a maximum at an end the log likelihood is c - a exp(-b |phi|): the steps do not shrink
  /// but the gains do. Holds the coordinates that have nothing left to gain, alone or jointly.
  bool hold_at_ends(const newton_step& newton) {
    const double negligible = negligible_gain * state_.size;
    const bool jointly = newton.pivot > 0 && newton.decrement <= negligible;
    bool changed = false;
    for (Index k = 0; k < newton.step.size(); ++k) {
      if (!has_end(domain_of(k)) || state_.held[k] != 0) {
        continue;
      }
      const int way = newton.step[k] > 0.1 ? 1 : (newton.step[k] < -0.1 ? -1 : 0);
      int& drift = state_.drift[k];
      drift = drift * way > 0 ? drift + way : way;
      const double pull = way * state_.at.score[k];
      const double curvature = state_.at.sensitivity(k, k);
      const bool alone = pull >= 0 && curvature > 0 && std::max(pull, curvature) <= negligible;
      if (std::abs(drift) >= 3 && (alone || jointly)) {
        state_.held[k] = way;
        releases_ = alone ? releases_ : 0;
        changed = true;
      }
    }
    return changed;
  }

  /// Whether nothing is left to gain, by the whole step or, should the Hessian be mostly rounding,
  /// by any one coordinate.
  [[nodiscard]] bool at_rest(const newton_step& newton) const {
    const double negligible = negligible_gain * state_.size;
    for (const Index k : state_.active()) {
      const double curvature = has_end(domain_of(k))
                                   ? std::abs(state_.at.sensitivity(k, k)) + negligible
                                   : state_.curvature[k];
      if (state_.at.score[k] * state_.at.score[k] > 100 * negligible * curvature) {
        return false;
      }
    }
    return newton.decrement <= negligible;
  }

  /// The longest entry of a step. Logarithms and angles have their own unit; that of a plain real
  /// is the distance over which it would change the log likelihood by its own size.
  [[nodiscard]] double relative_length(const Eigen::VectorXd& step) const {
    double longest = 0;
    for (Index k = 0; k < step.size(); ++k) {
      const bool plain = !has_end(domain_of(k)) && !domain_of(k).is_angle();
      const double curvature = plain ? state_.curvature[k] : std::abs(state_.at.sensitivity(k, k));
      const double per_unit = std::max(std::sqrt(curvature / state_.size), plain ? 0.0 : 1.0);
      longest = std::max(longest, std::abs(step[k]) * per_unit);
    }
    return longest;
  }

  /// The largest multiple of a step that moves no logarithm or logit by more than 2, and no angle
  /// by more than 1.
  [[nodiscard]] double reach(const Eigen::VectorXd& step) const {
    double t = infinity;
    for (Index k = 0; k < step.size(); ++k) {
      if (step[k] != 0 && (has_end(domain_of(k)) || domain_of(k).is_angle())) {
        t = std::min(t, (domain_of(k).is_angle() ? 1 : 2) / std::abs(step[k]));
      }
    }
    return t;
  }

  bool move_to(const Eigen::VectorXd& phi, double least_value) {
    surface_point next = function_.at(phi);
    trial_value_ = next.value;
    if (next.value < least_value) {
      return false;
    }
    state_.at = std::move(next);
    return true;
  }

  /// A line search. A short first trial is usually accepted, so it asks for the Hessian at once.
  bool advance(const newton_step& newton) {
    const Eigen::VectorXd from = state_.at.phi;
    const double value = state_.at.value;
    const auto enough = [&](double t) {
      return value + 1e-4 * t * newton.decrement - state_.margin(1e-14);
    };
    double t = std::min(1.0, reach(newton.step));
    const Eigen::VectorXd first = moved(from, t, newton.step);
    const bool bold = reach(newton.step) < 2;
    trial_value_ = bold ? function_.value(first) : infinity;
    if (trial_value_ >= enough(t) && move_to(first, enough(t))) {
      const double slope = dot(state_.at.score, newton.step);
      short_steps_ = slope > 0.25 * newton.decrement ? short_steps_ + 1 : 0;
      if (short_steps_ >= 2) {
        extend(from, t, newton.step);
      }
      return true;
    }
    short_steps_ = 0;
    while (t * newton.decrement > state_.margin(1e-14) && t > 1e-40) {
      // The top of the parabola through the two values and the first slope.
      const double rise = t * newton.decrement;
      t *= std::clamp(rise / (2 * (rise - (trial_value_ - value))), 0.1, 0.5);
      const Eigen::VectorXd phi = moved(from, t, newton.step);
      trial_value_ = function_.value(phi);
      if (trial_value_ > std::max(value, enough(t)) && move_to(phi, value)) {
        return true;
      }
    }
    return false;
  }

  /// Where the Newton step runs into a joint constraint, such as positive definiteness, moves one
  /// coordinate at a time, since most are still free.
  bool slide(const newton_step& newton) {
    const surface_point& at = state_.at;
    Eigen::VectorXd phi = at.phi;
    double best = at.value;
    for (Index k = 0; k < phi.size() && newton.decrement > 1e-4 * state_.size; ++k) {
      Eigen::VectorXd step = Eigen::VectorXd::Zero(phi.size());
      step[k] = at.score[k] / std::max(std::abs(at.sensitivity(k, k)), 1e-300);
      double t = std::min(1.0, reach(step));
      for (int trial = 0; trial < 3 && state_.held[k] == 0; ++trial, t /= 4) {
        if (const double value = function_.value(moved(phi, t, step)); value > best) {
          best = value;
          phi = moved(phi, t, step);
          break;
        }
      }
    }
    return best > at.value + state_.margin(1e-4) && move_to(phi, at.value);
  }

  /// Doubles a step that keeps falling short, for as long as that gains something.
  void extend(const Eigen::VectorXd& from, double t, const Eigen::VectorXd& step) {
    const double limit = std::min(8 * t, 2 * reach(step));
    double best = state_.at.value;
    double longer = t;
    while (2 * longer <= limit) {
      const double value = function_.value(moved(from, 2 * longer, step));
      if (!(value > best + state_.margin(negligible_gain))) {
        break;
      }
      best = value;
      longer *= 2;
    }
    if (longer > t) {
      move_to(moved(from, longer, step), state_.at.value);
    }
  }

  /// Leaves a saddle, or a plateau that rises toward the interior.
  bool escape(const Eigen::VectorXd& direction) {
    double t = std::min(std::sqrt(1e-2 * state_.size), 4 * reach(direction));
    for (int trial = 0; trial < 8; ++trial, t /= 4) {
      const Eigen::VectorXd phi = moved(state_.at.phi, t, direction);
      if (function_.value(phi) > state_.at.value + state_.margin(1e-12)) {
        return move_to(phi, state_.at.value);
      }
    }
    return false;
  }

  void finish(const newton_step& newton) {
    const Eigen::VectorXd phi = moved(state_.at.phi, 1, newton.step);
    const double value = function_.value(phi);
    if (value >= state_.at.value - state_.margin(1e-11)) {
      state_.at.phi = phi;
      state_.at.value = value;
    }
    ++state_.iterations;
    state_.status = fit_status::converged;
    state_.regular = newton.pivot > 1e-5;
  }

  surface& function_;
  ascent state_;
  double least_size_;  // for a log likelihood that happens to be near 0
  double trial_value_ = 0;
  int short_steps_ = 0;
  int releases_ = 8;
};

}  // namespace complik::detail
