#pragma once

#include <Eigen/Core>
#include <cmath>
#include <complik/core/any_likelihood.hpp>
#include <complik/core/errors.hpp>
#include <complik/inference/fit.hpp>
#include <complik/inference/information.hpp>
#include <complik/inference/reshaping.hpp>
#include <complik/inference/stretch.hpp>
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
    double weight = 1;
    std::optional<detail::reshaping> shape = std::nullopt;
    bool shape_in_phi = true;
    bool vertical = false;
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
    std::vector<std::string> all = fit().warnings;
    all.insert(all.end(), information().warnings.begin(), information().warnings.end());
    return all;
  }

  /// The calibrated log likelihood; minus infinity outside the domain.
  [[nodiscard]] double value(const Eigen::VectorXd& theta) const {
    return evaluate(theta, {}).value;
  }

  /// The same at theta(phi), with no Jacobian, and a little faster.
  [[nodiscard]] double unconstrained_value(const Eigen::VectorXd& phi) const {
    check_size("unconstrained_value", parameters(), phi);
    if (!self_->shape || !self_->shape_in_phi) {
      return value(natural(parameters(), phi));
    }
    Eigen::VectorXd image;
    return self_->shape->apply(phi, image) ? self_->weight * likelihood().value(image) : -infinity;
  }

  [[nodiscard]] evaluation evaluate(const Eigen::VectorXd& theta, const request& wanted) const {
    if (wanted.by_row && wanted.order > 0) {
      detail::refuse("a calibrated likelihood has no row scores; use the one it was made from");
    }
    if (self_->vertical) {
      return evaluate_vertically(theta, wanted);
    }
    evaluation result =
        self_->shape ? evaluate_reshaped(theta, wanted) : likelihood().evaluate(theta, wanted);
    scale(result, self_->weight);
    return result;
  }

  /// Minus the Hessian in phi at the estimate, with zeros for a parameter on the boundary.
  [[nodiscard]] Eigen::MatrixXd precision() const {
    const bool godambe = self_->shape || self_->vertical;
    Eigen::MatrixXd natural_scale = godambe ? information().godambe : information().sensitivity;
    natural_scale *= godambe ? 1.0 : self_->weight;
    return linear_algebra::rescaled(natural_scale, detail::slopes(parameters(), fit().estimate));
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

  [[nodiscard]] evaluation evaluate_reshaped(const Eigen::VectorXd& theta,
                                             const request& wanted) const {
    check_size("evaluate", parameters(), theta);
    const Eigen::VectorXd x = unconstrained(self_->shape->scales(), theta);
    Eigen::VectorXd image;
    if (!in_domain(parameters(), theta) || !self_->shape->apply(x, image)) {
      evaluation outside = evaluation::zero(wanted, rows(), theta.size());
      outside.value = -infinity;
      return outside;
    }
    evaluation result = likelihood().evaluate(image, wanted);
    if (wanted.order > 0 && std::isfinite(result.value)) {
      self_->shape->pull_back(x, result);
    }
    return result;
  }

  /// top + fall * r, where r = a / b = (x' G x) / (x' H x) and x = theta - estimate.
  [[nodiscard]] evaluation evaluate_vertically(const Eigen::VectorXd& theta,
                                               const request& wanted) const {
    evaluation result = likelihood().evaluate(theta, wanted);
    if (!std::isfinite(result.value)) {
      return result;
    }
    const Index d = theta.size();
    const Eigen::MatrixXd& g = information().godambe;
    const Eigen::MatrixXd& h = information().sensitivity;
    Eigen::VectorXd x(d);
    for (Index k = 0; k < d; ++k) {
      x[k] = detail::difference(parameters()[k], theta[k], fit().estimate[k]);
    }
    const Eigen::VectorXd gx = linear_algebra::times(g, x);
    const Eigen::VectorXd hx = linear_algebra::times(h, x);
    const double a = detail::dot(x.data(), gx.data(), d);
    const double b = detail::dot(x.data(), hx.data(), d);
    const double fall = result.value - fit().value;
    const bool at_top = b <= 1e-10 * std::abs(fit().value);  // where the fall is mostly rounding
    const double r = at_top ? 0.0 : a / b;
    const auto slope = [&](Index k) { return 2 * (gx[k] - r * hx[k]) / b; };
    for (Index j = 0; j < result.hessian.cols(); ++j) {
      for (Index i = 0; i < d; ++i) {
        const double bend = 2 * (g(i, j) - r * h(i, j) - slope(i) * hx[j] - slope(j) * hx[i]) / b;
        result.hessian(i, j) = at_top ? -g(i, j)
                                      : r * result.hessian(i, j) + result.score[i] * slope(j) +
                                            result.score[j] * slope(i) + fall * bend;
      }
    }
    for (Index k = 0; k < result.score.size(); ++k) {
      result.score[k] = at_top ? -gx[k] : r * result.score[k] + fall * slope(k);
    }
    result.value = fit().value + (at_top ? -a / 2 : r * fall);
    return result;
  }

  std::shared_ptr<const state> self_;
};

/// Adjusts a composite likelihood so that intervals and posteriors from it have the right width.
/// Throws if the fit did not converge, or if the three arguments do not belong together.
template <deferred = void>
[[nodiscard]] calibrated_likelihood calibrate(
    const any_likelihood& likelihood, const fit_result& fit, const sandwich_result& info,
    calibration method = calibration::magnitude_and_shape) {
  detail::check_same_fit("calibrate", fit, info);
  check_size("calibrate", likelihood.parameters(), fit.estimate);
  detail::check_same_likelihood("calibrate", fit, likelihood.value(fit.estimate));

  calibrated_likelihood::state parts{likelihood, fit, info, method};
  if (method == calibration::none) {
    return calibrated_likelihood(std::move(parts));
  }
  if (method == calibration::magnitude || !fit.boundary.empty() ||
      (method == calibration::magnitude_and_shape && fit.estimate.size() == 1)) {
    parts.weight = 1 / info.lambda;
  } else if (method == calibration::vertical) {
    parts.vertical = true;
  } else if (method == calibration::magnitude_and_shape || method == calibration::curvature) {
    const double lambda = method == calibration::curvature ? 1.0 : info.lambda;
    parts.weight = 1 / lambda;
    parts.shape.emplace(fit.parameters, fit.estimate, detail::ratio_power(info, lambda, -0.5));
  } else {
    std::vector<parameter> scales = fit.parameters;
    for (parameter& entry : scales) {
      entry.domain = entry.domain.is_angle() ? domain::angle() : domain::real();
    }
    parts.shape_in_phi = false;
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
