#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <complik/core/any_likelihood.hpp>
#include <complik/core/errors.hpp>
#include <complik/inference/degeneracy.hpp>
#include <complik/inference/fit.hpp>
#include <complik/inference/newton.hpp>
#include <complik/inference/starts.hpp>
#include <complik/inference/surface.hpp>
#include <iterator>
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
  std::vector<Index> level;
  for (const Index k : fit.boundary) {
    const domain& values = fit.parameters[k].domain;
    if (state.held[k] == 0) {
      level.push_back(k);
    } else {
      fit.warnings.push_back(
          text("the estimate of ", fit.parameters[k].name, " is on the boundary of its domain, at ",
               state.held[k] < 0 ? values.lower() : values.upper(), ", and has no standard error"));
    }
  }
  if (fit.converged() && !level.empty()) {
    fit.warnings.push_back("the likelihood levels off toward a boundary in " +
                           names_at(fit.parameters, level) +
                           ", so these data give no estimate or standard error there");
  }
  return fit;
}

/// The ends of ascents from many starts.
template <deferred = void>
class search {
 public:
  search(const any_likelihood& likelihood, int max_iterations)
      : function_(likelihood), max_iterations_(max_iterations) {}

  [[nodiscard]] surface& function() { return function_; }
  [[nodiscard]] bool empty() const { return fits_.empty(); }

  void climb(const std::vector<Eigen::VectorXd>& starts) {
    for (const Eigen::VectorXd& phi : starts) {
      if (surface_point start = function_.at(phi); start.value > -infinity) {
        keep(fit_from(function_, std::move(start), max_iterations_));
      }
    }
  }

  /// Climbs from six random starts, and from six more for each further maximum, up to 30.
  void restart(const Eigen::VectorXd& first) {
    scattered_starts starts(function_, position(fits_.front()), first);
    for (Index count = 0; count < 6 * std::clamp<Index>(maxima(), 1, 5); ++count) {
      climb({starts.next()});
    }
  }

  /// The best, with the other maxima.
  [[nodiscard]] fit_result result() {
    fit_result best = fits_.front();
    best.evaluations = function_.evaluations();
    std::copy_if(fits_.begin() + 1, fits_.end(), std::back_inserter(best.other_maxima),
                 [](const fit_result& fit) { return fit.converged(); });
    const double highest = std::ranges::max(fits_, {}, &fit_result::value).value;
    if (highest - best.value > 10 * margin(best)) {
      best.warnings.push_back(text("this maximum is local: another start reached ",
                                   std::setprecision(10), highest, " without converging"));
    }
    return best;
  }

 private:
  [[nodiscard]] Index maxima() const {
    return std::ranges::count_if(fits_, &fit_result::converged);
  }

  [[nodiscard]] static Eigen::VectorXd position(const fit_result& fit) {
    return unconstrained(fit.parameters, fit.estimate);
  }

  [[nodiscard]] double margin(const fit_result& fit) const {
    return negligible_gain * function_.size(fit.value) + rounding_of(fit.value);
  }

  /// Two maxima are one unless the likelihood dips between them.
  [[nodiscard]] bool same_maximum(const fit_result& a, const fit_result& b) {
    Eigen::VectorXd middle = position(a);
    const Eigen::VectorXd other = position(b);
    for (Index k = 0; k < middle.size(); ++k) {
      middle[k] += difference(a.parameters[k], other[k], middle[k]) / 2;
    }
    return std::abs(a.value - b.value) <= 100 * margin(a) &&
           function_.value(middle) >= a.value - 200 * margin(a);
  }

  /// Of equal heights the first counts, so that rounding does not choose.
  void keep(fit_result fit) {
    if (fit.converged() && std::ranges::any_of(fits_, [&](const fit_result& known) {
          return known.converged() && same_maximum(known, fit);
        })) {
      return;
    }
    const auto place = std::ranges::find_if(fits_, [&](const fit_result& known) {
      return std::pair(fit.at_top(), fit.value - margin(fit)) >
             std::pair(known.at_top(), known.value);
    });
    fits_.insert(place, std::move(fit));
  }

  surface function_;
  int max_iterations_;
  std::vector<fit_result> fits_;  // best first
};

}  // namespace detail

/// The maximum composite likelihood estimate: the highest maximum reached from the starts.
/// Throws for data that fail a check or are without a usable row, a start outside the domain or
/// the support, and a log density that is NaN. Anything else is a `status`.
template <deferred = void>
[[nodiscard]] fit_result maximize(const any_likelihood& likelihood,
                                  const fit_options& options = {}) {
  const std::vector<parameter>& parameters = likelihood.parameters();
  if (options.max_iterations < 1) {
    detail::refuse("maximize: max_iterations is ", options.max_iterations, "; it must be positive");
  }
  request{.order = 2}.check("maximize", likelihood.rows(), std::ssize(parameters));
  if (likelihood.rows_used() < 1) {
    detail::refuse("maximize: too few rows: none of the ", likelihood.rows(),
                   " rows adds a term to the likelihood");
  }
  if (options.check_scale) {
    likelihood.check_data(options.checks);
  }
  std::vector<Eigen::VectorXd> starts =
      options.start ? std::vector<Eigen::VectorXd>{*options.start} : likelihood.starts();
  for (Eigen::VectorXd& start : starts) {
    start = detail::unconstrained_start(parameters, start);
  }
  detail::search<> found(likelihood, options.max_iterations);
  detail::surface& function = found.function();
  found.climb(starts);
  const bool unguided = found.empty() && !options.start && !function.undefined_at();
  if (unguided) {
    starts = detail::default_starts(function);
    found.climb(starts);
  }
  if (found.empty()) {
    detail::refuse_point(likelihood, natural(parameters, starts.front()));
  }
  const std::optional<Eigen::VectorXd> undefined = function.undefined_at();
  if (unguided) {
    found.restart(starts.front());
  }
  fit_result fit = found.result();
  if (fit.status == fit_status::stalled && undefined) {
    detail::refuse_point(likelihood, *undefined);
  }
  fit.warnings = detail::followed_by(likelihood.warnings(), fit.warnings);
  if (!fit.converged()) {
    fit.warnings.push_back(detail::describe_failure(fit));
  }
  return fit;
}

}  // namespace complik
