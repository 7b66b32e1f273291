#include <complik/inference/criteria.hpp>
#include <complik/inference/maximize.hpp>
#include <complik/inference/sandwich.hpp>

#include "inference/toys.hpp"
#include "support/catch.hpp"

namespace sandwich_tests {

using namespace toys;
namespace la = cl::linear_algebra;

cl::sandwich_result sandwich_of(const cl::any_likelihood& likelihood,
                                const cl::sandwich_options& options = {}) {
  return cl::sandwich(likelihood, cl::maximize(likelihood), options);
}

cl::sandwich_options jackknife(std::vector<Index> clusters = {}) {
  return {.variability = cl::variability::jackknife, .clusters = std::move(clusters)};
}

/// The sum of the squared moves of the estimate when each block of rows is really left out.
MatrixXd refitted_jackknife(const MatrixXd& y, Index block) {
  const VectorXd all = cl::maximize(regression(y)).estimate;
  MatrixXd moves(y.rows() / block, all.size());
  for (Index g = 0; g < moves.rows(); ++g) {
    MatrixXd rest = y;
    rest.middleRows(g * block, block).setZero();
    moves.row(g) = cl::maximize(regression(rest)).estimate - all;
  }
  return la::cross_product(moves);
}

std::vector<Index> blocks(Index rows, Index block) {
  std::vector<Index> labels;
  for (Index i = 0; i < rows; ++i) {
    labels.push_back(1990 - 7 * (i / block));
  }
  return labels;
}

/// A constant column, and an AR(1) series with unit innovations.
MatrixXd autoregression(Index rows, double coefficient, std::uint64_t seed) {
  MatrixXd y = normal_matrix(rows, 2, seed);
  y.col(0).setOnes();
  for (Index i = 1; i < rows; ++i) {
    y(i, 1) += coefficient * y(i - 1, 1);
  }
  return y;
}

TEST_CASE("for least squares the empirical sandwich is White's") {
  const MatrixXd y = normal_matrix(50, 4, 21);
  const cl::fit_result fit = cl::maximize(regression(y));
  const auto info = cl::sandwich(regression(y), fit, {.variability = cl::variability::empirical});
  const MatrixXd x = y.leftCols(3);
  const VectorXd residuals = y.col(3) - la::times(x, fit.estimate);
  const MatrixXd j = la::cross_product(residuals.asDiagonal() * x);
  const MatrixXd inverse = la::inverse(la::cross_product(x)).value();
  CHECK(distance(info.sensitivity, la::cross_product(x)) < 1e-12);
  CHECK(distance(info.variability, j) < 1e-12);
  CHECK(distance(info.covariance, la::congruence(j, inverse)) < 1e-12);
  CHECK(la::product(info.godambe, info.covariance).isIdentity(1e-12));
  const MatrixXd ratio = la::product(inverse, j);
  CHECK_THAT(info.lambda, WithinRel(ratio.trace() / 3, 1e-12));
  CHECK_THAT(info.eigenvalues.squaredNorm(), WithinRel(la::product(ratio, ratio).trace(), 1e-12));
  CHECK(info.eigenvalues[0] > info.eigenvalues[2]);
  CHECK_THAT(cl::clic(fit, info), WithinRel(-2 * fit.value + 2 * ratio.trace(), 1e-12));
  CHECK_THAT(cl::clbic(fit, info), WithinRel(-2 * fit.value + std::log(50) * ratio.trace(), 1e-12));
}

TEST_CASE("for least squares the jackknife is that of really deleting rows or clusters") {
  const MatrixXd y = normal_matrix(90, 4, 22);
  CHECK(distance(sandwich_of(regression(y), jackknife()).covariance, refitted_jackknife(y, 1)) <
        1e-10);
  const auto clustered = sandwich_of(regression(y), jackknife(blocks(90, 3)));
  CHECK(clustered.units == 30);
  CHECK(distance(clustered.covariance, refitted_jackknife(y, 3)) < 1e-10);
}

TEST_CASE("a row of high leverage has its score doubled, and no more") {
  MatrixXd y = normal_matrix(20, 3, 23);
  y(0, 0) = 100;
  const double ratio =
      sandwich_of(regression(y), jackknife()).lambda /
      sandwich_of(regression(y), {.variability = cl::variability::empirical}).lambda;
  CHECK(ratio > 1);
  CHECK(ratio < 4);
}

TEST_CASE("with many parameters the series gives the jackknife to within a percent") {
  const MatrixXd y = normal_matrix(400, 42, 24);
  const cl::fit_result fit = cl::maximize(regression(y));
  const MatrixXd x = y.leftCols(41);
  MatrixXd moves = la::product(x, la::inverse(la::cross_product(x)).value());
  const VectorXd residuals = y.col(41) - la::times(x, fit.estimate);
  for (Index i = 0; i < 400; ++i) {
    moves.row(i) *= residuals[i] / (1 - moves.row(i).dot(x.row(i)));
  }
  CHECK(distance(cl::sandwich(regression(y), fit, jackknife()).covariance,
                 la::cross_product(moves)) < 0.01);
  CHECK(distance(cl::sandwich(regression(y), fit, jackknife(blocks(400, 4))).covariance,
                 refitted_jackknife(y, 4)) < 0.01);
}

TEST_CASE("the jackknife is taken on the unconstrained scale") {
  const MatrixXd y = correlated_columns(15, 25);
  const auto in_logs = plain({{"mean"}, {"log_sd"}}, y, [](numbers row, numbers t) {
    double sum = 0;
    for (const double x : row) {
      sum -= std::pow((x - t[0]) / std::exp(t[1]), 2) / 2 + t[1];
    }
    return sum;
  });
  CHECK(relative_error(sandwich_of(normal_sample(y)).eigenvalues,
                       sandwich_of(in_logs).eigenvalues) < 1e-5);
}

TEST_CASE("no more rows or clusters than parameters is an error, unless J is simulated") {
  const MatrixXd y = normal_matrix(30, 4, 26);
  for (const auto method :
       {cl::variability::automatic, cl::variability::jackknife, cl::variability::empirical}) {
    CHECK_THROWS_WITH(
        sandwich_of(regression(y), {.variability = method, .clusters = blocks(30, 10)}),
        Says("3 clusters") && Says("3 parameters"));
  }
  const regression few(y.topRows(3));
  CHECK_THROWS_WITH(sandwich_of(few, {.variability = cl::variability::kernel}),
                    Says("too few rows"));
  // The model is true, so J = H; 4000 simulations give each entry to sqrt(2 / 4000) = 2.2%.
  const auto info =
      sandwich_of(few, {.variability = cl::variability::simulated, .simulations = 4000});
  CHECK(distance(info.variability, info.sensitivity) < 0.08);
}

TEST_CASE("a J from fewer than 30 rows or clusters says so") {
  CHECK(sandwich_of(regression(normal_matrix(30, 2, 1))).warnings.empty());
  CHECK_THAT(sandwich_of(regression(normal_matrix(29, 2, 1))).warnings.at(0), Says("only 29 rows"));
  const cl::any_likelihood grouped = regression(normal_matrix(60, 2, 1));
  CHECK_THAT(sandwich_of(grouped, {.clusters = blocks(60, 5)}).warnings.at(0),
             Says("only 12 clusters"));
}

TEST_CASE("a singular J, a foreign fit and contradictory options are refused") {
  MatrixXd y = normal_matrix(30, 3, 27);
  const regression likelihood(y);
  CHECK_THROWS_WITH(sandwich_of(likelihood, {.clusters = {1, 2}}), Says("2 cluster labels"));
  CHECK_THROWS_WITH(sandwich_of(likelihood, {.clusters = blocks(30, 2), .bandwidth = 2}),
                    Says("not with a kernel"));
  CHECK_THROWS_WITH(sandwich_of(likelihood, {.bandwidth = 30}), Says("1 to 10"));
  y.col(1) = VectorXd::Unit(30, 4);
  CHECK_THROWS_WITH(cl::sandwich(likelihood, cl::maximize(regression(y))),
                    Says("not of this likelihood"));
  CHECK_THROWS_WITH(sandwich_of(regression(y), jackknife()), Says("J is singular"));
}

TEST_CASE("a given bandwidth gives Newey and West's sum") {
  const MatrixXd y = autoregression(60, 0.5, 28);
  const VectorXd u = y.col(1).array() - y.col(1).mean();
  double j = u.squaredNorm();
  for (Index lag = 1; lag < 5; ++lag) {
    j += 2 * (1 - static_cast<double>(lag) / 5) * u.head(60 - lag).dot(u.tail(60 - lag));
  }
  CHECK_THAT(sandwich_of(regression(y), {.bandwidth = 5}).variability(0, 0), WithinRel(j, 1e-12));
}

TEST_CASE("autocorrelated rows get the kernel J by default, and otherwise a warning") {
  for (const double a : {0.3, 0.6, 0.9}) {
    double lambda = 0;
    for (std::uint64_t seed = 0; seed < 400; ++seed) {
      const auto info = sandwich_of(regression(autoregression(2000, a, seed)));
      REQUIRE(info.method == cl::variability::kernel);
      lambda += info.lambda / info.widening / 400;
    }
    // The long-run variance is 1 / (1 - a)^2. Its estimate has a bias of up to 5% here, and
    // the mean of 400 a standard error of up to 1%.
    CHECK_THAT(lambda * (1 - a) * (1 - a), WithinAbs(1, 0.08));
  }
  const auto told = sandwich_of(regression(autoregression(300, 0.6, 29)),
                                {.variability = cl::variability::jackknife});
  CHECK(told.method == cl::variability::jackknife);
  CHECK_THAT(joined(told.warnings), Says("autocorrelated") && Says("kernel"));
}

TEST_CASE("in time order, intervals for the mean of an AR(1) series plus noise cover") {
  constexpr int sets = 3000;  // a standard error of 0.4 points
  double covered = 0;
  for (int set = 0; set < sets; ++set) {
    MatrixXd y = autoregression(1000, 0.8, 5000 + set);
    y.col(1) += normal_matrix(1000, 1, 9000 + set) / 0.6;  // as much noise as signal
    const auto info = sandwich_of(regression(y), {.variability = cl::variability::kernel});
    covered += info.lower[0] < 0 && info.upper[0] > 0 ? 1 : 0;
  }
  CHECK_THAT(covered / sets, WithinAbs(0.95, 0.02));
}

TEST_CASE("rows that come in groups are advised to give clusters") {
  MatrixXd y = autoregression(400, 0, 33);
  const MatrixXd effects = normal_matrix(80, 1, 34);
  for (Index i = 0; i < y.rows(); ++i) {
    y(i, 1) += effects(i / 5);
  }
  CHECK_THAT(joined(sandwich_of(regression(y)).warnings), Says("clusters") && !Says("jackknife"));
}

TEST_CASE("the default J is the model's where the data vary less, and else the data's") {
  MatrixXd y = normal_matrix(2000, 3, 35);
  y.col(2) *= 0.5;
  const auto quiet = sandwich_of(regression(y));
  CHECK(quiet.rehearsals > 0);
  CHECK(distance(quiet.variability, quiet.sensitivity) < 0.2);  // J = H, rehearsed to 5%
  y.col(2) *= 6;
  CHECK_THAT(sandwich_of(regression(y)).lambda,
             WithinRel(sandwich_of(regression(y), jackknife()).lambda, 0.02));
}

TEST_CASE("without a simulator the interval of a light-tailed mean is the jackknife's t interval") {
  const MatrixXd y = VectorXd::LinSpaced(11, -1, 1);
  const auto info =
      sandwich_of(plain({{"mean"}}, y(std::vector{3, 9, 0, 6, 10, 2, 7, 4, 8, 1, 5}, Eigen::all),
                        [](numbers x, numbers t) { return -std::pow(x[0] - t[0], 2) / 2; }));
  CHECK(info.rehearsals == 0);
  CHECK_THAT(info.upper[0], WithinRel(2.228139 * y.norm() / 10, 1e-4));
}

TEST_CASE("independent rows are not taken for a time series, even when sorted") {
  int alarms = 0;
  for (std::uint64_t seed = 0; seed < 1000; ++seed) {
    alarms += sandwich_of(regression(autoregression(60, 0, seed))).warnings.empty() ? 0 : 1;
  }
  CHECK(alarms <= 3);

  for (const Index rows : {60, 300, 3000}) {
    MatrixXd y = autoregression(rows, 0, 30);
    const double lambda = sandwich_of(regression(y)).lambda;
    std::sort(y.col(1).begin(), y.col(1).end());
    CHECK_THAT(sandwich_of(regression(y)).lambda, WithinRel(lambda, 1e-10));
    CHECK(sandwich_of(regression(y)).warnings.empty());

    y.col(1) += normal_matrix(rows, 1, 31);  // sorted by something that it depends on
    CHECK(sandwich_of(regression(y)).method == cl::variability::jackknife);
  }
}

TEST_CASE("with an estimate on the boundary, lambda comes from the other parameters") {
  const MatrixXd y = 2 * normal_matrix(200, 2, 32).array() - 0.5;
  const auto likelihood =
      plain({{"free"}, {"size", cl::domain::positive()}}, y, [](numbers x, numbers t) {
        return -std::pow(x[0] - t[0], 2) / 2 - std::pow(x[1] - t[1], 2) / 2;
      });
  const auto info = sandwich_of(likelihood, {.variability = cl::variability::empirical});
  CHECK(info.interior == std::vector<Index>{0});
  CHECK(std::isnan(info.standard_error[1]));
  CHECK_THAT(info.lambda, WithinRel((y.col(0).array() - y.col(0).mean()).square().mean(), 1e-5));
}

}  // namespace sandwich_tests
