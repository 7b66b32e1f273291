#include <complik/inference/criteria.hpp>
#include <complik/inference/sandwich.hpp>
#include <complik/margins/gev_margins.hpp>
#include <complik/margins/madogram.hpp>
#include <complik/margins/ranks.hpp>
#include <complik/margins/two_step.hpp>
#include <complik/models/logistic.hpp>

#include "support/catch.hpp"

namespace cl = complik;
using Eigen::MatrixXd;
using Eigen::VectorXd;

namespace {

/// Simulated logistic maxima on a Gumbel scale.
MatrixXd gumbel_maxima(int rows, int variables, unsigned seed) {
  return cl::simulate(cl::logistic{}, VectorXd{{0.5}},
                      {.rows = rows, .variables = variables, .seed = seed})
      .array()
      .log();
}

/// The last column of `table` is a covariate, which ranks ignore.
cl::any_likelihood two_steps(const MatrixXd& table, bool by_ranks) {
  const MatrixXd x = table.leftCols(table.cols() - 1);
  const cl::data_checks checks{.repeated_rows = false};
  return by_ranks ? cl::two_step(cl::logistic{}, cl::rank_margins(x, {.checks = checks}))
                  : cl::two_step(cl::logistic{},
                                 cl::gev_margins(x, table.rightCols(1), {.checks = checks}));
}

}  // namespace

TEST_CASE("ranks average their ties and skip missing cells") {
  const MatrixXd x{{3.0, 1.0}, {1.0, NAN}, {3.0, 2.0}, {7.0, 0.0}};
  MatrixXd u = cl::uniform_ranks(x);
  CHECK(std::isnan(u(1, 1)));
  u(1, 1) = 0;
  CHECK(u == MatrixXd{{0.5, 0.5}, {0.2, 0}, {0.5, 0.75}, {0.8, 0.25}});
  CHECK_THAT(cl::rank_margins(x).frechet()(3, 0), WithinRel(-1 / std::log(0.8), 1e-15));
  CHECK_THROWS_WITH(cl::rank_margins(MatrixXd{{1.0, 2.0}, {2.0, 2.0}}), Says("column 2 has fewer"));
}

TEST_CASE("a two-step row score is the row's whole effect on the estimating equation") {
  // Against 400 copies of the data, one more copy of a row is a small change, and both steps are
  // simply run again.
  const bool by_ranks = GENERATE(false, true);
  MatrixXd table(30, 4);
  table << gumbel_maxima(30, 3, 1), VectorXd::LinSpaced(30, 1991, 2020);
  table(5, 1) = table(9, 0) = NAN;
  MatrixXd copies = table.replicate(400, 1);
  const cl::any_likelihood likelihood = two_steps(copies, by_ranks);
  const VectorXd alpha = cl::maximize(likelihood).estimate;
  const MatrixXd scores = likelihood.row_scores(alpha);
  CHECK_THAT(scores.sum(), WithinAbs(likelihood.score(alpha)[0], 1e-3));

  const MatrixXd plain = cl::pairwise_marginal(cl::logistic{}, likelihood.data()).row_scores(alpha);
  CHECK((scores - plain).cwiseAbs().mean() > 0.5);
  copies.conservativeResize(12001, 4);
  for (const int i : {0, 5, 9, 17, 29}) {
    copies.row(12000) = table.row(i);
    CAPTURE(by_ranks, i);
    CHECK_THAT(two_steps(copies, by_ranks).score(alpha)[0], WithinAbs(scores(i, 0), 0.03));
  }
}

TEST_CASE("two-step standard errors match the spread of two-step estimates") {
  const bool by_ranks = GENERATE(false, true);
  MatrixXd table(200, 5);
  table.col(4) = VectorXd::LinSpaced(200, 0, 1);
  const int count = 400;
  VectorXd estimates(count);
  double variance = 0;
  double simulated = 0;
  double rehearsed = 0;
  for (int b = 0; b < count; ++b) {
    table.leftCols(4) = gumbel_maxima(200, 4, b);
    const cl::any_likelihood likelihood = two_steps(table, by_ranks);
    const cl::fit_result fit = cl::maximize(likelihood);
    estimates[b] = fit.estimate[0];
    variance += cl::sandwich(likelihood, fit, {.variability = cl::variability::jackknife})
                    .covariance(0, 0) /
                count;
    if (b < 10) {
      const cl::sandwich_options options{
          .variability = cl::variability::simulated, .simulations = 40, .seed = 1000U + b};
      simulated += cl::sandwich(likelihood, fit, options).covariance(0, 0) / 10;
      rehearsed += cl::sandwich(likelihood, fit, {.seed = options.seed}).covariance(0, 0) / 10;
    }
  }
  // A variance from 400 draws is good to 7%. With the margins taken as known it is far off.
  const double spread = (estimates.array() - estimates.mean()).square().mean();
  CAPTURE(by_ranks);
  CHECK_THAT(variance, WithinRel(spread, 0.2));
  CHECK_THAT(simulated, WithinRel(spread, 0.25));
  CHECK_THAT(rehearsed, WithinRel(spread, 0.25));
  const cl::pairwise_marginal known(cl::logistic{}, two_steps(table, by_ranks).data());
  CHECK(cl::sandwich(known, cl::maximize(known)).covariance(0, 0) < 0.6 * spread);
}

TEST_CASE("a column whose shape has no maximum takes it from moments, and says so") {
  // Of ten Gumbel values, a few sets in a hundred have no GEV maximum.
  int held = 0;
  for (unsigned seed = 1; seed <= 40; ++seed) {
    const cl::gev_margins margins(gumbel_maxima(10, 2, seed));
    const cl::any_likelihood likelihood = cl::two_step(cl::logistic{}, margins);
    const cl::sandwich_result info = cl::sandwich(likelihood, cl::maximize(likelihood));
    CHECK(info.rehearsals > 0);
    if (!margins.fits()[0].boundary.empty()) {
      ++held;
      CHECK(margins.fits()[0].shape() > -0.5);
      CHECK_THAT(margins.warnings().at(0), Says("column 1") && Says("moments"));
    }
  }
  CHECK(held > 0);
}

TEST_CASE("a rehearsal finds the bias that refitting rounded ranks shows") {
  const auto analyze = [](unsigned seed, double step) {
    const MatrixXd x = (gumbel_maxima(300, 4, seed) / step).array().round().min(1) + 2;
    return cl::two_step(cl::logistic{}, cl::rank_margins(x));
  };
  double plain = 0;
  double corrected = 0;  // the true logit is 0, and each estimate of it good to 0.15
  for (unsigned seed = 1; seed <= 20; ++seed) {
    const cl::any_likelihood likelihood = analyze(seed, 3);
    const cl::sandwich_result info = cl::sandwich(likelihood, cl::maximize(likelihood));
    const double logit = info.parameters[0].domain.unconstrain(info.estimate[0]);
    plain += logit / 20;
    corrected += (logit - info.bias[0]) / 20;
  }
  CHECK(plain < -0.3);
  CHECK_THAT(corrected, WithinAbs(0, 0.1));

  // With nearly all values equal, part of the bias stays, but the interval is wide.
  for (unsigned seed = 1; seed <= 5; ++seed) {
    const cl::any_likelihood likelihood = analyze(seed, 4);
    CHECK(cl::sandwich(likelihood, cl::maximize(likelihood)).upper[0] > 0.5);
  }
}

TEST_CASE("after GEV margins the log likelihood is that of the raw data") {
  const MatrixXd x = gumbel_maxima(50, 3, 4);
  const cl::gev_margins margins(x);
  const auto likelihood = cl::two_step(cl::logistic{}, margins);
  cl::fit_result fit = cl::maximize(likelihood);
  const cl::sandwich_result info = cl::sandwich(likelihood, fit);
  CHECK(cl::is_comparable(info));
  CHECK_THAT(cl::effective_parameters(info), WithinRel(info.lambda + 3 * 3 * 2, 1e-12));

  // Under independence each column's own log likelihood counts once in each of its two pairs.
  fit.value = likelihood.value(VectorXd::Ones(1));
  double own = 0;
  for (const cl::gev_fit& column : margins.fits()) {
    own += 2 * column.value;
  }
  CHECK_THAT(cl::log_likelihood(fit, info), WithinRel(own, 1e-10));
  const auto on_ranks = cl::two_step(cl::logistic{}, cl::rank_margins(x));
  CHECK_FALSE(cl::is_comparable(cl::sandwich(on_ranks, cl::maximize(on_ranks))));
}

TEST_CASE("two_step refuses a likelihood on other data") {
  const MatrixXd x = gumbel_maxima(30, 3, 1);
  const cl::pairwise_marginal other(cl::logistic{}, cl::gev_margins(x).frechet());
  CHECK_THROWS_WITH(cl::two_step(other, cl::rank_margins(x)), Says("margins.frechet()"));
}

TEST_CASE("the F-madogram estimates extremal coefficients, with missing cells too") {
  MatrixXd x = gumbel_maxima(20000, 3, 2);
  for (int i = 0; i < 20000; i += 3) {
    x(i, i % 2) = NAN;
  }
  const MatrixXd all = cl::empirical_extremal_coefficients(x);
  CHECK_THAT(all(0, 1), WithinAbs(std::sqrt(2), 0.015));
  CHECK_THAT(all(2, 1), WithinAbs(std::sqrt(2), 0.015));
  CHECK(all(1, 1) == 1);
  CHECK(cl::empirical_extremal_coefficients(x, {{2, 0}})[0] == all(0, 2));
  CHECK_THROWS_WITH(cl::empirical_extremal_coefficients(x, {{0, 3}}), Says("no variable 3"));

  // Ranks (1, 2, 3)/4 against (3, 2, 1)/4: nu = 1/6.
  CHECK_THAT(cl::empirical_extremal_coefficients(MatrixXd{{1, 9}, {2, 8}, {3, 7}})(0, 1),
             WithinRel(2.0, 1e-15));
  CHECK(std::isnan(cl::empirical_extremal_coefficients(MatrixXd{{1.0, NAN}, {NAN, 8.0}})(0, 1)));
}
