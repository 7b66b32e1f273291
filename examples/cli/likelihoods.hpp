#pragma once

#include <complik/likelihood/full_conditional.hpp>
#include <complik/likelihood/full_likelihood.hpp>
#include <complik/likelihood/pairwise.hpp>

#include "models.hpp"

namespace cli {

/// The likelihood that was asked for or else the first, in this order, that the model has.
template <complik::model_type Model>
[[nodiscard]] complik::any_likelihood likelihood_of(const Model& model, model_input& in) {
  namespace cl = complik;
  using shared = cl::model_likelihood<Model>;
  if constexpr (requires { model.sites(); }) {
    in.coefficient = [model](const Eigen::VectorXd& theta, cl::Index i, cl::Index j) {
      return model.exponent(theta, i, j, 1, 1);
    };
  }
  in.simulate = [model](const Eigen::VectorXd& theta, const cl::simulation_options& options) {
    return cl::simulate(model, theta, options);
  };
  std::string offered;
  const auto chosen = [&](const std::string& name) {
    offered += (offered.empty() ? "" : ", ") + name;
    in.likelihood = name;
    return in.asked.likelihood.empty() || in.asked.likelihood == name;
  };
  if constexpr (cl::pair_model<Model> || cl::subset_model<Model>) {
    const cl::pairwise_options options{.pairs = in.pairs, .names = in.names};
    if (chosen("pairwise")) {
      return shared(cl::pairwise_marginal{model, in.y, options});
    }
    if constexpr (cl::margin_model<Model> || cl::subset_model<Model>) {
      if (chosen("pairwise-conditional")) {
        return shared(cl::pairwise_conditional{model, in.y, options});
      }
    }
  }
  if constexpr (cl::conditional_model<Model> || cl::field_model<Model> || cl::subset_model<Model>) {
    if (chosen("full-conditional")) {
      return shared(cl::full_conditional{model, in.y, {.names = in.names}});
    }
  }
  if constexpr (cl::joint_model<Model>) {
    if (chosen("full")) {
      return shared(cl::full_likelihood{model, in.y, {.names = in.names}});
    }
  }
  cl::detail::refuse("--likelihood: ", in.asked.model, " on ", in.y.cols(), " variables has no ",
                     in.asked.likelihood, " likelihood; it has ", offered);
}

}  // namespace cli
