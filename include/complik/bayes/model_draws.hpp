#pragma once

#include <Eigen/Core>
#include <complik/core/errors.hpp>
#include <complik/core/model.hpp>
#include <complik/core/parameter.hpp>
#include <complik/mcmc/draws.hpp>
#include <vector>

// What the summaries and the plot of extremal dependence ask of a model and of its draws.

namespace complik {

/// A model that gives the exponent measure of a pair on the unit Frechet scale: a max-stable model,
/// or the `model()` of a `joint_margins` likelihood.
template <class M>
concept exponent_model = model_type<M> && requires(const M& model, const Eigen::VectorXd& theta) {
  model.exponent(theta, 0, 1, 1.0, 1.0);
};

namespace detail {

/// Throws unless every draw is a whole theta of these parameters, which a model has for that many
/// variables. A model's members index theta unchecked.
inline void check_model_draws(const char* caller, const draws& sample,
                              const std::vector<parameter>& parameters, Index variables) {
  check_drawn(caller, sample);
  const Eigen::MatrixXd& theta = sample.matrix();
  if (std::ssize(parameters) != theta.cols()) {
    refuse(caller, ": the draws have ", theta.cols(), " parameters but the model has ",
           parameters.size(), " for ", variables, " variables; name every variable, put fixed ",
           "parameters back into the draws with transform, and for draws of joint_margins give ",
           "that likelihood's model()");
  }
  for (Index s = 0; s < theta.rows(); ++s) {
    check_domain(caller, parameters, theta.row(s));
  }
}

}  // namespace detail

}  // namespace complik
