#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <complik/core/any_likelihood.hpp>
#include <complik/core/errors.hpp>
#include <complik/core/model.hpp>
#include <complik/core/parallel.hpp>
#include <complik/core/random.hpp>
#include <complik/mcmc/draws.hpp>
#include <complik/mcmc/sampler.hpp>
#include <cstdint>
#include <span>
#include <vector>

namespace complik {

struct predictive_options {
  Index replicates = 200;
  std::uint64_t seed = 1;
};

namespace detail {

/// Draw b of `count` that are evenly spaced through the sample.
[[nodiscard]] inline Eigen::VectorXd spaced_draw(const draws& sample, Index b, Index count) {
  return sample.matrix().row((2 * b + 1) * sample.matrix().rows() / (2 * count));
}

inline void check_predictive(const draws& sample, Index count, Index size) {
  check_drawn("posterior_predictive", sample);
  if (count < 1 || size < 1 ||
      static_cast<double>(count) * static_cast<double>(size) > most_numbers) {
    refuse("posterior_predictive: ", count, " draws of ", size,
           " numbers each were asked for; both must be at least 1, and their product at most ",
           most_numbers);
  }
}

/// The model of these rows. Only one with covariates in time tells its rows apart.
template <simulable_model Model>
[[nodiscard]] decltype(auto) model_of_rows(const Model& model, std::span<const Index> rows) {
  if constexpr (requires { model.at_rows(rows); }) {
    return model.at_rows(rows);
  } else {
    return model;
  }
}

}  // namespace detail

/// Replicates of the likelihood's data, with its shape and missing cells, each simulated at
/// another draw of theta. They serve to check the model against the data.
template <deferred = void>
[[nodiscard]] std::vector<Eigen::MatrixXd> posterior_predictive(
    const any_likelihood& likelihood, const draws& sample, const predictive_options& options = {}) {
  detail::check_predictive(sample, options.replicates, likelihood.data().size());
  std::vector<Eigen::MatrixXd> replicates(options.replicates);
  parallel_for(options.replicates, [&](Index b) {
    generator random = make_generator(options.seed, b);
    replicates[b] = likelihood.simulate(detail::spaced_draw(sample, b, options.replicates), random);
  });
  return replicates;
}

/// Rows from the posterior predictive distribution of one new observation: each is simulated at
/// another draw of theta. The draws must hold all of the model's parameters. If it has time
/// covariates for n rows, row i has those of row i mod n.
template <simulable_model Model>
[[nodiscard]] Eigen::MatrixXd predict(const Model& model, const draws& sample,
                                      const simulation_options& options) {
  detail::check_predictive(sample, options.rows, options.variables);
  Eigen::MatrixXd y(options.rows, options.variables);
  generator random = make_generator(options.seed);
  // Rows that share a draw are simulated together.
  const Index count = std::min(options.rows, sample.matrix().rows());
  for (Index b = 0; b < count; ++b) {
    std::vector<Index> rows;
    for (Index i = b; i < options.rows; i += count) {
      rows.push_back(i);
    }
    const Eigen::MatrixXd drawn =
        detail::simulate(detail::model_of_rows(model, rows), detail::spaced_draw(sample, b, count),
                         std::ssize(rows), options.variables, random);
    for (Index k = 0; k < drawn.rows(); ++k) {
      y.row(rows[k]) = drawn.row(k);
    }
  }
  return y;
}

}  // namespace complik
