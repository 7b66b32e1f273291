#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <complik/core/any_likelihood.hpp>
#include <complik/core/errors.hpp>
#include <complik/inference/degeneracy.hpp>
#include <complik/inference/fit.hpp>
#include <complik/inference/newton.hpp>
#include <complik/inference/surface.hpp>
#include <numbers>
#include <optional>
#include <string>
#include <utility>
#include <vector>

//   auto fit = complik::maximize(likelihood);
//   if (fit.converged()) { use(fit.estimate); } else { std::cerr << fit; }

namespace complik {

namespace detail {

/// Throws, naming the first row whose log density at theta is not finite.
[[noreturn]] inline void refuse_point(const any_likelihood& likelihood,
                                      const Eigen::VectorXd& theta) {
  static_cast<void>(checked_value(likelihood, theta));
  const std::string point = describe_point(likelihood.parameters(), theta);
  const Eigen::VectorXd values = likelihood.evaluate(theta, {.by_row = true}).row_values;
  for (Index i = 0; i < values.size(); ++i) {
    if (!std::isfinite(values[i])) {
      refuse("maximize: the log density of row ", i + 1, " is ", values[i], " at the start, ",
             point, "; give a start at which every row has a finite density");
    }
  }
  refuse("maximize: the log likelihood or a derivative is NaN or infinite at ", point,
         "; check the density there, or give another start");
}

/// phi for a start, which is moved just inside a closed end.
[[nodiscard]] inline Eigen::VectorXd unconstrained_start(const std::vector<parameter>& parameters,
                                                         const Eigen::VectorXd& theta) {
  check_domain("maximize: the start", parameters, theta);
  Eigen::VectorXd phi = unconstrained(parameters, theta);
  for (double& entry : phi) {
    entry = std::isinf(entry) ? std::copysign(5.0, entry) : entry;
  }
  return phi;
}

/// Starts for a model that has none: phi = 0, with each scale parameter brought to the data's
/// order of magnitude, and with the angles at each quarter turn.
[[nodiscard]] inline std::vector<Eigen::VectorXd> default_starts(surface& function) {
  const std::vector<parameter>& parameters = function.parameters();
  const auto d = std::ssize(parameters);
  Eigen::VectorXd phi = Eigen::VectorXd::Zero(d);
  double best = function.value(phi);
  const auto improves = [&](Index k, double entry) {
    Eigen::VectorXd trial = phi;
    trial[k] = entry;
    const double value = function.value(trial);
    const bool better = value > best && !(value - best < 1e-2 * std::abs(value));
    if (better) {
      best = value;
      phi = trial;
    }
    return better;
  };
  for (Index k = 0; k < d && best == -infinity; ++k) {  // first, any point in the support
    for (double far = 1; far < 1e13 && !improves(k, far) && !improves(k, -far);) {
      far *= 2;
    }
  }
  bool has_angle = false;
  for (Index k = 0; k < d; ++k) {
    const domain& values = parameters[k].domain;
    has_angle = has_angle || values.is_angle();
    if (std::isfinite(values.lower()) != std::isfinite(values.upper())) {
      for (const double way : {2.0, -2.0}) {
        while (std::abs(phi[k]) < 100 && improves(k, phi[k] + way)) {
        }
      }
    }
  }
  std::vector<Eigen::VectorXd> starts{phi};
  for (int turn = 1; has_angle && turn < 4; ++turn) {
    for (Index k = 0; k < d; ++k) {
      phi[k] += parameters[k].domain.is_angle() ? std::numbers::pi / 2 : 0.0;
    }
    starts.push_back(phi);
  }
  return starts;
}

/// "(a, c) = (0.75, 1)".
[[nodiscard]] inline std::string describe_flat_direction(const fit_result& fit, Index j) {
  std::vector<Index> positions;
  std::string entries;
  for (Index k = 0; k < fit.flat_directions.rows(); ++k) {
    if (fit.flat_directions(k, j) != 0) {
      entries +=
          text(positions.empty() ? "" : ", ", std::setprecision(4), fit.flat_directions(k, j));
      positions.push_back(k);
    }
  }
  return positions.size() == 1
             ? fit.parameters[positions[0]].name
             : "(" + names_at(fit.parameters, positions) + ") = (" + entries + ")";
}

[[nodiscard]] inline std::string describe_failure(const fit_result& fit) {
  if (fit.status == fit_status::not_identified) {
    std::string directions;
    for (Index j = 0; j < fit.flat_directions.cols(); ++j) {
      directions += (j > 0 ? ", and along " : "") + describe_flat_direction(fit, j);
    }
    return "the parameters are not identified: the likelihood is flat along " + directions +
           "; fix a parameter of each direction, or use a likelihood with larger components";
  }
  if (fit.status == fit_status::unbounded) {
    return "there is no maximum: the likelihood keeps rising as these parameters run off "
           "(separation, or degenerate data): " +
           names_at(fit.parameters, fit.concerned) +
           "; fix them, or leave out the variables concerned";
  }
  if (fit.status == fit_status::stalled) {
    return "no step raises the likelihood although its score is not zero; the maximum may lie on "
           "the edge of the support, or the density may not be smooth";
  }
  return text("no convergence in ", fit.iterations,
              " iterations; give a better start, or raise max_iterations");
}

template <deferred = void>
[[nodiscard]] fit_result fit_from(surface& function, surface_point start, int max_iterations) {
  fit_result fit;
  fit.parameters = function.parameters();
  ascent state = newton_ascent(function, std::move(start)).run(max_iterations);
  diagnose(function, state, fit);
  fit.estimate = natural(fit.parameters, state.at.phi);
  fit.value = state.at.value;
  fit.boundary_side = state.held;
  fit.iterations = state.iterations;
  for (Index k = 0; k < fit.estimate.size(); ++k) {
    if (fit.parameters[k].domain.is_angle()) {
      fit.estimate[k] = wrap_angle(fit.estimate[k]);
    }
  }
  for (const Index k : fit.boundary) {
    const domain& values = fit.parameters[k].domain;
    fit.warnings.push_back(
        text("the estimate of ", fit.parameters[k].name, " is on the boundary of its domain, at ",
             state.held[k] < 0 ? values.lower() : values.upper(), ", and has no standard error"));
  }
  return fit;
}

}  // namespace detail

/// The maximum composite likelihood estimate: the highest maximum reached from the starts.
/// Throws for data that fail a check or are without a usable row, a start outside the domain or
/// the support, and a log density that is NaN. Anything else is a `status`.
template <deferred = void>
[[nodiscard]] fit_result maximize(const any_likelihood& likelihood,
                                  const fit_options& options = {}) {
  if (options.max_iterations < 1) {
    detail::refuse("maximize: max_iterations is ", options.max_iterations, "; it must be positive");
  }
  if (likelihood.rows_used() < 1) {
    detail::refuse("maximize: too few rows: none of the ", likelihood.rows(),
                   " rows adds a term to the likelihood");
  }
  if (options.check_scale) {
    likelihood.check_data(options.checks);
  }
  const std::vector<parameter>& parameters = likelihood.parameters();
  detail::surface function(likelihood);
  std::optional<fit_result> best;
  double highest = -infinity;
  const auto climb = [&](const std::vector<Eigen::VectorXd>& starts) {
    for (const Eigen::VectorXd& phi : starts) {
      detail::surface_point start = function.at(phi);
      if (start.value > -infinity) {
        fit_result fit = detail::fit_from(function, std::move(start), options.max_iterations);
        highest = std::max(highest, fit.value);
        // Of starts that reach one maximum the first counts, so that rounding does not choose.
        const double clearly = fit.value - detail::negligible_gain * std::abs(fit.value);
        if (!best ||
            std::pair(fit.converged(), clearly) > std::pair(best->converged(), best->value)) {
          best = std::move(fit);
        }
      }
    }
  };

  std::vector<Eigen::VectorXd> starts =
      options.start ? std::vector<Eigen::VectorXd>{*options.start} : likelihood.starts();
  for (Eigen::VectorXd& start : starts) {
    start = detail::unconstrained_start(parameters, start);
  }
  climb(starts);
  if (!best && !options.start && !function.undefined_at()) {
    starts = detail::default_starts(function);
    climb(starts);
  }
  if (!best) {
    detail::refuse_point(likelihood, natural(parameters, starts.front()));
  }
  if (best->status == fit_status::stalled && function.undefined_at()) {
    detail::refuse_point(likelihood, *function.undefined_at());
  }

  fit_result fit = std::move(*best);
  fit.evaluations = function.evaluations();
  std::vector<std::string> warnings = detail::followed_by(likelihood.warnings(), fit.warnings);
  if (highest - fit.value > 1e-7 * std::abs(fit.value)) {
    warnings.push_back(detail::text("this maximum is local: another start reached ",
                                    std::setprecision(10), highest, " without converging"));
  }
  if (!fit.converged()) {
    warnings.push_back(detail::describe_failure(fit));
  }
  fit.warnings = std::move(warnings);
  return fit;
}

}  // namespace complik
