#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <complik/bayes/posterior.hpp>
#include <complik/core/errors.hpp>
#include <complik/inference/calibrate.hpp>
#include <complik/inference/criteria.hpp>
#include <complik/inference/fit.hpp>
#include <complik/inference/information.hpp>
#include <complik/mcmc/draws.hpp>
#include <complik/mcmc/mode_mixture.hpp>
#include <complik/mcmc/summary.hpp>
#include <iomanip>
#include <ostream>
#include <string>
#include <vector>

namespace complik {

/// What `infer` found. If the fit failed, or H or J is singular, nothing was sampled: `draws` and
/// `summary` are empty, and the last warning says why.
struct inference_result {
  fit_result fit;
  sandwich_result info;
  complik::calibration calibration = complik::calibration::magnitude_and_shape;
  std::vector<std::string> priors;  ///< lines such as "rho ~ uniform(-1, 1)"
  complik::draws draws;
  complik::summary summary;
  Index warmup = 0;    ///< the steps of each chain that were not kept
  bool mixed = false;  ///< whether every R-hat and effective sample size met its target
  /// Why the posterior cannot be taken at face value, a few words each.
  std::vector<std::string> doubts;
  /// The likelihood's, the fit's, the sandwich's and the sampler's, in full.
  std::vector<std::string> warnings;

  /// Whether both the maximizer and the chains converged.
  [[nodiscard]] bool converged() const { return fit.converged() && mixed; }

  [[nodiscard]] bool trustworthy() const { return converged() && doubts.empty(); }
};

inline std::ostream& operator<<(std::ostream& out, const inference_result& result) {
  out << detail::text("log likelihood ", std::setprecision(10),
                      log_likelihood(result.fit, result.info), " (", to_string(result.fit.status),
                      is_comparable(result.info) ? "" : ", of the ranks", ")\n");
  if (!result.draws.empty()) {
    out << detail::text("calibration ", to_string(result.calibration), ", lambda ",
                        std::setprecision(5), result.info.lambda, " (",
                        detail::describe_variability(result.info), ")\n");
    for (const std::string& line : result.priors) {
      out << "prior " << line << '\n';
    }
    out << detail::text(result.draws.chains(), " x ", result.draws.length(), " draws after ",
                        result.warmup, " steps of warm-up, ",
                        std::lround(100 * result.draws.acceptance_rate()), "% accepted\n\n")
        << result.summary << (result.warnings.empty() ? "" : "\n");
  }
  detail::print_warnings(out, result.warnings);
  const char* lead = result.draws.empty() ? "NO POSTERIOR: " : "NOT TO BE TRUSTED AS IT STANDS: ";
  for (const std::string& doubt : result.doubts) {
    out << lead << doubt;
    lead = "; ";
  }
  return out << (result.doubts.empty() ? "" : "\n");
}

namespace detail {

/// The worst diagnostics over the parameters, and whose they are. One that is undefined is worst.
struct weakest_link {
  explicit weakest_link(const summary& table) {
    for (const parameter_summary& row : table) {
      const double its_rhat = std::isnan(row.rhat) ? infinity : row.rhat;
      const double its_ess =
          std::isnan(row.ess_bulk + row.ess_tail) ? 0 : std::min(row.ess_bulk, row.ess_tail);
      if (its_rhat > rhat) {
        rhat = its_rhat;
        rhat_of = row.name;
      }
      if (its_ess < ess) {
        ess = its_ess;
        ess_of = row.name;
      }
    }
  }

  double rhat = 0;
  double ess = infinity;
  std::string rhat_of;
  std::string ess_of;
};

/// Whether the posterior of parameter k runs up against a bound that only the prior sets: more
/// than 3 draws in 2000 lie in the last tenth of the way from the median to it.
[[nodiscard]] inline bool leans_on_prior(const posterior& density, const draws& sample, Index k,
                                         double median) {
  const domain& values = density.likelihood().parameters()[k].domain;
  const domain& allowed = density.parameters()[k].domain;
  const bool is_product = density.prior().factor(k) != nullptr;
  if (is_product && allowed.lower() == values.lower() && allowed.upper() == values.upper()) {
    return false;
  }
  const Eigen::MatrixXd& x = sample.matrix();
  Index count = 0;
  for (Index s = 0; s < x.rows(); ++s) {
    const double beyond = x(s, k) + difference(density.parameters()[k], x(s, k), median) / 9;
    if (values.contains(beyond) && is_product) {
      count += allowed.contains(beyond) ? 0 : 1;
    } else if (values.contains(beyond)) {
      Eigen::VectorXd theta = row_of(x, s);
      theta[k] = beyond;
      count += density.log_prior(theta) == -infinity ? 1 : 0;
    }
  }
  return count > std::max<Index>(2, 3 * x.rows() / 2000);
}

/// Doubts a posterior whose draws give a mode of 1% or more under a twentieth of its mass.
inline void judge_modes(const target& goal, inference_result& result) {
  const mode_mixture mixture(goal);
  const Eigen::MatrixXd& x = result.draws.matrix();
  Eigen::VectorXd visits = Eigen::VectorXd::Zero(std::ssize(goal.modes));
  for (Index s = 0; s < x.rows() && !mixture.empty(); ++s) {
    const Eigen::VectorXd densities =
        mixture.log_densities(unconstrained(goal.parameters, row_of(x, s)));
    visits[std::ranges::max_element(densities) - densities.begin()] += 1;
  }
  for (Index m = 0; m < visits.size(); ++m) {
    const target_mode& mode = goal.modes[m];
    if (mode.share > 0.01 && visits[m] < mode.share * visits.sum() / 20) {
      result.doubts.emplace_back("the chains missed a mode");
      result.warnings.push_back("the chains hardly visited the posterior's mode at " +
                                goal.describe(natural(goal.parameters, mode.center)));
      return;
    }
  }
}

/// Doubts a posterior if a chain ends where the likelihood is clearly higher than at the estimate.
inline void judge_top(const calibrated_likelihood& calibrated, inference_result& result) {
  const double top = calibrated.value(calibrated.estimate());
  for (Index c = 1; c <= result.draws.chains(); ++c) {
    const Eigen::VectorXd last = row_of(result.draws.matrix(), c * result.draws.length() - 1);
    if (calibrated.value(last) > top + 1) {
      result.doubts.emplace_back("the fit is only a local maximum");
      result.warnings.push_back("the chains found a higher likelihood than the fit's, at " +
                                describe_point(calibrated.parameters(), last));
      return;
    }
  }
}

/// Adds what the prior's bounds give reason to say.
inline void judge_prior(const posterior& density, inference_result& result) {
  std::vector<Index> leaning;
  for (Index k = 0; k < result.summary.size(); ++k) {
    if (leans_on_prior(density, result.draws, k, result.summary[k].median)) {
      leaning.push_back(k);
    }
  }
  if (!leaning.empty()) {
    result.doubts.emplace_back("the posterior leans on a bound of the prior");
    result.warnings.push_back("the posterior of " + names_at(density.parameters(), leaning) +
                              " reaches a bound of the prior, so that bound sets the answer; "
                              "unless it is known to hold, use a wider prior");
  }
  if (result.fit.boundary.empty() && density.log_prior(result.fit.estimate) == -infinity) {
    result.doubts.emplace_back("the prior excludes the estimate");
    result.warnings.push_back("the prior excludes the estimate (" +
                              describe_point(density.parameters(), result.fit.estimate) +
                              "), at which the likelihood was calibrated");
  }
}

}  // namespace detail

}  // namespace complik
