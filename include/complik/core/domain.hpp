#pragma once

#include <cmath>
#include <complik/core/errors.hpp>
#include <limits>
#include <numbers>
#include <ostream>

namespace complik {

inline constexpr double infinity = std::numeric_limits<double>::infinity();

/// The angle in (-pi, pi] that equals x on the circle.
[[nodiscard]] inline double wrap_angle(double x) {
  const double wrapped = std::remainder(x, 2 * std::numbers::pi);
  return wrapped == -std::numbers::pi ? std::numbers::pi : wrapped;
}

/// A value on the natural scale, with its derivatives in the unconstrained one.
struct constrained_value {
  double value;         ///< theta(phi)
  double slope;         ///< d theta / d phi
  double curvature;     ///< d^2 theta / d phi^2
  double log_jacobian;  ///< log |slope|, finite even where the slope underflows
};

/// The values that one parameter may take, and its map to an unconstrained scale phi: the
/// identity on the line and the circle, a logarithm on a half-line, a logit on an interval.
class domain {
 public:
  [[nodiscard]] static domain real() { return {-infinity, infinity}; }
  [[nodiscard]] static domain positive() { return {0, infinity}; }
  [[nodiscard]] static domain non_negative() { return positive().with_lower_end(); }

  /// The open interval; either end may be infinite.
  [[nodiscard]] static domain interval(double lower, double upper) {
    if (!(lower < upper)) {
      detail::refuse("domain::interval: the lower end ", lower, " must be below the upper end ",
                     upper);
    }
    return {lower, upper};
  }

  /// Radians. Every finite value is admitted, and the model must have period 2 pi in it.
  [[nodiscard]] static domain angle() {
    domain circle = real();
    circle.is_angle_ = true;
    return circle;
  }

  /// The same domain with a finite end included, so that a density can be evaluated there.
  [[nodiscard]] domain with_lower_end() const {
    domain closed = *this;
    closed.has_lower_end_ = std::isfinite(lower_);
    return closed;
  }
  [[nodiscard]] domain with_upper_end() const {
    domain closed = *this;
    closed.has_upper_end_ = std::isfinite(upper_);
    return closed;
  }

  [[nodiscard]] double lower() const { return lower_; }
  [[nodiscard]] double upper() const { return upper_; }
  [[nodiscard]] bool is_angle() const { return is_angle_; }

  [[nodiscard]] bool contains(double theta) const {
    return (theta > lower_ || (has_lower_end_ && theta == lower_)) &&
           (theta < upper_ || (has_upper_end_ && theta == upper_));
  }

  /// phi(theta), increasing; infinite at an end.
  [[nodiscard]] double unconstrain(double theta) const {
    if (!std::isfinite(lower_) && !std::isfinite(upper_)) {
      return theta;
    }
    return (std::isfinite(lower_) ? std::log(theta - lower_) : 0.0) -
           (std::isfinite(upper_) ? std::log(upper_ - theta) : 0.0);
  }

  /// theta(phi). Angles are not wrapped. A large |phi| can round to an end of the domain.
  [[nodiscard]] constrained_value constrain(double phi) const {
    if (std::isfinite(lower_) && std::isfinite(upper_)) {
      const double width = upper_ - lower_;
      const double odds = std::exp(-std::abs(phi));
      const double near = odds / (1 + odds);  // share of the width left to the nearer end
      const double slope = width * near * (1 - near);
      return {phi < 0 ? lower_ + width * near : upper_ - width * near, slope,
              std::copysign(1 - 2 * near, -phi) * slope,
              std::log(width) - std::abs(phi) - 2 * std::log1p(odds)};
    }
    if (std::isfinite(lower_)) {
      const double gap = std::exp(phi);
      return {lower_ + gap, gap, gap, phi};
    }
    if (std::isfinite(upper_)) {
      const double gap = std::exp(-phi);
      return {upper_ - gap, gap, -gap, -phi};
    }
    return {phi, 1, 0, 0};
  }

  friend bool operator==(const domain&, const domain&) = default;

  friend std::ostream& operator<<(std::ostream& out, const domain& values) {
    if (values.is_angle_) {
      return out << "the circle";
    }
    return out << (values.has_lower_end_ ? '[' : '(') << values.lower_ << ", " << values.upper_
               << (values.has_upper_end_ ? ']' : ')');
  }

 private:
  domain(double lower, double upper) : lower_(lower), upper_(upper) {}

  double lower_;
  double upper_;
  bool has_lower_end_ = false;
  bool has_upper_end_ = false;
  bool is_angle_ = false;
};

}  // namespace complik
