// Mardia, Kent, Hughes and Taylor (2009), Theorems 1 and 2 and Sections 3 to 5. Every fit starts
// away from the answer, since the models' own starts are the sample moments.

#include <complik/inference/maximize.hpp>
#include <complik/inference/sandwich.hpp>
#include <complik/likelihood/composite.hpp>
#include <complik/likelihood/full_conditional.hpp>
#include <complik/models/contingency_table.hpp>
#include <complik/models/equicorrelated_normal.hpp>
#include <complik/models/multivariate_normal.hpp>
#include <complik/models/normal_mean.hpp>

#include "support/derivatives.hpp"
#include "support/random_input.hpp"

namespace cl = complik;
using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

namespace {

/// The full, full conditional, pairwise marginal and pairwise conditional likelihoods.
template <class Model>
std::vector<cl::any_likelihood> four_likelihoods(const Model& model, const MatrixXd& y) {
  using base = cl::model_likelihood<Model>;
  return {base(cl::full_likelihood(model, y)), base(cl::full_conditional(model, y)),
          base(cl::pairwise_marginal(model, y)), base(cl::pairwise_conditional(model, y))};
}

VectorXd estimate_from(const cl::any_likelihood& likelihood, const VectorXd& start) {
  const cl::fit_result fit = cl::maximize(likelihood, {.start = start});
  REQUIRE(fit.converged());
  return fit.estimate;
}

MatrixXd random_table_rows(const cl::contingency_table& table, Index ways, std::uint64_t seed) {
  const VectorXd odds = support::normal_vector(table.cells() - 1, 0.5, seed).array().exp();
  MatrixXd y = cl::simulate(table, odds, {.rows = 1500, .variables = ways, .seed = seed});
  REQUIRE(table.counts(y).minCoeff() > 0);
  return y;
}

MatrixXd random_normal_rows(Index rows, Index p, std::uint64_t seed) {
  const MatrixXd mixing =
      support::normal_vector(p * p, 0.4, seed).reshaped(p, p) + MatrixXd::Identity(p, p);
  const MatrixXd noise = support::normal_vector(rows * p, 1, seed + 100).reshaped(rows, p);
  return cl::linear_algebra::product(noise, mixing).array() + 0.5;
}

}  // namespace

TEST_CASE("all four estimators of a two-way table are the sample proportions") {
  const cl::contingency_table table({3, 4});
  const MatrixXd y = random_table_rows(table, 2, GENERATE(1, 2, 3));
  for (const cl::any_likelihood& likelihood : four_likelihoods(table, y)) {
    const VectorXd found = table.probabilities(estimate_from(likelihood, VectorXd::Ones(11)));
    CHECK(support::distance(found, table.counts(y) / 1500) < 1e-8);
  }
}

TEST_CASE("full conditionals give the sample proportions in any number of ways") {
  const std::vector<Index> levels =
      GENERATE(std::vector<Index>{2, 3, 2}, std::vector<Index>{2, 2, 3, 2});
  const cl::contingency_table table(levels, {}, 5);
  const MatrixXd y = random_table_rows(table, std::ssize(levels), 4);
  const auto likelihoods = four_likelihoods(table, y);
  for (const int k : {0, 1}) {
    const VectorXd odds = estimate_from(likelihoods[k], VectorXd::Ones(table.cells() - 1));
    CHECK(support::distance(table.probabilities(odds), table.counts(y) / 1500) < 1e-8);
  }
}

TEST_CASE("pairs cannot identify a three-way interaction") {
  const cl::contingency_table table({2, 2, 2});
  const auto likelihoods = four_likelihoods(table, random_table_rows(table, 3, GENERATE(5, 6)));
  const cl::fit_result fit = GENERATE(true, false)
                                 ? cl::maximize(likelihoods[GENERATE(2, 3)])
                                 : cl::maximize(likelihoods[2], {.start = VectorXd::Ones(7)});
  REQUIRE(fit.status == cl::fit_status::not_identified);
  REQUIRE(fit.flat_directions.cols() == 1);
  CHECK_THAT(fit.warnings.back(), Says("odds_1_1_1"));
  // Along it the probabilities move by the checkerboard that leaves every two-way margin alone.
  const VectorXd move = table.probabilities(fit.estimate + 1e-6 * fit.flat_directions.col(0)) -
                        table.probabilities(fit.estimate);
  CHECK(support::distance(move / move[0], VectorXd{{1, -1, -1, 1, -1, 1, 1, -1}}) < 1e-3);
}

TEST_CASE("all four estimators of the unrestricted normal are the sample moments") {
  const bool centered = GENERATE(true, false);
  const auto model = centered ? cl::multivariate_normal::zero_mean() : cl::multivariate_normal();
  const MatrixXd y = random_normal_rows(GENERATE(12, 60), 4, GENERATE(1, 2));
  const VectorXd mean = (centered ? 0.0 : 1.0) * y.colwise().mean();
  const MatrixXd covariance =
      cl::linear_algebra::cross_product(y.rowwise() - mean.transpose()) / y.rows();
  for (const cl::any_likelihood& likelihood : four_likelihoods(model, y)) {
    const VectorXd start = cl::natural(likelihood.parameters(), VectorXd::Zero(centered ? 10 : 14));
    const VectorXd theta = estimate_from(likelihood, start);
    CHECK(support::distance(model.mean(theta), mean) < 1e-7);
    CHECK(support::distance(model.covariance(theta), covariance) < 1e-7);
  }
}

TEST_CASE("with its variance free, all four estimators of the equicovariance normal agree") {
  const Index p = GENERATE(3, 6);
  const MatrixXd y = random_normal_rows(GENERATE(12, 40), p, 3);
  const MatrixXd s = cl::linear_algebra::cross_product(y) / y.rows();
  const double variance = s.trace() / p;
  const VectorXd equi{{(s.sum() - s.trace()) / (p * (p - 1)) / variance, variance}};
  for (const auto& likelihood :
       four_likelihoods(cl::equicorrelated_normal{.free_variance = true}, y)) {
    CHECK(support::distance(estimate_from(likelihood, VectorXd{{0.6, 1}}), equi) < 1e-8);
  }
}

TEST_CASE("with its variance known there are three distinct estimators, from three variables on") {
  const Index p = GENERATE(2, 3, 6);
  const cl::equicorrelated_normal model;
  const MatrixXd y = cl::simulate(model, VectorXd{{0.5}},
                                  {.rows = 30, .variables = p, .seed = GENERATE(1U, 2U, 3U)});
  std::vector<double> rho;
  for (const auto& likelihood : four_likelihoods(model, y)) {
    rho.push_back(estimate_from(likelihood, VectorXd{{0.1}})[0]);
  }
  CHECK_THAT(rho[2], WithinAbs(rho[3], 1e-8));
  for (const double gap : {rho[0] - rho[1], rho[0] - rho[2], rho[1] - rho[2]}) {
    CHECK((p == 2 ? std::abs(gap) < 1e-8 : std::abs(gap) > 1e-5));
  }
}

TEST_CASE("the counterexample of Section 3 is flat along (3, 0, 4)") {
  const cl::normal_mean model(MatrixXd{{1, 0.75, 0.75}, {0.75, 1, 2.0 / 9}, {0.75, 2.0 / 9, 1}});
  const MatrixXd x = support::normal_vector(3, 1, GENERATE(1, 2)).transpose();
  const cl::model_likelihood<cl::normal_mean> likelihood =
      cl::composite_likelihood(model, x, {{{0}, {2}}, {{1}, {}}, {{2}, {0, 1}}});
  const VectorXd at = x.transpose();
  CHECK_THAT(likelihood.value(at + VectorXd{{3, 0, 4}}), WithinRel(likelihood.value(at), 1e-12));
  for (const cl::fit_result& fit :
       {cl::maximize(likelihood), cl::maximize(likelihood, {.start = VectorXd{{5, -2, 1}}})}) {
    REQUIRE(fit.status == cl::fit_status::not_identified);
    CHECK(support::distance(4 * fit.flat_directions, VectorXd{{3, 0, 4}}) < 1e-8);
    CHECK_THAT(fit.warnings.back(), Says("(mu_1, mu_3) = (0.75, 1)"));
  }
  // Conditioning each variable on all the others restores Theorem 1.
  const cl::model_likelihood<cl::normal_mean> whole = cl::full_conditional(model, x);
  CHECK(support::distance(estimate_from(whole, VectorXd::Zero(3)), at) < 1e-8);
}

TEST_CASE("equation (3.1) of Pauli et al., with SS_B corrected, is the sum over pairs") {
  const Index columns = GENERATE(3, 10);
  const double rho = GENERATE(-0.1, 0.2, 0.9);
  const MatrixXd y = random_normal_rows(30, columns, 7);
  const double n = 30;
  const auto q = static_cast<double>(columns);
  const double within = (y.colwise() - y.rowwise().mean()).squaredNorm();
  const double between = y.rowwise().sum().squaredNorm();
  const double rest = 1 - rho * rho;
  const cl::pairwise_marginal likelihood{cl::equicorrelated_normal{}, y};
  CHECK_THAT(likelihood.value(VectorXd{{rho}}) + n * q * (q - 1) / 2 * cl::log_two_pi,
             WithinRel(-n * q * (q - 1) / 4 * std::log(rest) - (q - 1 + rho) / (2 * rest) * within -
                           (q - 1) * (1 - rho) / (2 * rest) * between / q,
                       1e-12));
  CHECK_THAT(likelihood.score(VectorXd{{rho}})[0],
             WithinRel(n * q * (q - 1) * rho / (2 * rest) -
                           (1 + rho * rho + 2 * (q - 1) * rho) / (2 * rest * rest) * within +
                           (q - 1) * cl::square(1 - rho) / (2 * rest * rest) * between / q,
                       1e-11));
}

TEST_CASE("the normal models and tables have the derivatives of their values, with missing cells") {
  const cl::multivariate_normal normal;
  const MatrixXd y = support::with_gaps(random_normal_rows(25, 3, 8), 0.1);
  const VectorXd theta{{0.3, 1.2, -0.2, 0.8, 0.4, 0.1, 1.5, -0.3, 0.2}};
  for (const cl::any_likelihood& likelihood : four_likelihoods(normal, y)) {
    support::check_derivatives(likelihood, theta);
  }
  const cl::normal_mean known(normal.covariance(theta));
  CHECK_THAT(cl::full_conditional(known, y).value(normal.mean(theta)),
             WithinRel(cl::full_conditional(normal, y).value(theta), 1e-12));
  CHECK(cl::pairwise_marginal(normal, y).value(VectorXd{{0, 1, 0, 1, 0.9, 0, 1, 0.9, -0.9}}) ==
        -cl::infinity);

  const cl::contingency_table table({2, 3, 2});
  const MatrixXd cells = support::with_gaps(random_table_rows(table, 3, 9).topRows(60), 0.1);
  for (const cl::any_likelihood& likelihood : four_likelihoods(table, cells)) {
    support::check_derivatives(likelihood, VectorXd::LinSpaced(11, 0.5, 2));
  }
}

TEST_CASE("the normal simulator has the model's moments") {
  const cl::multivariate_normal normal;
  const VectorXd theta{{0.3, 1.2, -0.2, 0.8, 0.4, 0.1, 1.5, -0.3, 0.2}};
  const MatrixXd y = cl::simulate(normal, theta, {.rows = 40000, .variables = 3});
  CHECK(support::distance(normal.starts(y)[0], theta) < 0.02);  // four standard errors
}

TEST_CASE("a table from counts has multinomial standard errors, and empty cells on the boundary") {
  const MatrixXd cells{{0, 0}, {1, 0}, {0, 1}, {1, 1}, {0, 2}, {1, 2}};
  const MatrixXd y = cl::rows_from_counts(cells, VectorXd{{0, 20, 50, 10, 30, 40}});
  const auto table = cl::contingency_table::of(y, {{"no", "yes"}, {"a", "b", "c"}});
  CHECK(table.label(table.reference()) == "no_b");
  for (const cl::any_likelihood& likelihood : four_likelihoods(table, y)) {
    const cl::fit_result fit = cl::maximize(likelihood);
    REQUIRE(fit.converged());
    CHECK(fit.boundary == std::vector<Index>{0});
    CHECK_THAT(fit["odds_yes_a"], WithinRel(0.4, 1e-6));
    const auto info = cl::sandwich(likelihood, fit, {.variability = cl::variability::empirical});
    CHECK_THAT(info.standard_error[1], WithinRel(0.4 * std::sqrt(1.0 / 20 + 1.0 / 50), 1e-5));
    CHECK(cl::sandwich(likelihood, fit).warnings.empty());
  }
}

TEST_CASE("bad tables and covariances are refused") {
  CHECK_THROWS_WITH(cl::full_likelihood(cl::contingency_table({2, 2}), MatrixXd{{0, 1}, {1, 2}}),
                    Says("row 2, column 2"));
  CHECK_THROWS_WITH(cl::contingency_table::of(MatrixXd{{0, 1}, {1, -1}}), Says("row 2, column 2"));
  CHECK_THROWS_WITH(cl::contingency_table({40, 40}), Says("limit of 1024"));
  CHECK_THROWS_WITH(cl::rows_from_counts(MatrixXd{{0}, {1}}, VectorXd{{3, 0.5}}), Says("row 2"));
  CHECK_THROWS_WITH(cl::rows_from_counts(MatrixXd{{0}, {1}}, VectorXd{{3, 1e9}}), Says("limit"));
  CHECK_THROWS_WITH(cl::normal_mean(MatrixXd{{1, 2}, {2, 1}}), Says("positive definite"));
  CHECK_THROWS_WITH(cl::normal_mean(MatrixXd{{1, 0.5}, {0, 1}}), Says("not symmetric"));
}
