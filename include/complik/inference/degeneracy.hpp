#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <complik/inference/fit.hpp>
#include <complik/inference/newton.hpp>
#include <complik/inference/surface.hpp>
#include <complik/math/linear_algebra.hpp>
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
          function.value(phi) < at.value - 10 * negligible_gain * state.size) {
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
  const double fall = 1e-9 * state.size;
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
  return behind > 1e-6 * state.size && ahead < 1e-4 * behind;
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

/// Fills in a fit's status, boundary, parameters concerned and flat directions.
template <deferred = void>
void diagnose(surface& function, ascent& state, fit_result& fit) {
  const Index d = state.start.size();
  fit.status = state.status;
  if (fit.status != fit_status::converged) {
    for (Index k = 0; k < d; ++k) {
      if (state.held[k] == 0 && std::abs(state.drift[k]) >= 5 &&
          std::abs(state.at.phi[k] - state.start[k]) > 20) {
        fit.status = fit_status::unbounded;
        fit.concerned.push_back(k);
      }
    }
    return;
  }
  settle_boundaries(function, state);
  for (Index k = 0; k < d; ++k) {
    if (state.held[k] != 0) {
      fit.boundary.push_back(k);
    }
  }
  weak_directions weak = state.regular ? weak_directions{} : find_weak_directions(function, state);
  if (weak.vectors.empty()) {
    return;
  }
  fit.status = runs_off(function, state, weak) ? fit_status::unbounded : fit_status::not_identified;
  eliminate(weak.vectors);
  for (Index k = 0; k < d; ++k) {
    if (std::any_of(weak.vectors.begin(), weak.vectors.end(),
                    [k](const Eigen::VectorXd& direction) { return direction[k] != 0; })) {
      fit.concerned.push_back(k);
    }
  }
  if (fit.status == fit_status::not_identified) {
    fit.flat_directions.resize(d, std::ssize(weak.vectors));
    for (Index j = 0; j < fit.flat_directions.cols(); ++j) {
      Eigen::VectorXd direction = weak.in_phi(weak.vectors[j]);
      double largest = 0;
      for (Index k = 0; k < d; ++k) {
        direction[k] *= function.parameters()[k].domain.constrain(state.at.phi[k]).slope;
        largest = std::abs(direction[k]) > std::abs(largest) ? direction[k] : largest;
      }
      for (Index k = 0; k < d; ++k) {
        fit.flat_directions(k, j) = direction[k] / largest;
      }
    }
  }
}

}  // namespace complik::detail
