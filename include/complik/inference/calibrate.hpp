#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <complik/core/any_likelihood.hpp>
#include <complik/core/errors.hpp>
#include <complik/inference/fit.hpp>
#include <complik/inference/information.hpp>
#include <complik/inference/reshaping.hpp>
#include <complik/inference/sandwich.hpp>
#include <complik/inference/shape.hpp>
#include <complik/inference/stretch.hpp>
#include <complik/inference/vertical.hpp>
#include <complik/math/linear_algebra.hpp>
#include <memory>
#include <optional>
#include <ostream>
#include <ranges>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

//   auto calibrated = complik::calibrate(likelihood, fit, info);
//   double log_likelihood = calibrated.value(theta);

namespace complik {

/// The default, `magnitude_and_shape`, also removes the bias that a rehearsal showed. With an
/// estimate on the boundary the last four act as `magnitude`.
enum class calibration {
  none,                 ///< cl
  magnitude,            ///< cl / lambda (Pauli, Racugno and Ventura)
  magnitude_and_shape,  ///< cl / lambda, reshaped to the curvature H J^-1 H (see shape.hpp)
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
  /// The stretch around one maximum, which serves the points that are nearest to it under `metric`.
  struct mode {
    detail::reshaping shape;
    Eigen::MatrixXd metric = {};  ///< a root of H in phi
  };

  struct state {
    any_likelihood likelihood;
    fit_result fit;
    sandwich_result info;
    calibration method;
    Eigen::MatrixXd curvature;  ///< at the estimate
    double lambda = 1;          ///< divides cl at the estimate
    double factor = 1;          ///< divides its fall from there
    std::vector<mode> modes = {};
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
  [[nodiscard]] double weight() const { return likelihood().weight() / self_->factor; }
  [[nodiscard]] Eigen::MatrixXd cell_weights() const {
    return detail::scaled(likelihood().cell_weights(), 1 / self_->factor);
  }

  /// Where this likelihood is highest: by default at the fit's estimate, less its bias.
  [[nodiscard]] Eigen::VectorXd estimate() const { return starts().front(); }

  /// Its maxima, highest first. From a boundary the way back may be long, so there the model's own
  /// start follows.
  [[nodiscard]] std::vector<Eigen::VectorXd> starts() const {
    std::vector<Eigen::VectorXd> tops;
    for (const mode& each : self_->modes) {
      tops.push_back(natural(each.shape.scales, each.shape.center - each.shape.bias));
    }
    if (tops.empty()) {
      tops.push_back(fit().estimate);
    }
    if (!fit().boundary.empty()) {
      tops.append_range(likelihood().starts() | std::views::take(1));
    }
    return tops;
  }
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
        self_->modes.empty() ? evaluate_scaled(theta, wanted) : evaluate_reshaped(theta, wanted);
    const double top = fit().value;
    result.value = top / self_->lambda + (result.value - top) / self_->factor;
    if (result.score.size() + result.row_values.size() > 0) {
      result.score /= self_->factor;
      result.hessian /= self_->factor;
      result.row_values /= self_->factor;
    }
    if (wanted.by_row && std::isfinite(result.value)) {  // the rows share what is no row's own
      result.row_values.array() +=
          (result.value - result.row_values.sum()) / static_cast<double>(rows());
    }
    return result;
  }

  /// Minus the Hessian in phi at the estimate, with zeros for a parameter on the boundary.
  [[nodiscard]] Eigen::MatrixXd precision() const {
    return detail::in_phi(information(), self_->curvature);
  }

 private:
  [[nodiscard]] evaluation evaluate_scaled(const Eigen::VectorXd& theta,
                                           const request& wanted) const {
    if (!self_->vertical) {
      return likelihood().evaluate(theta, wanted);
    }
    evaluation result = self_->vertical->evaluate(likelihood(), theta, wanted.order);
    if (wanted.by_row) {
      result.row_values = likelihood().evaluate(theta, wanted).row_values;
    }
    return result;
  }

  [[nodiscard]] const detail::reshaping& nearest(const Eigen::VectorXd& x) const {
    const auto distance = [&](const mode& each) {
      return detail::squared_norm(
          linear_algebra::transposed_times(each.metric, each.shape.offset(x)));
    };
    const std::vector<mode>& modes = self_->modes;
    return (modes.size() == 1 ? modes.begin() : std::ranges::min_element(modes, {}, distance))
        ->shape;
  }

  [[nodiscard]] evaluation evaluate_reshaped(const Eigen::VectorXd& theta,
                                             const request& wanted) const {
    check_size("evaluate", parameters(), theta);
    const Eigen::VectorXd x = unconstrained(self_->modes.front().shape.scales, theta);
    const detail::reshaping& shape = nearest(x);
    Eigen::VectorXd image;
    if (!in_domain(parameters(), theta) || !likelihood().admits(theta) || !shape.apply(x, image)) {
      return evaluation::outside(wanted, rows(), theta.size());
    }
    evaluation result = evaluate_scaled(image, wanted);
    if (!(result.value < infinity) && shape.is_remote(image)) {
      return evaluation::outside(wanted, rows(), theta.size());
    }
    if (wanted.order > 0 && std::isfinite(result.value)) {
      shape.pull_back(x, result);
    }
    return result;
  }

  std::shared_ptr<const state> self_;
};

namespace detail {

/// Each maximum that can hold a share of the posterior gets a stretch of its own. The others take
/// their shape from the jackknife there, and their lambda from the highest.
template <deferred = void>
void shape_by_default(calibrated_likelihood::state& parts) {
  const shape_plan<> plan(parts.likelihood, parts.fit, parts.info);
  parts.factor = plan.factor();
  parts.modes.push_back({plan.stretch(parts.factor), plan.root()});
  for (const fit_result& other : parts.fit.other_maxima) {
    if (parts.fit.value - other.value < 10 * parts.factor) {
      sandwich_result info;
      try {
        info = sandwich(parts.likelihood, other, {.variability = variability::jackknife});
      } catch (const std::invalid_argument&) {  // too few rows, or no curvature
        continue;
      }
      info.ratio *= parts.info.lambda / info.lambda;
      const shape_plan<> its(parts.likelihood, other, info);
      parts.modes.push_back({its.stretch(parts.factor), its.root()});
    }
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
  parts.curvature = info.godambe;
  if (method == calibration::magnitude_and_shape) {
    parts.lambda = info.lambda;
    detail::shape_by_default(parts);
  } else if (method == calibration::magnitude || !fit.boundary.empty()) {
    parts.lambda = parts.factor = info.lambda;
    parts.curvature = detail::scaled(info.sensitivity, 1 / info.lambda);
  } else if (method == calibration::vertical) {
    parts.vertical = {fit.estimate, fit.value, info.sensitivity, info.godambe};
  } else if (method == calibration::curvature) {
    parts.modes.push_back({{fit.parameters, unconstrained(fit.parameters, fit.estimate),
                            detail::ratio_power(info, 1, -0.5)}});
  } else {
    std::vector<parameter> scales = fit.parameters;
    for (parameter& entry : scales) {
      entry.domain = entry.domain.is_angle() ? domain::angle() : domain::real();
    }
    parts.modes.push_back(
        {{std::move(scales), fit.estimate,
          method == calibration::curvature_cholesky ? detail::cholesky_stretch(info)
                                                    : detail::spectral_stretch(info)}});
  }
  return calibrated_likelihood(std::move(parts));
}

inline std::ostream& operator<<(std::ostream& out, const calibrated_likelihood& calibrated) {
  out << "calibration " << to_string(calibrated.method()) << ", " << calibrated.information();
  detail::print_warnings(out, calibrated.fit().warnings);
  return out;
}

}  // namespace complik
