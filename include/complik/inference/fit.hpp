#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <cmath>
#include <complik/core/data_checks.hpp>
#include <complik/core/errors.hpp>
#include <complik/core/parameter.hpp>
#include <iomanip>
#include <optional>
#include <ostream>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace complik {

enum class fit_status {
  converged,        ///< a maximum, which may lie on the boundary of the domain
  iteration_limit,  ///< still climbing after `max_iterations`
  stalled,          ///< no step raises the likelihood, yet the score is not zero
  not_identified,   ///< the likelihood is flat along `flat_directions`
  unbounded,        ///< it rises for ever as the `concerned` parameters run off (separation)
};

[[nodiscard]] inline std::string to_string(fit_status status) {
  constexpr const char* names[] = {"converged", "iteration limit", "stalled", "not identified",
                                   "unbounded"};
  return names[static_cast<int>(status)];
}

struct fit_options {
  /// The only starting point, on the natural scale. By default, each of the model's.
  std::optional<Eigen::VectorXd> start = std::nullopt;
  /// Newton steps from each start.
  int max_iterations = 200;
  /// False takes the data as they are and skips all the `checks`, as a refit should.
  bool check_scale = true;
  data_checks checks = {};
};

/// What `maximize` found.
struct fit_result {
  std::vector<parameter> parameters;
  /// Strictly inside the domain, with angles in (-pi, pi].
  Eigen::VectorXd estimate;
  /// The log likelihood at the estimate.
  double value = -infinity;
  fit_status status = fit_status::stalled;
  /// The parameters without a standard error: those whose maximum lies at an end of their domain,
  /// zero and infinity included, and those that these data leave on a flat ridge or plateau.
  std::vector<Index> boundary;
  /// For each parameter: -1 at the lower end, 1 at the upper end, and otherwise 0.
  std::vector<int> boundary_side;
  /// The parameters that lie along a flat direction, or that run off.
  std::vector<Index> concerned;
  /// d x k: a basis of the flat directions on the natural scale, each with largest entry 1.
  Eigen::MatrixXd flat_directions;
  int iterations = 0;   ///< from the start that won
  int evaluations = 0;  ///< of any order, over all starts
  /// The likelihood's warnings, then the fit's. The last says why a fit did not converge.
  std::vector<std::string> warnings;
  /// The other local maxima that were found, highest first.
  std::vector<fit_result> other_maxima;

  [[nodiscard]] bool converged() const { return status == fit_status::converged; }

  /// Whether the likelihood's top was reached, if only as a limit, as under separation.
  [[nodiscard]] bool at_top() const {
    return converged() || (status == fit_status::unbounded && !boundary.empty());
  }

  [[nodiscard]] bool on_boundary(Index k) const {
    return std::find(boundary.begin(), boundary.end(), k) != boundary.end();
  }

  /// The estimate of the parameter of that name.
  [[nodiscard]] double operator[](std::string_view name) const {
    return estimate[index_of(parameters, name)];
  }
};

namespace detail {

/// "alpha, gamma".
[[nodiscard]] inline std::string names_at(std::span<const parameter> parameters,
                                          const std::vector<Index>& positions) {
  std::string names;
  for (const Index k : positions) {
    names += (names.empty() ? "" : ", ") + parameters[k].name;
  }
  return names;
}

/// a - b for one parameter, the short way round for an angle.
[[nodiscard]] inline double difference(const parameter& entry, double a, double b) {
  return entry.domain.is_angle() ? wrap_angle(a - b) : a - b;
}

/// Throws unless the fit reached the top.
inline void check_converged(const char* caller, const fit_result& fit) {
  if (!fit.at_top()) {
    refuse(caller, ": the fit did not converge (", to_string(fit.status), ")",
           fit.warnings.empty() ? "" : ": " + fit.warnings.back());
  }
}

/// Throws unless `value`, a likelihood's at the estimate, is the one that the fit recorded.
inline void check_same_likelihood(const char* caller, const fit_result& fit, double value) {
  if (!(std::abs(value - fit.value) <= 1e-8 * std::max(1.0, std::abs(fit.value)))) {
    refuse(caller, ": the fit is not of this likelihood, whose value at the estimate is ",
           std::setprecision(10), value, " and not ", fit.value, "; call maximize on it first");
  }
}

/// A line for each parameter: its name and as many as there are of its estimate, its standard
/// error and its two limits.
inline void print_estimates(std::ostream& out, std::span<const parameter> parameters,
                            const std::vector<Eigen::VectorXd>& columns) {
  constexpr std::array headings{"estimate", "std. error", "2.5%", "97.5%"};
  std::size_t longest = 9;
  for (const parameter& entry : parameters) {
    longest = std::max(longest, entry.name.size());
  }
  for (Index k = -1; k < columns[0].size(); ++k) {
    std::string line = k < 0 ? "parameter" : parameters[k].name;
    line.resize(longest, ' ');
    for (std::size_t c = 0; c < columns.size() && columns[c].size() > 0; ++c) {
      if (k >= 0 && std::isnan(columns[c][k])) {
        line += text(std::setw(14), "boundary");
        break;
      }
      line += text(std::setw(14), k < 0 ? headings.at(c) : text(columns[c][k]));
    }
    out << line << '\n';
  }
}

inline void print_warnings(std::ostream& out, const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) {
    out << "warning: " << warning << '\n';
  }
}

}  // namespace detail

inline std::ostream& operator<<(std::ostream& out, const fit_result& fit) {
  out << detail::text("log likelihood ", std::setprecision(10), fit.value, " (",
                      to_string(fit.status), ", ", fit.iterations, " iterations)\n");
  detail::print_estimates(out, fit.parameters, {fit.estimate});
  detail::print_warnings(out, fit.warnings);
  return out;
}

}  // namespace complik
