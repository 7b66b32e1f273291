#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <complik/bayes/posterior.hpp>
#include <complik/core/errors.hpp>
#include <complik/core/random.hpp>
#include <complik/inference/maximize.hpp>
#include <complik/inference/newton_step.hpp>
#include <complik/inference/surface.hpp>
#include <complik/math/linear_algebra.hpp>
#include <complik/mcmc/ellipsoid.hpp>
#include <complik/mcmc/probe.hpp>
#include <complik/mcmc/target.hpp>
#include <functional>
#include <memory>
#include <numeric>
#include <optional>
#include <ranges>
#include <utility>
#include <vector>

// The sampler's first proposal is the normal approximation at the posterior's mode on the
// unconstrained scale. Unlike the estimate, that mode is never on a boundary, since the Jacobian
// vanishes there, and it respects the prior.

namespace complik::detail {

/// The first and second derivatives in phi_k of the log prior and the log Jacobian. The prior's are
/// by differences, and are taken to be zero next to a place where it vanishes.
[[nodiscard]] inline std::pair<double, double> prior_derivatives(const posterior& density,
                                                                 Eigen::VectorXd& theta, Index k,
                                                                 double phi, double step) {
  const double kept = theta[k];
  const auto at = [&](double offset) {
    const constrained_value map = density.parameters()[k].domain.constrain(phi + offset);
    theta[k] = map.value;
    return map.log_jacobian + (density.prior().factor(k) != nullptr
                                   ? density.log_prior(k, map.value)
                                   : density.log_prior(theta));
  };
  const double middle = at(0);
  const double up = at(step) - middle;
  const double down = at(-step) - middle;
  theta[k] = kept;
  if (!std::isfinite(up + down)) {
    return {0, 0};
  }
  return {(up - down) / (2 * step), (up + down) / (step * step)};
}

/// The log posterior of phi with its score, and with order 2 its sensitivity. `scales` are rough
/// standard deviations, which order 2 renews.
[[nodiscard]] inline surface_point posterior_point(const posterior& density, const target& goal,
                                                   const Eigen::VectorXd& phi, int order,
                                                   Eigen::VectorXd& scales) {
  const Index d = phi.size();
  Eigen::VectorXd theta(d);
  surface_point point{phi, goal.constrain(phi, theta), {}, {}};
  if (point.value > -infinity) {
    point.value += density.log_prior(theta);
  }
  if (!std::isfinite(point.value)) {
    return point;
  }
  evaluation found = density.likelihood().evaluate(theta, {.order = order});
  point.value += found.value;
  if (!std::isfinite(point.value)) {
    return point;
  }
  Eigen::VectorXd slopes(d);
  Eigen::VectorXd own(d);  // what each parameter adds to the diagonal of the sensitivity
  for (Index k = 0; k < d; ++k) {
    const domain& values = goal.parameters[k].domain;
    const constrained_value map = values.constrain(phi[k]);
    // A logarithm, logit or angle is taken to spread over 3 at most, however flat its top.
    const double least = has_end(values) || values.is_angle() ? 1.0 / 9 : 0;
    if (order == 2) {
      const double curvature = std::abs(found.hessian(k, k)) * map.slope * map.slope + least;
      scales[k] = curvature > 0 ? 1 / std::sqrt(curvature) : 1;
    }
    const auto [first, second] = prior_derivatives(density, theta, k, phi[k], 1e-3 * scales[k]);
    slopes[k] = map.slope;
    own[k] = -found.score[k] * map.curvature - second;
    found.score[k] = found.score[k] * map.slope + first;
    if (order == 2) {
      const double diagonal = own[k] - found.hessian(k, k) * map.slope * map.slope;
      own[k] += std::max(0.0, least - std::abs(diagonal));
    }
  }
  point.score = std::move(found.score);
  if (order == 2) {
    point.sensitivity = linear_algebra::rescaled(scaled(found.hessian, -1), slopes);
    for (Index k = 0; k < d; ++k) {
      point.sensitivity(k, k) += own[k];
    }
  }
  return point;
}

/// A point of the unconstrained scale with a positive posterior density: the estimate, moved inside
/// the prior's support if need be, or failing that one found by an ever wider search around it.
[[nodiscard]] inline Eigen::VectorXd posterior_start(const posterior& density, const target& goal,
                                                     const Eigen::VectorXd& estimate) {
  const Index d = estimate.size();
  Eigen::VectorXd center(d);
  for (Index k = 0; k < d; ++k) {
    const domain& values = goal.parameters[k].domain;
    double value = estimate[k];
    if (density.likelihood().parameters()[k].domain.is_angle() && !values.is_angle()) {
      const double middle = (values.lower() + values.upper()) / 2;
      value = middle + wrap_angle(value - middle);
    }
    const double inside = std::clamp(value, values.lower(), values.upper());
    center[k] = values.unconstrain(inside);
    if (std::isinf(center[k])) {
      const bool half_line = std::isinf(values.upper() - values.lower()) && inside != value;
      const double gap = half_line ? std::log(std::abs(inside - value)) - 2 : -2;
      center[k] = center[k] < 0 ? gap : -gap;
    }
  }
  generator random = make_generator(0);
  Eigen::VectorXd phi = center;
  Eigen::VectorXd theta(d);
  for (int attempt = 0; attempt < 5000; ++attempt) {
    if (goal.unconstrained_log_density(phi, theta) > -infinity) {
      return phi;
    }
    // From a hundredth of a unit, or of a real parameter's size, to a hundred.
    const double radius = std::pow(10.0, static_cast<double>(attempt % 250) / 62.5 - 2);
    for (Index k = 0; k < d; ++k) {
      const bool has_unit = goal.parameters[k].domain != domain::real();
      const double unit = has_unit || attempt % 2 == 0 ? 1 : std::abs(center[k]);
      phi[k] =
          center[k] + (has_unit ? std::min(radius, 10.0) : radius * unit) * draw_normal(random);
    }
  }
  refuse("posterior: prior times likelihood is zero at the estimate (", goal.describe(estimate),
         ") and wherever it was tried around it; declare the prior's support with one scalar "
         "prior a parameter, or give metropolis a start");
}

/// The posterior mode above a start, with the logarithm of its mass as its share. `scales` are
/// left at its standard deviations.
template <deferred = void>
[[nodiscard]] target_mode climb_posterior(const posterior& given, target goal,
                                          const Eigen::VectorXd& start, Eigen::VectorXd& scales) {
  const Index d = start.size();

  // Damped Newton steps, until the mode is within a fifth of a standard deviation.
  Eigen::VectorXd theta(d);
  std::vector<Index> all(d);
  std::iota(all.begin(), all.end(), 0);
  surface_point point = posterior_point(given, goal, start, 2, scales);
  const auto is_smooth = [&] { return std::isfinite(point.score.sum() + point.sensitivity.sum()); };
  bool arrived = false;
  for (int iteration = 0; iteration < 50 && !arrived && is_smooth(); ++iteration) {
    const newton_step newton = solve_newton(point, all);
    double t = 1;
    for (Index k = 0; k < d; ++k) {
      if (goal.parameters[k].domain != domain::real()) {
        t = std::min(t, 4 / std::abs(newton.step[k]));
      }
    }
    arrived = newton.decrement < 0.04;
    while (!arrived && t * newton.decrement > 1e-3 &&
           goal.unconstrained_log_density(moved(point.phi, t, newton.step), theta) <= point.value) {
      t /= 2;
    }
    if (arrived || !(t * newton.decrement > 1e-3)) {
      break;
    }
    point = posterior_point(given, goal, moved(point.phi, t, newton.step), 2, scales);
  }

  goal.center = point.phi;
  if (std::optional<Eigen::MatrixXd> covariance = linear_algebra::inverse(point.sensitivity);
      arrived && covariance && linear_algebra::cholesky(*covariance)) {
    goal.covariance = std::move(*covariance);
  } else {
    probe(goal);
  }
  const std::optional<Eigen::MatrixXd> factor = linear_algebra::cholesky(goal.covariance);
  const double volume = factor ? linear_algebra::log_determinant(*factor) / 2 : 0;
  return {goal.center, goal.covariance, point.value + volume};
}

/// Those of the modes that hold a thousandth of the heaviest's mass and lie more than a standard
/// deviation from any heavier one, heaviest first, with shares that add up to 1.
[[nodiscard]] inline std::vector<target_mode> distinct_modes(const target& goal,
                                                             std::vector<target_mode> found) {
  std::ranges::stable_sort(found, std::greater{}, &target_mode::share);
  std::vector<target_mode> kept;
  double total = 0;
  for (target_mode mode : found) {
    mode.share = kept.empty() ? 1 : std::exp(mode.share - found.front().share);
    if (mode.share > 1e-3 && std::ranges::all_of(kept, [&](const target_mode& heavier) {
          Eigen::VectorXd gap = goal.offset(mode.center, heavier.center);
          return ellipsoid(heavier.covariance).whiten(gap.data()) > 1;
        })) {
      total += mode.share;
      kept.push_back(std::move(mode));
    }
  }
  for (target_mode& mode : kept) {
    mode.share /= total;
  }
  return kept;
}

/// The posterior as the sampler wants it.
template <deferred = void>
[[nodiscard]] target sampling_target(const posterior& given) {
  const auto density = std::make_shared<const posterior>(given);
  target goal{given.parameters(), [density](const Eigen::VectorXd& x) { return (*density)(x); }};
  std::vector<Eigen::VectorXd> starts = given.likelihood().starts();
  if (starts.empty()) {
    const fit_result fit = maximize(given.likelihood(), {.check_scale = false});
    starts.push_back(fit.estimate);
    starts.append_range(fit.other_maxima | std::views::transform(&fit_result::estimate));
  }
  Eigen::VectorXd scales(std::ssize(goal.parameters));
  std::vector<target_mode> modes;
  for (const Eigen::VectorXd& start : starts | std::views::reverse) {
    modes.push_back(climb_posterior(given, goal, posterior_start(given, goal, start), scales));
  }
  modes = distinct_modes(goal, std::move(modes));
  goal.center = modes.front().center;
  goal.covariance = modes.front().covariance;
  if (modes.size() > 1) {
    goal.modes = std::move(modes);
  }
  goal.gradient = [density, frame = target{goal.parameters, {}},
                   scales](const Eigen::VectorXd& phi) {
    Eigen::VectorXd steps = scales;
    return posterior_point(*density, frame, phi, 1, steps).score;
  };
  return goal;
}

}  // namespace complik::detail
