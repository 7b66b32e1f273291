#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <boost/math/special_functions/erf.hpp>
#include <cmath>
#include <complik/core/any_likelihood.hpp>
#include <complik/inference/calibrate.hpp>
#include <complik/inference/information.hpp>
#include <complik/inference/maximize.hpp>
#include <complik/inference/restrict.hpp>
#include <numbers>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

//   std::cout << complik::profile_interval(likelihood, fit, info, "alpha");

namespace complik {

struct confidence_interval {
  std::string name;
  double estimate = 0;
  /// An end of the domain where the likelihood does not fall far enough before it. An angle's
  /// limits lie within pi of the estimate, and are not wrapped.
  double lower = -infinity;
  double upper = infinity;
  double level = 0.95;
  std::vector<std::string> warnings;
};

namespace detail {

/// The profile log likelihood of one parameter, as the root of the likelihood ratio. That
/// is nearly linear in phi, so secants find its crossings in a few fits.
template <deferred = void>
class profile {
 public:
  profile(const calibrated_likelihood& calibrated, Index k)
      : likelihood_(calibrated), fit_(calibrated.fit()), k_(k) {
    fit_.estimate = calibrated.estimate();
    top_ = likelihood_.value(fit_.estimate);
  }

  /// `guess` is about one standard error of phi.
  [[nodiscard]] confidence_interval interval(double level, double guess) {
    if (!(level > 0 && level < 1)) {
      refuse("profile_interval: the level is ", level, "; it must lie between 0 and 1");
    }
    const double z = std::numbers::sqrt2 * boost::math::erf_inv(level);
    confidence_interval result{fit_.parameters[k_].name,
                               fit_.estimate[k_],
                               limit(-1, z, guess),
                               limit(1, z, guess),
                               level,
                               {}};
    if (unsure_) {
      result.warnings.emplace_back(
          "a fit along the profile did not converge, or rose above the "
          "estimate, so the interval may be too short");
    }
    return result;
  }

 private:
  [[nodiscard]] const domain& values() const { return fit_.parameters[k_].domain; }

  /// Fits the other parameters, from their last values or else from the model's starts. Where
  /// the support moves with theta and leaves all of these outside, it gets there in half steps.
  [[nodiscard]] double root(double theta, int halvings = 4) {
    const embedding map("profile_interval", fit_.parameters,
                        {.fixed = {{fit_.parameters[k_].name, theta}}});
    const any_likelihood rest = restricted_likelihood(likelihood_, map);
    std::vector<Eigen::VectorXd> starts = rest.starts();
    starts.insert(starts.begin(), map.project(last_));
    double highest = -infinity;
    bool converged = true;
    for (const Eigen::VectorXd& start : starts) {
      if (std::isfinite(rest.evaluate(start, {}).value)) {
        const fit_result found = maximize(rest, {.start = start, .check_scale = false});
        if (found.value > highest) {
          highest = found.value;
          converged = found.converged() || found.status == fit_status::not_identified;
          last_ = map.expand(found.estimate);
        }
        if (found.converged() && found.boundary.empty()) {
          break;
        }
      }
    }
    if (highest == -infinity && halvings > 0 && last_.size() > 1) {
      const double halfway = theta - difference(fit_.parameters[k_], theta, last_[k_]) / 2;
      return std::isfinite(root(halfway, halvings - 1)) ? root(theta, halvings - 1) : infinity;
    }
    unsure_ = unsure_ || !converged || highest - top_ > 1e-7 * std::abs(top_);
    return std::sqrt(std::max(2 * (top_ - highest), 0.0));
  }

  [[nodiscard]] double limit(int side, double z, double guess) {
    const double center = values().unconstrain(fit_.estimate[k_]);
    const auto theta = [&](double t) { return values().constrain(center + side * t).value; };
    const double end = side < 0 ? values().lower() : values().upper();
    // Past these, a logarithm has left behind any value that data could tell from the end.
    const double farthest = values().is_angle() ? std::numbers::pi
                            : has_end(values()) ? 14 + std::max(-side * center, 0.0)
                                                : 1e6 * guess;
    if (fit_.boundary_side[k_] == side) {
      return end;
    }
    last_ = fit_.estimate;
    double inside = 0;
    double below = -z;
    double outside = infinity;
    double above = infinity;
    double t = std::min(z * guess, farthest);
    for (int fits = 0, kept = 0; fits < 100; ++fits) {
      if (!values().contains(theta(t))) {
        return end;
      }
      const double miss = root(theta(t)) - z;
      if (std::abs(miss) < 1e-6 || outside - inside < 1e-9 * t) {
        break;
      }
      if (miss < 0 && t >= farthest) {
        return values().is_angle() ? theta(t) : end;
      }
      // Regula falsi, halving the end that is kept twice in a row (the Illinois rule).
      if (miss < 0) {
        above /= kept > 0 ? 2 : 1;
        inside = t, below = miss, kept = 1;
      } else {
        below /= kept < 0 ? 2 : 1;
        outside = t, above = miss, kept = -1;
      }
      if (outside == infinity) {
        const double stride = has_end(values()) ? t + 3 : 4 * t;
        t = std::min({t * 1.05 * z / std::max(miss + z, 1e-9), stride, farthest});
      } else {
        t = inside + (outside - inside) * (std::isfinite(above) ? below / (below - above) : 0.5);
      }
    }
    return theta(t);
  }

  any_likelihood likelihood_;
  fit_result fit_;
  Index k_;
  double top_ = 0;
  Eigen::VectorXd last_;
  bool unsure_ = false;
};

/// The standard error of phi_k, capped where the unconstrained scale has a unit of its own.
[[nodiscard]] inline double first_stride(const sandwich_result& info, Index k) {
  const domain& values = info.parameters[k].domain;
  const double error = info.standard_error[k] / slopes(info.parameters, info.estimate)[k];
  return (has_end(values) || values.is_angle()) && !(error < 1) ? 1.0 : error;
}

}  // namespace detail

/// The ordinary profile interval of a calibrated likelihood, as chandwich's `conf_intervals`.
template <deferred = void>
[[nodiscard]] confidence_interval profile_interval(const calibrated_likelihood& calibrated,
                                                   std::string_view name, double level = 0.95) {
  const Index k = index_of(calibrated.parameters(), name);
  return detail::profile(calibrated, k)
      .interval(level, detail::first_stride(calibrated.information(), k));
}

/// The same under the default calibration.
template <deferred = void>
[[nodiscard]] confidence_interval profile_interval(const any_likelihood& likelihood,
                                                   const fit_result& fit,
                                                   const sandwich_result& info,
                                                   std::string_view name, double level = 0.95) {
  detail::check_same_fit("profile_interval", fit, info);
  detail::check_same_likelihood("profile_interval", fit, likelihood.value(fit.estimate));
  return profile_interval(calibrate(likelihood, fit, info), name, level);
}

inline std::ostream& operator<<(std::ostream& out, const confidence_interval& interval) {
  out << detail::text(interval.name, " = ", interval.estimate, ", ", 100 * interval.level,
                      "% interval (", interval.lower, ", ", interval.upper, ")\n");
  detail::print_warnings(out, interval.warnings);
  return out;
}

}  // namespace complik
