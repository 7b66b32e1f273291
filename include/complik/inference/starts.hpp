#pragma once

#include <Eigen/Core>
#include <cmath>
#include <complik/core/parameter.hpp>
#include <complik/core/random.hpp>
#include <complik/inference/surface.hpp>
#include <numbers>
#include <vector>

// Where `maximize` begins, on the unconstrained scale.

namespace complik::detail {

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
    const bool better = value > best && !(value - best < 1e-2 * function.size(value));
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

/// Random starts around a maximum. A logarithm or a logit moves by about 2, an angle goes anywhere,
/// and a plain real moves by about twice the distance that one row can tell.
class scattered_starts {
 public:
  scattered_starts(surface& function, const Eigen::VectorXd& top, const Eigen::VectorXd& first)
      : center_(first), spread_(Eigen::VectorXd::Constant(top.size(), 2)) {
    const surface_point at = function.at(top);
    const double rows = function.likelihood().weight() * static_cast<double>(function.rows());
    for (Index k = 0; k < top.size() && at.value > -infinity; ++k) {
      const domain& values = function.parameters()[k].domain;
      const double unit = std::sqrt(rows / at.sensitivity(k, k));
      if (values.is_angle()) {
        spread_[k] = 2 * std::numbers::pi;
      } else if (has_end(values) ? unit < 100 : unit < infinity) {  // not on a plateau
        center_[k] = top[k];
        spread_[k] *= has_end(values) ? 1 : unit;
      }
    }
  }

  [[nodiscard]] Eigen::VectorXd next() {
    Eigen::VectorXd phi = center_;
    for (Index k = 0; k < phi.size(); ++k) {
      phi[k] += spread_[k] * draw_normal(random_);
    }
    return phi;
  }

 private:
  Eigen::VectorXd center_;
  Eigen::VectorXd spread_;
  generator random_ = make_generator(1);
};

}  // namespace complik::detail
