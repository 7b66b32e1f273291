#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <complik/inference/fit.hpp>
#include <complik/inference/newton.hpp>
#include <complik/inference/surface.hpp>
#include <complik/math/linear_algebra.hpp>
#include <stdexcept>
#include <vector>

// What the end of an ascent was, when it was not a plain maximum: a boundary, a flat ridge, or a
// rise without end. A small eigenvalue of H only raises the question, since an uncentered covariate
// gives one too; values of the likelihood along its eigenvector answer it.

namespace complik::detail {

/// Holds a coordinate that came to rest on the plateau before an end, and takes those held near a
/// finite end the rest of the way.
inline void settle_boundaries(surface& function, ascent& state) {
  surface_point& at = state.at;
  for (Index k = 0; k < at.phi.size(); ++k) {
    const domain& values = function.parameters()[k].domain;
    Eigen::VectorXd phi = at.phi;
    if (has_end(values) && state.held[k] == 0 &&
        std::abs(at.sensitivity(k, k)) <= negligible_gain * state.size) {
      phi[k] = std::abs(phi[k] - state.start[k]) > 5 ? state.start[k] : 0.0;
      if (std::abs(phi[k] - at.phi[k]) > 5 &&
          function.value(phi) < at.value - state.margin(10 * negligible_gain)) {
        state.held[k] = at.phi[k] > phi[k] ? 1 : -1;
      }
    }
    if (state.held[k] != 0 && std::isfinite(state.held[k] < 0 ? values.lower() : values.upper())) {
      phi[k] = at.phi[k] + 8 * state.held[k];
      if (const double value = function.value(phi); value > at.value) {
        at.phi = phi;
        at.value = value;
      }
    }
  }
}

/// Directions of phi along which the likelihood does not fall as a maximum's would.
struct weak_directions {
  Eigen::VectorXd scale;                 ///< a direction in phi is `scale` times one below
  std::vector<Eigen::VectorXd> vectors;  ///< orthonormal

  [[nodiscard]] Eigen::VectorXd in_phi(Eigen::VectorXd direction) const {
    for (Index k = 0; k < direction.size(); ++k) {
      direction[k] *= scale[k];
    }
    return direction;
  }
};

template <deferred = void>
[[nodiscard]] weak_directions find_weak_directions(surface& function, const ascent& state) {
  const surface_point& at = state.at;
  const std::vector<Index> active = state.active();
  weak_directions weak{Eigen::VectorXd::Ones(at.phi.size()), {}};
  for (const Index k : active) {
    // Scaling by the diagonal alone would hide a parameter whose own curvature has collapsed.
    const double now = std::abs(at.sensitivity(k, k));
    const domain& values = function.parameters()[k].domain;
    const double usual = has_end(values) || values.is_angle() ? 0.0 : state.curvature[k];
    const double reference = std::clamp(usual, now, 1e10 * now);
    weak.scale[k] = reference > 1e-300 ? 1 / std::sqrt(reference) : 1.0;
  }
  const linear_algebra::eigensystem system = linear_algebra::symmetric_eigen(
      principal_block(linear_algebra::rescaled(at.sensitivity, weak.scale), active));
  const double fall = 1e-9 * state.size + 100 * rounding_of(at.value);
  for (Index j = 0; j < system.values.size(); ++j) {
    if (system.values[j] > 1e-5) {
      break;
    }
    Eigen::VectorXd direction = Eigen::VectorXd::Zero(at.phi.size());
    for (Index k = 0; k < std::ssize(active); ++k) {
      direction[active[k]] = system.vectors(k, j);
    }
    const auto falls_as_predicted = [&](double side) {
      const double t = side * std::sqrt(2 * fall / system.values[j]);
      const double ratio =
          (at.value - function.value(moved(at.phi, t, weak.in_phi(direction)))) / fall;
      return ratio > 0.5 && ratio < 2;
    };
    if (system.values[j] < 1e-14 || !falls_as_predicted(1) || !falls_as_predicted(-1)) {
      weak.vectors.push_back(direction);
    }
  }
  return weak;
}

/// Whether the ascent ran out along the weak directions and could go on: behind it the likelihood
/// falls, and ahead it does not.
[[nodiscard]] inline bool runs_off(surface& function, const ascent& state,
                                   const weak_directions& weak) {
  const Index d = state.start.size();
  Eigen::VectorXd travel = Eigen::VectorXd::Zero(d);
  for (const Eigen::VectorXd& direction : weak.vectors) {
    double along = 0;
    for (Index k = 0; k < d; ++k) {
      along += direction[k] * (state.at.phi[k] - state.start[k]) / weak.scale[k];
    }
    travel = moved(travel, along, weak.in_phi(direction));
  }
  const double behind = state.at.value - function.value(moved(state.at.phi, -1, travel));
  const double ahead = state.at.value - function.value(moved(state.at.phi, 0.5, travel));
  return behind > state.margin(1e-6) && ahead < 1e-4 * behind;
}

/// The same span with a zero in every other vector at each one's largest entry, so that separate
/// ridges are named separately. Entries that are rounding become 0.
inline void eliminate(std::vector<Eigen::VectorXd>& vectors) {
  for (Eigen::VectorXd& pivot : vectors) {
    const Index k = std::max_element(pivot.begin(), pivot.end(),
                                     [](double a, double b) { return a * a < b * b; }) -
                    pivot.begin();
    pivot /= double{pivot[k]};
    for (Eigen::VectorXd& other : vectors) {
      if (&other != &pivot) {
        other = moved(other, -other[k], pivot);
      }
    }
  }
  for (Eigen::VectorXd& vector : vectors) {
    std::replace_if(
        vector.begin(), vector.end(), [](double entry) { return std::abs(entry) < 1e-4; }, 0.0);
  }
}

/// The weak directions on the natural scale, a column each, with largest entry 1.
[[nodiscard]] inline Eigen::MatrixXd natural_directions(const weak_directions& weak,
                                                        const Eigen::VectorXd& slope) {
  Eigen::MatrixXd directions(slope.size(), std::ssize(weak.vectors));
  for (Index j = 0; j < directions.cols(); ++j) {
    const Eigen::VectorXd direction = weak.in_phi(weak.vectors[j]);
    double largest = 0;
    for (Index k = 0; k < slope.size(); ++k) {
      directions(k, j) = direction[k] * slope[k];
      largest = std::abs(directions(k, j)) > std::abs(largest) ? directions(k, j) : largest;
    }
    directions.col(j) /= largest;
  }
  return directions;
}

/// Whether the rows' scores at the start vary in every direction. A flat direction at the estimate
/// is then the data's doing and not the model's, as when a range of zero leaves no smoothness.
template <deferred = void>
[[nodiscard]] bool identified_at(const any_likelihood& likelihood, const Eigen::VectorXd& theta) {
  Eigen::MatrixXd scores;
  try {
    scores = likelihood.evaluate(theta, {.order = 1, .by_row = true, .with_first_step = false})
                 .row_scores;
  } catch (const std::invalid_argument&) {  // it has no row scores
    return false;
  }
  for (Index k = 0; k < scores.cols(); ++k) {
    scores.col(k) /= std::sqrt(dot(scores.col(k).data(), scores.col(k).data(), scores.rows()));
  }
  const auto factor = linear_algebra::cholesky(linear_algebra::cross_product(scores));
  return factor && factor->diagonal().minCoeff() > 1e-5;
}

/// A ridge that bends is followed in ever more steps for ever less gain. This is how far each
/// parameter moved during the last tenth of a unit of log likelihood, or zeros unless that took so
/// many `steps`, and a logarithm or a logit further than `far`.
[[nodiscard]] inline Eigen::VectorXd idle_travel(const surface& function, const ascent& state,
                                                 Index steps, double far) {
  const double weight = function.likelihood().weight();
  const auto first = std::ranges::find_if(
      state.path, [&](const auto& point) { return point.first > state.at.value - weight / 10; });
  Eigen::VectorXd travel = Eigen::VectorXd::Zero(state.start.size());
  bool is_far = false;
  for (Index k = 0; k < travel.size() && state.path.end() - first >= steps; ++k) {
    const double move = state.at.phi[k] - first->second[k];
    const bool bounded = has_end(function.parameters()[k].domain);
    is_far = is_far || (bounded && state.held[k] == 0 && std::abs(move) > far);
    const double per_unit = std::max(std::sqrt(state.curvature[k] / weight), bounded ? 1.0 : 0.0);
    travel[k] = std::abs(move) * per_unit > std::min(far, 1.0) ? move : 0;
  }
  return scaled(travel, is_far ? 1 : 0);
}

/// Ones for the parameters that cannot move a little without breaking a joint constraint.
[[nodiscard]] inline Eigen::VectorXd constrained_moves(const surface& function,
                                                       const ascent& state) {
  Eigen::VectorXd blocked = Eigen::VectorXd::Zero(state.start.size());
  for (Index k = 0; k < blocked.size(); ++k) {
    for (const double way : {-1e-4, 1e-4}) {
      Eigen::VectorXd phi = state.at.phi;
      phi[k] += way * (has_end(function.parameters()[k].domain) ? 1 : phi[k]);
      if (state.held[k] == 0 &&
          !function.likelihood().admits(natural(function.parameters(), phi))) {
        blocked[k] = 1;
      }
    }
  }
  return blocked;
}

/// The direction in which a long ascent was still creeping toward a boundary, or zeros.
[[nodiscard]] inline Eigen::VectorXd creep(const surface& function, const ascent& state) {
  if (state.status == fit_status::converged) {
    return idle_travel(function, state, 5, 10);
  }
  if (state.status == fit_status::iteration_limit) {
    return idle_travel(function, state, 50, 0);
  }
  const Eigen::VectorXd travel = idle_travel(function, state, 5, 0.5);
  return travel.isZero(0) ? constrained_moves(function, state) : travel;
}

/// Adds the parameters that the weak directions concern, and sets the status that they call for.
template <deferred = void>
void judge_weak_directions(surface& function, const ascent& state, const Eigen::VectorXd& travel,
                           fit_result& fit) {
  const std::vector<parameter>& parameters = function.parameters();
  weak_directions weak{Eigen::VectorXd::Ones(travel.size()), {travel}};
  const bool creeps = !travel.isZero(0);
  if (!creeps) {
    weak = state.regular ? weak_directions{} : find_weak_directions(function, state);
  }
  if (weak.vectors.empty()) {
    return;
  }
  const bool runs = creeps || runs_off(function, state, weak);
  if (!creeps) {
    eliminate(weak.vectors);
  }
  for (Index k = 0; k < travel.size(); ++k) {
    if (std::ranges::any_of(weak.vectors, [k](const Eigen::VectorXd& v) { return v[k] != 0; })) {
      fit.concerned.push_back(k);
    }
  }
  const auto is_bounded = [&](Index k) { return has_end(parameters[k].domain); };
  if (runs && !creeps && std::ranges::none_of(fit.concerned, is_bounded)) {
    fit.status = fit_status::unbounded;
  } else if (!runs && !identified_at(function.likelihood(), natural(parameters, state.start))) {
    fit.status = fit_status::not_identified;
    fit.flat_directions =
        natural_directions(weak, slopes(parameters, natural(parameters, state.at.phi)));
  }
}

/// Fills in a fit's status, boundary, parameters concerned and flat directions.
template <deferred = void>
void diagnose(surface& function, ascent& state, fit_result& fit) {
  const Index d = state.start.size();
  const Eigen::VectorXd travel = creep(function, state);
  if (state.status != fit_status::converged && travel.isZero(0)) {
    fit.status = state.status;
    for (Index k = 0; k < d; ++k) {
      if (state.held[k] == 0 && std::abs(state.drift[k]) >= 5 &&
          std::abs(state.at.phi[k] - state.start[k]) > 20) {
        fit.status = fit_status::unbounded;
        fit.concerned.push_back(k);
      }
    }
    return;
  }
  fit.status = fit_status::converged;
  settle_boundaries(function, state);
  judge_weak_directions(function, state, travel, fit);
  // A logarithm, logit or angle with a standard deviation of 100 is on a plateau, however its top
  // may be curved.
  const double flat = 1e-4 * std::min(function.likelihood().weight(), state.size);
  for (Index k = 0; k < d; ++k) {
    const bool is_concerned = std::ranges::contains(fit.concerned, k);
    const bool is_level =
        function.parameters()[k].domain != domain::real() && state.at.sensitivity(k, k) < flat;
    if (state.held[k] != 0 ||
        (fit.status != fit_status::not_identified && (is_concerned || is_level))) {
      fit.boundary.push_back(k);
    }
  }
}

}  // namespace complik::detail
