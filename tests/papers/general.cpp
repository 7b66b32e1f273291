#include <complik/inference/efficiency.hpp>
#include <complik/inference/maximize.hpp>
#include <complik/likelihood/composite.hpp>
#include <complik/likelihood/full_conditional.hpp>
#include <complik/likelihood/weighted_sum.hpp>
#include <complik/models/bivariate_von_mises.hpp>
#include <complik/models/coles_tawn_spectral.hpp>
#include <complik/models/equicorrelated_information.hpp>
#include <complik/models/equicorrelated_normal.hpp>
#include <complik/models/multivariate_normal.hpp>

#include "support/derivatives.hpp"

namespace cl = complik;
using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

namespace {

using equicorrelated = cl::model_likelihood<cl::equicorrelated_normal>;
using sine = cl::model_likelihood<cl::bivariate_von_mises>;

const cl::equicorrelated_normal scaled_normal{.free_variance = true};

equicorrelated general(const MatrixXd& y, const std::vector<cl::component>& list) {
  return cl::composite_likelihood(scaled_normal, y, list);
}

MatrixXd equicorrelated_rows(Index rows, Index variables) {
  return cl::simulate(scaled_normal, VectorXd{{0.4, 2}}, {.rows = rows, .variables = variables});
}

}  // namespace

TEST_CASE("lists of components give the named likelihoods, missing cells included") {
  const MatrixXd y = support::with_gaps(equicorrelated_rows(40, 3), GENERATE(0.0, 0.15));
  const VectorXd theta{{0.3, 1.5}};
  support::check_same(general(y, cl::components::subsets(3, 2)),
                      equicorrelated(cl::pairwise_marginal(scaled_normal, y)), theta);
  support::check_same(
      general(y, {{{0}, {2, 1}, 2}, {{1}, {0, 2}, 0}, {{2}, {0, 1}}}),
      equicorrelated(cl::full_conditional(scaled_normal, y, {.weights = {2, 0, 1}})), theta);
  support::check_same(general(y, cl::components::markov(3, 2)),
                      equicorrelated(cl::full_likelihood(scaled_normal, y)), theta);
  support::check_derivatives(general(y, {{{2, 0}, {1}, 0.5}, {{1}}}), theta);
}

TEST_CASE("triples and blocks are sums of full likelihoods of their columns") {
  const MatrixXd y = equicorrelated_rows(20, 5);
  const VectorXd theta{{0.3, 1.5}};
  const auto triples = cl::components::triples(5);
  REQUIRE(triples.size() == 10);
  for (const auto& list : {triples, cl::components::blocks({{0, 1}, {4, 1, 2, 3}})}) {
    double expected = 0;
    for (const cl::component& term : list) {
      MatrixXd columns(y.rows(), term.variables.size());
      for (Index k = 0; k < columns.cols(); ++k) {
        columns.col(k) = y.col(term.variables[k]);
      }
      expected += cl::full_likelihood(scaled_normal, columns).value(theta);
    }
    CHECK_THAT(general(y, list).value(theta), WithinRel(expected, 1e-12));
  }
}

TEST_CASE("the likelihood of order 1 is the full likelihood of an autoregression") {
  const auto model = cl::multivariate_normal::zero_mean();
  const VectorXd theta{{1, 1, 0.5, 1, 0.25, 0.5, 1, 0.125, 0.25, 0.5}};
  const MatrixXd y = cl::simulate(model, theta, {.rows = 20, .variables = 4});
  CHECK_THAT(cl::composite_likelihood(model, y, cl::components::markov(4, 1)).value(theta),
             WithinRel(cl::full_likelihood(model, y).value(theta), 1e-12));
  const MatrixXd longer =
      support::with_gaps(cl::simulate(model, theta, {.rows = 400, .variables = 4}), 0.02);
  using likelihood = cl::model_likelihood<cl::multivariate_normal>;
  support::check_derivatives(
      likelihood(cl::composite_likelihood(model, longer, {{{3}, {0}, 2}, {{1, 2}, {3}}})), theta);
}

TEST_CASE("a model that is not closed takes the components that it has densities for") {
  const cl::bivariate_von_mises model;
  const VectorXd theta{{2, 3, 1, 0.5, -1}};
  MatrixXd y = cl::simulate(model, theta, {.rows = 30});
  const std::vector<cl::component> chain{{{0}}, {{1}, {0}}};
  support::check_same(sine(cl::composite_likelihood(model, y, chain)),
                      sine(cl::composite_likelihood(model, y, {{{0, 1}}})), theta);
  y.col(0).setConstant(std::nan(""));
  support::check_same(sine(cl::composite_likelihood(model, y, chain)),
                      sine(cl::composite_likelihood(model, y, {{{1}}})), theta);
  CHECK_THROWS_WITH(
      cl::composite_likelihood(cl::coles_tawn_spectral{}, MatrixXd{{0.2, 0.3, 0.5}}, chain),
      Says("no density for the component (1)"));
}

TEST_CASE("bad components are refused") {
  const MatrixXd y = equicorrelated_rows(5, 3);
  CHECK_THROWS_WITH(general(y, {}), Says("empty"));
  CHECK_THROWS_WITH(general(y, {{{0}, {3}}}), Says("no variable 3"));
  CHECK_THROWS_WITH(general(y, {{{0}}, {{1}, {1}}}), Says("component 1 lists column 2 twice"));
  CHECK_THROWS_WITH(general(y, {{{0}, {1, 2}, -1}}), Says("(1 | 2, 3), is -1"));
  CHECK_THROWS_WITH(cl::components::triples(1000), Says("limit"));
}

TEST_CASE("twice the pairs less q - 1 times the margins is the pairwise conditional likelihood") {
  const MatrixXd y = equicorrelated_rows(30, 4);
  const equicorrelated pairs = cl::pairwise_marginal(scaled_normal, y);
  const cl::any_likelihood sum =
      cl::weighted_sum({{pairs, 2}, {general(y, cl::components::independence(4)), -3}});
  const equicorrelated expected = cl::pairwise_conditional(scaled_normal, y);
  const VectorXd theta{{0.3, 1.5}};
  support::check_same(sum, expected, theta);
  support::check_same(sum.with_data(y.topRows(7)), expected.with_data(y.topRows(7)), theta);
  support::check_derivatives(sum, theta);
  CHECK(cl::weighted_sum({{pairs, 2}}).row_scores(theta) == 2 * pairs.row_scores(theta));
  CHECK(sum.value(VectorXd{{2, 1}}) == -cl::infinity);
  CHECK(support::distance(cl::maximize(sum).estimate, cl::maximize(expected).estimate) < 1e-9);

  const equicorrelated other = cl::pairwise_marginal(cl::equicorrelated_normal{}, y);
  CHECK_THROWS_WITH(cl::weighted_sum({{pairs, 1}, {other, 1}}), Says("(rho) differ"));
  CHECK_THROWS_WITH(cl::weighted_sum({{pairs, 1}, {pairs.with_data(y.topRows(7)), 1}}),
                    Says("7 rows"));
  CHECK_THROWS_WITH(cl::weighted_sum({{pairs, 1}, {pairs.with_data(2 * y), 1}}).with_data(y),
                    Says("different data"));
}

TEST_CASE("quadrature and simulation give the closed-form H and J") {
  const Index q = GENERATE(3, 10);
  const double rho = GENERATE(-0.1, 0.5);
  const VectorXd theta{{rho}};
  const cl::equicorrelated_information exact(q, rho);
  const equicorrelated pairs =
      cl::pairwise_marginal(cl::equicorrelated_normal{}, MatrixXd::Zero(3, q));
  const cl::weighted_rows rule = cl::normal_quadrature(
      VectorXd::Zero(q), MatrixXd::Constant(q, q, rho) + (1 - rho) * MatrixXd::Identity(q, q));
  const auto found = cl::expected_information(pairs, theta, rule);
  CHECK_THAT(found.sensitivity(0, 0), WithinRel(3 * exact.pairwise.sensitivity, 1e-11));
  CHECK_THAT(found.variability(0, 0), WithinRel(3 * exact.pairwise.variability, 1e-11));
  // A squared score has a relative standard deviation below 4, so these are four standard errors.
  const auto drawn = cl::expected_information(pairs, theta);
  CHECK_THAT(drawn.sensitivity(0, 0), WithinRel(found.sensitivity(0, 0), 0.05));
  CHECK_THAT(drawn.variability(0, 0), WithinRel(found.variability(0, 0), 0.05));
}

TEST_CASE("closed families are fully efficient though H is not J, and missing cells count") {
  const VectorXd theta{{0.5, 1}};
  MatrixXd y = equicorrelated_rows(2, 5);
  const cl::weighted_rows rule = cl::normal_quadrature(
      VectorXd::Zero(5), MatrixXd::Constant(5, 5, 0.5) + 0.5 * MatrixXd::Identity(5, 5));
  const auto information = [&](const equicorrelated& of) {
    return cl::expected_information(of, theta, rule);
  };
  const auto full = information(cl::full_likelihood(scaled_normal, y));
  const auto pairs = information(cl::pairwise_marginal(scaled_normal, y));
  CHECK_THAT(cl::relative_efficiency(pairs, full), WithinRel(1.0, 1e-11));
  CHECK_THAT(pairs.lambda, WithinRel(4.5, 1e-11));
  CHECK_THROWS_AS(information(general(y, cl::components::independence(5))), cl::singular_error);

  y.row(0).tail(4).setConstant(std::nan(""));  // this row keeps no pair
  CHECK_THAT(cl::relative_efficiency(information(cl::pairwise_marginal(scaled_normal, y)), full),
             WithinRel(0.5, 1e-11));
}

TEST_CASE("the spectral density has the Coles-Tawn exponent, and its simulator the density") {
  using model = cl::coles_tawn_spectral;
  const VectorXd alpha{{2, 5, 3}};
  const int steps = 300;
  Eigen::Array3d moments = Eigen::Array3d::Zero();
  double exponent = 0;
  for (int a = 0; a < steps; ++a) {  // the midpoint rule, on the square that the simplex is
    for (int b = 0; b < steps; ++b) {
      const double u = (a + 0.5) / steps;
      const double v = (b + 0.5) / steps;
      const Eigen::Array3d w(u * v, u * (1 - v), 1 - u);
      const double mass = std::exp(model::log_spectral_density(w, alpha)) * u / (steps * steps);
      moments += mass * w;
      exponent += mass * std::max(w[0] / 1.5, w[1] / 0.7);
    }
  }
  CHECK((moments - 1).abs().maxCoeff() < 1e-4);
  CHECK_THAT(exponent, WithinAbs(1.493568959376287, 1e-4));  // V(1.5, 0.7), from evd's pbvevd

  const MatrixXd w = cl::simulate(model{}, alpha, {.rows = 20000, .variables = 3});
  const cl::model_likelihood<model> likelihood = cl::full_likelihood(model{}, w);
  CHECK((cl::maximize(likelihood).estimate.array() / alpha.array() - 1).abs().maxCoeff() < 0.08);
  support::check_derivatives(likelihood.with_data(w.topRows(20)), alpha);
  CHECK_THROWS_WITH(cl::maximize(likelihood.with_data(2 * w)), Says("row 1 adds up to 2"));
}
