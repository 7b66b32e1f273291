#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <complik/core/any_likelihood.hpp>
#include <complik/inference/fit.hpp>
#include <complik/inference/information.hpp>
#include <complik/inference/ratio.hpp>
#include <complik/inference/reshaping.hpp>
#include <complik/inference/slice.hpp>
#include <complik/inference/surface.hpp>
#include <complik/math/linear_algebra.hpp>
#include <vector>

namespace complik::detail {

/// The default calibration around one maximum. It divides the fall of cl by a factor, and
/// stretches phi by C = (H^-1 J / factor)^(-1/2). Any factor gives the curvature H J^-1 H, but
/// a large one brings in the far reaches of cl, where H and J are no longer what they were.
template <deferred = void>
class shape_plan {
 public:
  shape_plan(const any_likelihood& likelihood, const fit_result& fit, const sandwich_result& info)
      : fit_(fit),
        info_(info),
        weight_(likelihood.weight()),
        information_(information_ratio::of(in_phi(info, info.sensitivity),
                                           in_phi(info, info.variability), fit, weight_)) {
    if (info.ratio.size() > 0) {
      information_.ratio = info.ratio;
    }
    const Eigen::VectorXd least = least_information(fit, weight_);
    const Eigen::VectorXd slope = slopes(fit.parameters, fit.estimate);
    for (Index k = 0; k < slope.size(); ++k) {
      if (info.sensitivity(k, k) * slope[k] * slope[k] > least[k]) {
        curved_.push_back(k);
      }
    }
    if (!fit.boundary.empty()) {
      surface function(likelihood);
      const Eigen::VectorXd factors = information_.own_factors();
      has_ridge_ = std::ranges::any_of(fit.boundary, [&](Index k) {
        const slice along(function, fit, k, factors[k]);
        return along.plateau(-1) > 0.5 && along.plateau(1) > 0.5;
      });
    }
  }

  /// The least eigenvalue of H^-1 J, and so lambda if there is one parameter, but not so small as
  /// to sharpen a plateau beyond the terms' own weight.
  [[nodiscard]] double factor() const {
    const Eigen::VectorXd values =
        linear_algebra::symmetric_eigen(information_.ratio, false).values;
    return has_ridge_ ? values.maxCoeff() : std::max(values[0], std::min(weight_, values.mean()));
  }

  /// A flat parameter is not stretched, since its estimate may lie anywhere on its plateau.
  [[nodiscard]] reshaping stretch(double factor) const {
    namespace la = linear_algebra;
    const Index d = fit_.estimate.size();
    reshaping map{fit_.parameters, unconstrained(fit_.parameters, fit_.estimate),
                  Eigen::MatrixXd::Identity(d, d), info_.bias, true};
    if (!has_ridge_ && !curved_.empty()) {
      const sensitivity_roots roots =
          symmetric_roots(principal_block(la::cross_product(root().transpose()), curved_));
      const Eigen::MatrixXd power =
          la::matrix_function(la::symmetric_eigen(principal_block(information_.ratio, curved_)),
                              [&](double value) { return std::sqrt(factor / value); });
      place_block(map.c, curved_,
                  la::product(la::product(roots.inverse, power), roots.root.transpose()));
    }
    return map;
  }

  /// Of H in phi, raised where it is flat.
  [[nodiscard]] const Eigen::MatrixXd& root() const { return information_.roots.root; }

 private:
  const fit_result& fit_;
  const sandwich_result& info_;
  double weight_;
  information_ratio information_;
  std::vector<Index> curved_;
  // A parameter has run off together with others, so that alone it can move neither way. Such a
  // ridge may bend anywhere, and no stretch fits it.
  bool has_ridge_ = false;
};

}  // namespace complik::detail
