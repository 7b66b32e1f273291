#pragma once

#include <Eigen/Core>
#include <cmath>
#include <complik/core/any_likelihood.hpp>
#include <complik/core/errors.hpp>
#include <complik/inference/fit.hpp>
#include <complik/inference/information.hpp>
#include <complik/inference/reshaping.hpp>
#include <complik/inference/shape.hpp>
#include <complik/inference/stretch.hpp>
#include <complik/inference/vertical.hpp>
#include <complik/math/linear_algebra.hpp>
#include <memory>
#include <optional>
#include <ostream>
#include <string>
#include <utility>
#include <vector>

//   auto calibrated = complik::calibrate(likelihood, fit, info);
//   double log_likelihood = calibrated.value(theta);

namespace complik {

/// The default, `magnitude_and_shape`, turns from the stretch C to a vertical scaling of the same
/// curvature as a parameter's uncertainty nears an end of its domain (see shape.hpp).
/// With an estimate on the boundary nothing is reshaped: all but `none` act as `magnitude`.
enum class calibration {
  none,                 ///< cl
  magnitude,            ///< cl / lambda (Pauli, Racugno and Ventura)
  magnitude_and_shape,  ///< cl(phi^ + C (phi - phi^)) / lambda, C = (H^-1 J / lambda)^(-1/2)
  curvature,            ///< cl(phi^ + C (phi - phi^)), C = (H^-1 J)^(-1/2)
  vertical,             ///< cl's fall, times the ratio of the Godambe to the H quadratic form
  curvature_cholesky,   ///< Chandler and Bate's curvature adjustment in theta, by Cholesky roots
  curvature_spectral,   ///< the same by symmetric roots, which depend on the parameters' units
};

[[nodiscard]] inline std::string to_string(calibration method) {
  constexpr const char* names[] = {
      "none",     "magnitude",          "magnitude_and_shape", "curvature",
      "vertical", "curvature_cholesky", "curvature_spectral"};
  return names[static_cast<int>(method)];
}

/// A composite likelihood that can stand in for a true one. It shares its state between copies,
/// is safe to call from several threads, and is itself a likelihood, without row derivatives.
class calibrated_likelihood {
 public:
  struct state {
    any_likelihood likelihood;
    fit_result fit;
    sandwich_result info;
    calibration method;
    Eigen::MatrixXd curvature;  ///< at the estimate, before the weight
    double weight = 1;
    std::optional<detail::reshaping> shape = std::nullopt;
    std::optional<detail::vertical_scaling> vertical = std::nullopt;
  };

  explicit calibrated_likelihood(state parts)
      : self_(std::make_shared<const state>(std::move(parts))) {}

  [[nodiscard]] const any_likelihood& likelihood() const { return self_->likelihood; }
  [[nodiscard]] const fit_result& fit() const { return self_->fit; }
  [[nodiscard]] const sandwich_result& information() const { return self_->info; }
  [[nodiscard]] calibration method() const { return self_->method; }

  [[nodiscard]] const std::vector<parameter>& parameters() const { return fit().parameters; }
  [[nodiscard]] Index rows() const { return likelihood().rows(); }
  [[nodiscard]] Index rows_used() const { return likelihood().rows_used(); }
  [[nodiscard]] std::vector<Eigen::VectorXd> starts() const { return {fit().estimate}; }
  [[nodiscard]] std::vector<scalar_prior> default_prior() const {
    return likelihood().default_prior();
  }
  [[nodiscard]] std::vector<std::string> warnings() const {
    return detail::followed_by(fit().warnings, information().warnings);
  }

  /// The calibrated log likelihood; minus infinity outside the domain.
  [[nodiscard]] double value(const Eigen::VectorXd& theta) const {
    return evaluate(theta, {}).value;
  }

  [[nodiscard]] evaluation evaluate(const Eigen::VectorXd& theta, const request& wanted) const {
    if (wanted.by_row && wanted.order > 0) {
      detail::refuse("a calibrated likelihood has no row scores; use the one it was made from");
    }
    evaluation result =
        self_->shape ? evaluate_reshaped(theta, wanted) : evaluate_scaled(theta, wanted);
    scale(result, self_->weight);
    return result;
  }

  /// Minus the Hessian in phi at the estimate, with zeros for a parameter on the boundary.
  [[nodiscard]] Eigen::MatrixXd precision() const {
    return linear_algebra::rescaled(detail::scaled(self_->curvature, self_->weight),
                                    detail::slopes(parameters(), fit().estimate));
  }

 private:
  static void scale(evaluation& result, double weight) {
    result.value *= weight;
    if (result.score.size() + result.row_values.size() > 0) {
      result.score *= weight;
      result.hessian *= weight;
      result.row_values *= weight;
    }
  }

  /// Row values serve only to find a row whose density is NaN, so they are not scaled vertically.
  [[nodiscard]] evaluation evaluate_scaled(const Eigen::VectorXd& theta,
                                           const request& wanted) const {
    return self_->vertical && !wanted.by_row
               ? self_->vertical->evaluate(likelihood(), theta, wanted.order)
               : likelihood().evaluate(theta, wanted);
  }

  [[nodiscard]] evaluation evaluate_reshaped(const Eigen::VectorXd& theta,
                                             const request& wanted) const {
    check_size("evaluate", parameters(), theta);
    const Eigen::VectorXd x = unconstrained(self_->shape->scales(), theta);
    Eigen::VectorXd image;
    if (!in_domain(parameters(), theta) || !self_->shape->apply(x, image)) {
      return evaluation::outside(wanted, rows(), theta.size());
    }
    evaluation result = evaluate_scaled(image, wanted);
    if (wanted.order > 0 && std::isfinite(result.value)) {
      self_->shape->pull_back(x, result);
    }
    return result;
  }

  std::shared_ptr<const state> self_;
};

namespace detail {

template <deferred = void>
void shape_by_default(calibrated_likelihood::state& parts) {
  const sandwich_result& info = parts.info;
  const shape_plan plan = plan_shape(info);
  parts.weight = 1 / info.lambda;
  parts.curvature = scaled(plan.curvature, info.lambda);
  const double power = plan.horizontal_share / 2;
  if (power > 0) {
    parts.shape.emplace(info.parameters, info.estimate, ratio_power(info, info.lambda, -power));
  }
  if (plan.horizontal_share < 1) {
    // The stretch acts first, so the scaling must give the curvature that it stretches to the goal.
    const Eigen::VectorXd slope = slopes(info.parameters, info.estimate);
    const Eigen::MatrixXd wanted = linear_algebra::congruence(
        linear_algebra::rescaled(parts.curvature, slope), ratio_power(info, info.lambda, power));
    parts.vertical = {info.estimate,
                      bends(info.parameters, info.estimate),
                      parts.fit.value,
                      info.sensitivity,
                      linear_algebra::rescaled(wanted, slope.cwiseInverse()),
                      row_projection::at(parts.likelihood, info.estimate)};
  }
}

}  // namespace detail

/// Adjusts a composite likelihood so that intervals and posteriors from it have the right width.
/// Throws if the fit did not converge, or if the three arguments do not belong together.
template <deferred = void>
[[nodiscard]] calibrated_likelihood calibrate(
    const any_likelihood& likelihood, const fit_result& fit, const sandwich_result& info,
    calibration method = calibration::magnitude_and_shape) {
  detail::check_same_fit("calibrate", fit, info);
  check_size("calibrate", likelihood.parameters(), fit.estimate);
  detail::check_same_likelihood("calibrate", fit, likelihood.value(fit.estimate));

  calibrated_likelihood::state parts{likelihood, fit, info, method, info.sensitivity};
  if (method == calibration::none) {
    return calibrated_likelihood(std::move(parts));
  }
  const Index d = fit.estimate.size();
  if (method == calibration::magnitude || !fit.boundary.empty() ||
      (method == calibration::magnitude_and_shape && d == 1)) {
    parts.weight = 1 / info.lambda;
    return calibrated_likelihood(std::move(parts));
  }
  parts.curvature = info.godambe;
  if (method == calibration::magnitude_and_shape) {
    detail::shape_by_default(parts);
  } else if (method == calibration::vertical) {
    parts.vertical = {fit.estimate, Eigen::VectorXd::Zero(d), fit.value, info.sensitivity,
                      info.godambe};
  } else if (method == calibration::curvature) {
    parts.shape.emplace(fit.parameters, fit.estimate, detail::ratio_power(info, 1, -0.5));
  } else {
    std::vector<parameter> scales = fit.parameters;
    for (parameter& entry : scales) {
      entry.domain = entry.domain.is_angle() ? domain::angle() : domain::real();
    }
    parts.shape.emplace(std::move(scales), fit.estimate,
                        method == calibration::curvature_cholesky ? detail::cholesky_stretch(info)
                                                                  : detail::spectral_stretch(info));
  }
  return calibrated_likelihood(std::move(parts));
}

inline std::ostream& operator<<(std::ostream& out, const calibrated_likelihood& calibrated) {
  out << "calibration " << to_string(calibrated.method()) << ", " << calibrated.information();
  detail::print_warnings(out, calibrated.fit().warnings);
  return out;
}

}  // namespace complik
