#pragma once

// The numbers behind the papers' figures.

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <boost/math/quadrature/gauss.hpp>
#include <cmath>
#include <complik/inference/efficiency.hpp>
#include <complik/inference/maximize.hpp>
#include <complik/inference/restrict.hpp>
#include <complik/likelihood/composite.hpp>
#include <complik/likelihood/full_conditional.hpp>
#include <complik/models/bivariate_von_mises.hpp>
#include <complik/models/equicorrelated_information.hpp>
#include <complik/models/equicorrelated_normal.hpp>
#include <numbers>

namespace reproduce {

namespace cl = complik;
using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

using normal_likelihood = cl::model_likelihood<cl::equicorrelated_normal>;
using sine_likelihood = cl::model_likelihood<cl::bivariate_von_mises>;

/// For rho of q equicorrelated standard normals: the efficiencies of the pairwise and the full
/// conditional estimator, then their lambdas.
inline Eigen::RowVector4d equicorrelated_efficiency(Index q, double rho) {
  const cl::equicorrelated_normal model;
  const MatrixXd row = MatrixXd::Zero(1, q);
  MatrixXd covariance = MatrixXd::Constant(q, q, rho);
  covariance.diagonal().setOnes();
  const cl::weighted_rows rule = cl::normal_quadrature(VectorXd::Zero(q), covariance);
  const auto expected = [&](const normal_likelihood& likelihood) {
    return cl::expected_information(likelihood, VectorXd{{rho}}, rule);
  };
  const auto full = expected(cl::full_likelihood(model, row));
  const auto pairs = expected(cl::pairwise_marginal(model, row));
  const auto conditionals = expected(cl::full_conditional(model, row));
  return {cl::relative_efficiency(pairs, full), cl::relative_efficiency(conditionals, full),
          pairs.lambda, conditionals.lambda};
}

struct sine_information {
  cl::sandwich_result full;
  cl::sandwich_result conditionals;

  [[nodiscard]] double efficiency() const { return cl::relative_efficiency(conditionals, full); }
};

/// What one pair of angles says of (kappa, lambda), with equal kappas and the means known to be 0.
inline sine_information sine_efficiency(double kappa, double lambda) {
  const auto symmetric = [](const sine_likelihood& likelihood) {
    return cl::restrict(likelihood,
                        {.fixed = {{"mu1", 0.0}, {"mu2", 0.0}}, .tied = {{"kappa1", "kappa2"}}});
  };
  const cl::bivariate_von_mises model;
  const MatrixXd row = MatrixXd::Zero(1, 2);
  const cl::any_likelihood full = symmetric(cl::full_likelihood(model, row));
  const VectorXd theta{{kappa, lambda}};
  const cl::weighted_rows rule = cl::torus_quadrature(full, theta);
  return {cl::expected_information(full, theta, rule),
          cl::expected_information(symmetric(cl::full_conditional(model, row)), theta, rule)};
}

/// The marginal density of the first angle, and the von Mises one with its first cosine moment.
struct sine_marginal {
  VectorXd exact;
  VectorXd matched;
  double mean_cosine = 0;
  double matched_kappa = 0;

  sine_marginal(double kappa, double lambda, const VectorXd& x) {
    const cl::bivariate_von_mises model;
    const VectorXd theta{{kappa, kappa, lambda, 0, 0}};
    const MatrixXd y = x.replicate(1, 2);
    const cl::weighted_rows rule =
        cl::torus_quadrature(sine_likelihood(cl::full_likelihood(model, y)), theta);
    mean_cosine = rule.weights.dot(rule.y.col(0).array().cos().matrix());
    for (double step = 512; step > 1e-15; step /= 2) {  // bisection, since I1/I0 increases
      matched_kappa += cl::bessel_ratio(matched_kappa + step) < mean_cosine ? step : 0;
    }
    const cl::composite_likelihood first(model, y, {{.variables = {0}}});
    const auto density = [&](const VectorXd& at) -> VectorXd {
      return first.evaluate(at, {.by_row = true}).row_values.array().exp();
    };
    exact = density(theta);
    matched = density(VectorXd{{matched_kappa, 0, 0, 0, 0}});
  }
};

/// The variance of a parameter that is uniform on (0, 1) a priori, under the likelihood to the
/// power 1/lambda. The paper samples this posterior; with one parameter Gauss's rule is closer and
/// faster.
inline double posterior_variance(const cl::any_likelihood& likelihood, double lambda) {
  constexpr int count = 160;  // enough for a standard deviation of 0.005 at rho = 0.9
  using rule = boost::math::quadrature::gauss<double, count>;
  std::array<double, count> nodes{};
  std::array<double, count> logs{};
  VectorXd theta(1);
  for (int k = 0; k < count; ++k) {
    theta[0] = nodes[k] = 0.5 + (k % 2 == 0 ? 0.5 : -0.5) * rule::abscissa()[k / 2];
    logs[k] = likelihood.value(theta) / lambda;
  }
  const double highest = *std::max_element(logs.begin(), logs.end());
  Eigen::Array3d sums = Eigen::Array3d::Zero();
  for (int k = 0; k < count; ++k) {
    sums += rule::weights()[k / 2] * std::exp(logs[k] - highest) *
            Eigen::Array3d(1, nodes[k], nodes[k] * nodes[k]);
  }
  return sums[2] / sums[0] - cl::square(sums[1] / sums[0]);
}

/// For each of some simulated samples of 30 rows, the variance of rho's posterior under the full
/// likelihood over that under the pairwise one, calibrated by J/H at its estimate.
inline VectorXd variance_ratios(Index q, double rho, Index samples, std::uint64_t seed) {
  const cl::equicorrelated_normal model;
  const normal_likelihood full = cl::full_likelihood(model, MatrixXd::Zero(30, q));
  const normal_likelihood pairs = cl::pairwise_marginal(model, full.data());
  VectorXd ratios(samples);
  cl::parallel_for(samples, [&](Index k) {
    cl::generator random = cl::make_generator(seed, k);
    const MatrixXd y = full.simulate(VectorXd{{rho}}, random);
    const cl::any_likelihood pairwise = pairs.with_data(y);
    const double estimate = cl::maximize(pairwise, {.check_scale = false}).estimate[0];
    const double lambda = cl::equicorrelated_information(q, estimate).pairwise.lambda();
    ratios[k] = posterior_variance(full.with_data(y), 1) / posterior_variance(pairwise, lambda);
  });
  return ratios;
}

}  // namespace reproduce
