#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <complik/core/errors.hpp>
#include <complik/inference/fit.hpp>
#include <complik/inference/jackknife.hpp>
#include <complik/inference/surface.hpp>
#include <complik/math/linear_algebra.hpp>
#include <cstdint>
#include <limits>
#include <optional>
#include <ostream>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace complik {

/// How J, the variance of the score, is estimated.
enum class variability {
  automatic,  ///< the larger of a rehearsal's and the jackknife's; `kernel` if rows are clearly
              ///< serial
  jackknife,  ///< from the rows' or clusters' scores, each corrected for its leverage
  empirical,  ///< the plain sum of u_i u_i' over rows or clusters
  kernel,     ///< as `automatic`, for rows in time order
  simulated,  ///< from data drawn from the fitted model; serves a single realization too
  expected,   ///< marks a result of `expected_information`, whose H is an expectation too
};

[[nodiscard]] inline std::string to_string(variability method) {
  constexpr const char* names[] = {"automatic", "jackknife", "empirical",
                                   "kernel",    "simulated", "expected"};
  return names[static_cast<int>(method)];
}

struct sandwich_options {
  complik::variability variability = complik::variability::automatic;
  /// A label for each row. Rows that share one may depend on each other in any way.
  std::vector<Index> clusters = {};
  /// Asks for the plain Newey-West J with weights 1 - lag / bandwidth, and no rehearsal.
  std::optional<Index> bandwidth = std::nullopt;
  /// The data sets behind a simulated J. Standard errors are then good to 1 / sqrt(2 simulations).
  Index simulations = 1000;
  std::uint64_t seed = 1;
};

/// H or J cannot be inverted.
class singular_error : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

/// H, J and what follows from them. The matrices are d x d totals on the natural scale, with zeros
/// in the row and the column of a parameter on the boundary.
struct sandwich_result {
  std::vector<parameter> parameters;
  Eigen::VectorXd estimate;
  sandwich_options options;
  /// How J was read from the data; never `automatic`.
  complik::variability method = complik::variability::jackknife;
  Index units = 0;       ///< the rows or clusters that add a term
  Index bandwidth = 0;   ///< of the kernel: about how many rows count as one
  Index rehearsals = 0;  ///< the simulated data sets behind J and the bias
  /// Of J, where it rests on the data alone or on few clusters.
  double degrees_of_freedom = infinity;
  double widening = 1;  ///< the factor in J that allows for them

  Eigen::MatrixXd sensitivity;     ///< H, minus the observed Hessian
  Eigen::MatrixXd variability;     ///< J
  Eigen::MatrixXd covariance;      ///< H^-1 J H^-1
  Eigen::MatrixXd godambe;         ///< H J^-1 H
  Eigen::VectorXd standard_error;  ///< NaN on the boundary
  /// 95% limits, 1.96 standard errors either side of the estimate less its bias, all on the
  /// unconstrained scale. They are NaN on the boundary.
  Eigen::VectorXd lower;
  Eigen::VectorXd upper;
  Eigen::VectorXd eigenvalues;  ///< of H^-1 J in the interior parameters, decreasing
  double lambda = 1;            ///< their mean, tr(H^-1 J) / d
  std::vector<Index> interior;  ///< the parameters that are not on the boundary
  /// Of the estimate on the unconstrained scale. Intervals, tests and the posterior remove it.
  Eigen::VectorXd bias;
  /// H^-1/2 J H^-1/2 in all the parameters, as the default calibration takes it (see ratio.hpp).
  Eigen::MatrixXd ratio;
  std::optional<complik::first_step> first_step;  ///< the likelihood's
  bool reliable = true;                           ///< false if a warning puts J in doubt
  std::vector<std::string> warnings;
};

namespace detail {

/// Factors H in the interior parameters, or throws.
[[nodiscard]] inline sensitivity_roots factor_sensitivity(const sandwich_result& info) {
  const auto factor = linear_algebra::cholesky(principal_block(info.sensitivity, info.interior));
  if (!factor) {
    throw singular_error(
        text("sandwich: the sensitivity H is singular or not positive definite at the estimate; "
             "check that every parameter is identified"));
  }
  const Eigen::MatrixXd inverse = linear_algebra::invert_lower(*factor);
  const Index m = inverse.rows();
  sensitivity_roots roots;
  roots.root = roots.inverse = Eigen::MatrixXd::Zero(info.estimate.size(), m);
  for (Index j = 0; j < m; ++j) {
    for (Index i = 0; i < m; ++i) {
      roots.root(info.interior[i], j) = (*factor)(i, j);
      roots.inverse(info.interior[i], j) = inverse(j, i);
    }
  }
  return roots;
}

/// H^-1 in the interior parameters, and zeros for the rest.
template <deferred = void>
[[nodiscard]] Eigen::MatrixXd inverse_sensitivity(const sandwich_result& info) {
  return linear_algebra::cross_product(factor_sensitivity(info).inverse.transpose());
}

/// Derives the rest of a result from its H and J, or throws if J is singular.
template <deferred = void>
void complete(sandwich_result& info, const sensitivity_roots& roots) {
  namespace la = linear_algebra;
  const Index d = info.estimate.size();
  const Index m = roots.inverse.cols();
  info.standard_error = info.lower = info.upper =
      Eigen::VectorXd::Constant(d, std::numeric_limits<double>::quiet_NaN());
  const Eigen::MatrixXd ratio = la::congruence(info.variability, roots.inverse);
  const auto factor = la::cholesky(ratio);
  if (factor) {
    info.eigenvalues = la::symmetric_eigen(ratio, false).values;
    std::reverse(info.eigenvalues.begin(), info.eigenvalues.end());
  }
  if (!factor || !(info.eigenvalues[m - 1] > 1e-11 * info.eigenvalues[0])) {
    throw singular_error(text(
        "sandwich: the variability J is singular: the scores of the ", info.units,
        " rows or clusters do not vary in every direction, as when rows repeat or one cluster "
        "alone informs a parameter; use more data, fewer parameters or variability::simulated"));
  }
  info.lambda = info.eigenvalues.sum() / static_cast<double>(m);
  info.covariance = la::cross_product(la::product(roots.inverse, *factor).transpose());
  info.godambe = la::cross_product(la::solve_lower(*factor, roots.root.transpose()));
  for (const Index k : info.interior) {
    info.standard_error[k] = std::sqrt(info.covariance(k, k));
    const domain& values = info.parameters[k].domain;
    const double phi = values.unconstrain(info.estimate[k]);
    const double half = 1.959963984540054 * info.standard_error[k] / values.constrain(phi).slope;
    info.lower[k] = values.constrain(phi - info.bias[k] - half).value;
    info.upper[k] = values.constrain(phi - info.bias[k] + half).value;
  }
}

/// A matrix of sums over scores, such as H or J, on the unconstrained scale.
[[nodiscard]] inline Eigen::MatrixXd in_phi(const sandwich_result& info, Eigen::MatrixXd matrix) {
  return linear_algebra::rescaled(std::move(matrix), slopes(info.parameters, info.estimate));
}

/// "kernel J, bandwidth 12, 128 rehearsals".
[[nodiscard]] inline std::string describe_variability(const sandwich_result& info) {
  return text(to_string(info.method), " J",
              info.bandwidth > 0 ? text(", bandwidth ", info.bandwidth) : "",
              info.rehearsals > 0 ? text(", ", info.rehearsals, " rehearsals") : "");
}

/// Throws unless `info` is the sandwich of this converged fit.
inline void check_same_fit(const char* caller, const fit_result& fit, const sandwich_result& info) {
  check_converged(caller, fit);
  if (!std::equal(info.estimate.begin(), info.estimate.end(), fit.estimate.begin(),
                  fit.estimate.end())) {
    refuse(caller, ": the sandwich was not computed from this fit");
  }
}

}  // namespace detail

inline std::ostream& operator<<(std::ostream& out, const sandwich_result& info) {
  out << detail::text("lambda ", info.lambda, " (", detail::describe_variability(info), ")\n");
  detail::print_estimates(out, info.parameters,
                          {info.estimate, info.standard_error, info.lower, info.upper});
  detail::print_warnings(out, info.warnings);
  return out;
}

}  // namespace complik
