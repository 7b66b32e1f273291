#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <complik/core/domain.hpp>
#include <complik/core/errors.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace complik {

using Eigen::Index;

/// One named entry of theta.
struct parameter {
  std::string name;
  complik::domain domain = complik::domain::real();
};

/// "alpha, beta, gamma".
[[nodiscard]] inline std::string list_names(std::span<const parameter> parameters) {
  std::string names;
  for (const parameter& entry : parameters) {
    names += (names.empty() ? "" : ", ") + entry.name;
  }
  return names;
}

namespace detail {

/// "alpha = 1, beta = 2".
[[nodiscard]] inline std::string describe_point(const std::vector<parameter>& parameters,
                                                const Eigen::VectorXd& theta) {
  std::string point;
  for (Index k = 0; k < std::min<Index>(theta.size(), 12); ++k) {
    point += text(k > 0 ? ", " : "", parameters[k].name, " = ", theta[k]);
  }
  return theta.size() > 12 ? point + ", ..." : point;
}

}  // namespace detail

/// The position of a parameter in theta. Throws if there is none of that name.
[[nodiscard]] inline Index index_of(std::span<const parameter> parameters, std::string_view name) {
  for (Index k = 0; k < std::ssize(parameters); ++k) {
    if (parameters[k].name == name) {
      return k;
    }
  }
  detail::refuse("no parameter is named '", name, "'; the parameters are ", list_names(parameters));
}

/// Throws unless theta has one entry a parameter.
inline void check_size(std::string_view caller, std::span<const parameter> parameters,
                       const Eigen::VectorXd& theta) {
  if (theta.size() != std::ssize(parameters)) {
    detail::refuse(caller, ": theta has ", theta.size(), " entries but there are ",
                   parameters.size(), " parameters (", list_names(parameters), ")");
  }
}

/// Whether every entry of theta, which must have the right size, lies in its domain.
[[nodiscard]] inline bool in_domain(std::span<const parameter> parameters,
                                    const Eigen::VectorXd& theta) {
  for (Index k = 0; k < theta.size(); ++k) {
    if (!parameters[k].domain.contains(theta[k])) {
      return false;
    }
  }
  return true;
}

/// Throws, naming the parameter, unless theta has the right size and lies in the domain.
inline void check_domain(std::string_view caller, std::span<const parameter> parameters,
                         const Eigen::VectorXd& theta) {
  check_size(caller, parameters, theta);
  for (Index k = 0; k < theta.size(); ++k) {
    if (!parameters[k].domain.contains(theta[k])) {
      detail::refuse(caller, ": ", parameters[k].name, " = ", theta[k], " is outside its domain ",
                     parameters[k].domain);
    }
  }
}

/// phi(theta), entry by entry.
[[nodiscard]] inline Eigen::VectorXd unconstrained(std::span<const parameter> parameters,
                                                   Eigen::VectorXd theta) {
  for (Index k = 0; k < theta.size(); ++k) {
    theta[k] = parameters[k].domain.unconstrain(theta[k]);
  }
  return theta;
}

/// theta(phi), entry by entry.
[[nodiscard]] inline Eigen::VectorXd natural(std::span<const parameter> parameters,
                                             Eigen::VectorXd phi) {
  for (Index k = 0; k < phi.size(); ++k) {
    phi[k] = parameters[k].domain.constrain(phi[k]).value;
  }
  return phi;
}

}  // namespace complik
