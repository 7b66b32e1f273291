#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <complik/bayes/model_draws.hpp>
#include <complik/core/errors.hpp>
#include <complik/core/model.hpp>
#include <complik/core/parallel.hpp>
#include <complik/likelihood/pairs.hpp>
#include <complik/margins/gev_fit.hpp>
#include <complik/mcmc/draws.hpp>
#include <complik/mcmc/sampler.hpp>
#include <complik/models/max_stable.hpp>
#include <functional>
#include <string>
#include <utility>
#include <vector>

// Posterior draws of the quantities that an analysis of extremes reports, ready for `summarize`.

namespace complik {

/// Some pairs of a model's variables.
struct pair_selection {
  /// One for each variable; they label the result.
  variable_names names = {};
  /// Counted from 0. By default all: (0, 1), (0, 2), ..., (1, 2), ...
  std::vector<std::pair<Index, Index>> pairs = {};
};

namespace detail {

/// The draws of f(V(y1, y2)) for each chosen pair.
template <exponent_model Model>
[[nodiscard]] draws over_pairs(const char* caller, const Model& model, const draws& sample,
                               const pair_selection& chosen, double y1, double y2,
                               const std::function<double(double)>& f) {
  check_model_draws(caller, sample, parameters_of(model, chosen.names), std::ssize(chosen.names));
  const Eigen::MatrixXd& theta = sample.matrix();
  const std::vector<weighted_pair> pairs =
      checked_pairs(caller, {.pairs = chosen.pairs}, chosen.names);
  if (static_cast<double>(pairs.size()) * static_cast<double>(theta.rows()) > most_numbers) {
    refuse(caller, ": ", theta.rows(), " draws for ", pairs.size(), " pairs pass the limit of ",
           most_numbers, " numbers; choose fewer pairs");
  }
  std::vector<parameter> labels(pairs.size());
  Eigen::MatrixXd values(theta.rows(), std::ssize(pairs));
  parallel_for(values.cols(), [&](Index k) {
    const auto [i, j] = chosen.pairs.empty()
                            ? std::pair<Index, Index>(pairs[k].first, pairs[k].second)
                            : chosen.pairs[k];
    labels[k].name = chosen.names[i] + ", " + chosen.names[j];
    Eigen::VectorXd draw;
    for (Index s = 0; s < theta.rows(); ++s) {
      draw = theta.row(s);
      values(s, k) = f(model.exponent(draw, i, j, y1, y2));
    }
  });
  return {std::move(labels), std::move(values), sample.chains(), sample.acceptance_rate()};
}

}  // namespace detail

/// V(1, 1) for each pair: 1 under complete dependence and 2 under independence.
template <exponent_model Model>
[[nodiscard]] draws extremal_coefficients(const Model& model, const draws& sample,
                                          const pair_selection& chosen) {
  return detail::over_pairs("extremal_coefficients", model, sample, chosen, 1, 1,
                            [](double exponent) { return exponent; });
}

/// For each pair, the probability that in one block its first variable exceeds the return level of
/// the first period, and its second that of the second. Periods count blocks.
template <exponent_model Model>
[[nodiscard]] draws joint_exceedances(const Model& model, const draws& sample,
                                      const pair_selection& chosen, double first_period,
                                      double second_period) {
  const double either = 1 / first_period + 1 / second_period;
  return detail::over_pairs("joint_exceedances", model, sample, chosen, frechet_level(first_period),
                            frechet_level(second_period), [=](double exponent) {
                              return std::max(0.0, either + std::expm1(-exponent));
                            });
}

/// The return level of each period, at these covariates, from draws of a `gev_likelihood`'s
/// parameters.
[[nodiscard]] inline draws return_levels(const draws& sample, const std::vector<double>& periods,
                                         const Eigen::VectorXd& covariates = {}) {
  detail::check_drawn("return_levels", sample);
  const Index d = std::ssize(sample.parameters());
  if (d < 3 || sample.parameters()[d - 2].name != "scale" ||
      sample.parameters()[d - 1].name != "shape") {
    detail::refuse("return_levels: the draws are of ", list_names(sample.parameters()),
                   ", not of a gev_likelihood; use return_level in transform");
  }
  if (periods.empty()) {
    detail::refuse("return_levels: no period was given");
  }
  std::vector<parameter> labels(periods.size());
  for (std::size_t k = 0; k < periods.size(); ++k) {
    labels[k].name = detail::text("level_", periods[k]);
  }
  const auto levels = [&](const Eigen::VectorXd& theta) {
    const double location = detail::gev_location(theta, covariates);
    Eigen::VectorXd values(std::ssize(periods));
    for (Index k = 0; k < values.size(); ++k) {
      values[k] = return_level(periods[k], location, theta[d - 2], theta[d - 1]);
    }
    return values;
  };
  return transform(sample, levels, std::move(labels));
}

}  // namespace complik
