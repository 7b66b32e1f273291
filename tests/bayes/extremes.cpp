#include <complik/bayes/extremes.hpp>
#include <complik/bayes/infer.hpp>
#include <complik/io/csv.hpp>
#include <complik/margins/gev_margins.hpp>
#include <complik/margins/ranks.hpp>
#include <complik/margins/two_step.hpp>
#include <complik/models/coles_tawn.hpp>

#include "support/catch.hpp"
#include "support/data.hpp"

namespace cl = complik;
using Eigen::MatrixXd;
using Eigen::VectorXd;

namespace {

const cl::variable_names pollutants{"NO", "NO2", "O3", "SO2", "PM10"};

/// Margins with a trend in decades where it is significant at 5%.
cl::gev_margins leeds_margins(bool complete_months_only) {
  const cl::table file = cl::read_csv(support::data_path("leeds_winter_monthly_max_1993_2009.csv"));
  MatrixXd x = file.numbers(pollutants);
  VectorXd t =
      (file.column("year").array() + (file.column("month").array() - 0.5) / 12 - 2001) / 10;
  cl::Index kept = 0;
  for (cl::Index i = 0; i < x.rows(); ++i) {
    if (!complete_months_only || !x.row(i).hasNaN()) {
      x.row(kept) = x.row(i);
      t[kept++] = t[i];
    }
  }
  return cl::gev_margins(x.topRows(kept), t.head(kept),
                         {.names = pollutants, .min_likelihood_ratio = 3.841});
}

}  // namespace

TEST_CASE("extremal coefficients and joint exceedances are those of the model") {
  const VectorXd alpha{{1, 1, 6}};
  const cl::variable_names names{"a", "b", "c"};
  const cl::draws point(cl::parameters_of(cl::coles_tawn{}, names), alpha.transpose());
  const cl::draws coefficients = cl::extremal_coefficients(cl::coles_tawn{}, point, {names});
  CHECK(coefficients.matrix().cols() == 3);
  CHECK_THAT(coefficients.column("a, b")[0], WithinRel(1.5, 1e-13));  // E max of two exponentials

  const MatrixXd y = cl::simulate(cl::coles_tawn{}, alpha, {.rows = 200000, .variables = 3});
  const double share = static_cast<double>((y.col(2).array() > -1 / std::log(0.8) &&
                                            y.col(0).array() > -1 / std::log(0.5))
                                               .count()) /
                       200000;
  const cl::draws both = cl::joint_exceedances(cl::coles_tawn{}, point, {names, {{2, 0}}}, 5, 2);
  CHECK_THAT(both.column("c, a")[0], WithinAbs(share, 0.0034));  // four standard errors

  CHECK_THROWS_WITH(cl::extremal_coefficients(cl::coles_tawn{}, point, {{"a", "b"}}),
                    Says("3 parameters"));
  CHECK_THROWS_WITH(cl::joint_exceedances(cl::coles_tawn{}, point, {names}, 1, 2), Says("above 1"));
}

TEST_CASE("the posterior of a return level holds the true one") {
  cl::generator random = cl::make_generator(3);
  const VectorXd year = VectorXd::LinSpaced(500, 1501, 2000);
  VectorXd x(500);
  for (int i = 0; i < 500; ++i) {
    x[i] = 0.1 * year[i] - 5 * std::log(cl::draw_exponential(random));
  }
  const cl::inference_result result =
      cl::infer(cl::gev_likelihood(x, year), {.calibration = cl::calibration::none});
  CHECK(result.trustworthy());
  const VectorXd last{{2000.0}};
  const cl::parameter_summary level =
      cl::summarize(cl::return_levels(result.draws, {10, 100}, last))["level_100"];
  CHECK_THAT(level.mean, WithinAbs(200 - 5 * std::log(-std::log(0.99)), 3 * level.sd));

  // With 500 values the posterior is close to the delta method's normal law.
  const cl::gev_fit fit = cl::fit_gev(x, year);
  const double growth = cl::return_level(100, 0, 1, fit.shape());
  const double bend = (cl::return_level(100, 0, 1, fit.shape() + 1e-6) - growth) / 1e-6;
  const VectorXd slope{{1, 2000, growth, fit.scale() * bend}};
  CHECK_THAT(level.median, WithinAbs(fit.return_level(100, last), 0.5 * level.sd));
  CHECK_THAT(
      level.sd,
      WithinRel(std::sqrt(slope.dot(cl::linear_algebra::times(fit.covariance, slope))), 0.2));
  CHECK_THROWS_WITH(cl::return_levels(result.draws, {10}), Says("1 covariates"));
}

// The expected values below come from R: evd's densities, optim, and numerical derivatives.

TEST_CASE("the Leeds margins match R's", "[data]") {
  const cl::gev_margins margins = leeds_margins(true);
  const MatrixXd expected{{381.13139, -158.88108, 157.76298, 0.013069, -411.888299698},
                          {112.41701, -23.763991, 22.899248, 0.245732, -300.631952225},
                          {71.983070, 0, 6.9119088, -0.083831, -213.984041448},
                          {69.145240, -65.023699, 42.379256, 0.408206, -344.548868854},
                          {121.96459, -31.137530, 48.968309, 0.301393, -349.780188313}};
  for (int j = 0; j < 5; ++j) {
    const cl::gev_fit& fit = margins.fits()[j];
    CHECK_THAT(fit.estimate[0], WithinRel(expected(j, 0), 1e-5));
    CHECK_THAT(fit.slopes() > 0 ? fit.estimate[1] : 0, WithinRel(expected(j, 1), 1e-5));
    CHECK_THAT(fit.scale(), WithinRel(expected(j, 2), 1e-5));
    CHECK_THAT(fit.shape(), WithinAbs(expected(j, 3), 1e-5));
    CHECK_THAT(fit.value, WithinAbs(expected(j, 4), 1e-7));
  }
  const MatrixXd z =
      cl::read_csv(support::data_path("leeds_winter_frechet_62.csv")).numbers(pollutants);
  CHECK((margins.frechet().array() / z.array() - 1).abs().maxCoeff() < 1e-4);

  const cl::pairwise_marginal all_months(cl::coles_tawn{}, leeds_margins(false).frechet());
  const cl::fit_result fit = cl::maximize(all_months);
  CHECK_THAT(fit.value, WithinAbs(-2730.75295, 1e-3));
  CHECK_THAT(cl::sandwich(all_months, fit, {.variability = cl::variability::empirical}).lambda,
             WithinRel(1.674117, 1e-4));
}

TEST_CASE("the Leeds fit, sandwich and posterior match R's", "[data]") {
  const MatrixXd z =
      cl::read_csv(support::data_path("leeds_winter_frechet_62.csv")).numbers(pollutants);
  const cl::inference_result result = cl::infer(cl::pairwise_marginal(cl::coles_tawn{}, z),
                                                {.variability = cl::variability::empirical,
                                                 .calibration = cl::calibration::magnitude,
                                                 .prior = cl::priors::uniform(0, 10),
                                                 .draws = 10000});
  const VectorXd estimate{{0.961769611, 0.296630771, 0.00177482466, 0.0942866021, 0.872392033}};
  const MatrixXd h{{7.206568, -3.167210, -22.14673, 2.432765, 3.083413},
                   {-3.167210, 94.44227, 9.154775, 39.22646, 2.898207},
                   {-22.14673, 9.154775, 187856.9, 605.5883, -21.82063},
                   {2.432765, 39.22646, 605.5883, 338.2557, 5.022028},
                   {3.083413, 2.898207, -21.82063, 5.022028, 7.072156}};
  const MatrixXd j{{8.239916, 17.16685, -33.18428, 14.60780, 6.238647},
                   {17.16685, 118.2407, -2311.277, 90.19756, 15.39099},
                   {-33.18428, -2311.277, 344033.6, -4582.988, -266.6846},
                   {14.60780, 90.19756, -4582.988, 699.9565, 14.72863},
                   {6.238647, 15.39099, -266.6846, 14.72863, 10.50446}};
  const MatrixXd quantiles{{0.3858, 0.1229, 0.0003, 0.0182, 0.1516},
                           {1.1898, 0.3271, 0.0044, 0.1086, 0.7927},
                           {6.1493, 0.7305, 0.0206, 0.3494, 2.8017}};
  CHECK_THAT(result.fit.value, WithinAbs(-2630.62504645, 1e-7));
  CHECK_THAT(result.info.lambda, WithinRel(1.523486, 1e-5));
  for (int a = 0; a < 5; ++a) {
    CHECK_THAT(result.fit.estimate[a], WithinRel(estimate[a], 1e-5));
    for (int b = 0; b < 5; ++b) {
      CHECK_THAT(result.info.sensitivity(a, b), WithinRel(h(a, b), 1e-3));
      CHECK_THAT(result.info.variability(a, b), WithinRel(j(a, b), 1e-3));
    }
    // R's quantiles have four decimals, and a Monte Carlo error of their own of about 2%.
    for (int level = 0; level < 3; ++level) {
      const auto share_below = [&](double sign) {
        const double x = quantiles(level, a) + sign * (0.02 * quantiles(level, a) + 5e-5);
        return cl::summarize(
            cl::transform(result.draws, [&](const VectorXd& t) { return t[a] < x; }))[0];
      };
      const cl::parameter_summary low = share_below(-1);
      const cl::parameter_summary high = share_below(1);
      CAPTURE(a, level);
      CHECK(low.mean - 4 * low.mcse < 0.025 + 0.475 * level);
      CHECK(high.mean + 4 * high.mcse > 0.025 + 0.475 * level);
    }
  }
  CHECK(result.converged());
  CHECK_THAT(result.warnings.at(0), Says("alpha_1") && Says("bound of the prior"));
}

TEST_CASE("the default Leeds analysis is trusted with GEV margins and warns with ranks", "[data]") {
  const cl::gev_margins margins = leeds_margins(true);
  const cl::inference_result result = cl::infer(cl::two_step(cl::coles_tawn{}, margins));
  CHECK(result.trustworthy());
  CHECK(result.summary["alpha_O3"].upper < result.summary["alpha_NO"].lower);

  const MatrixXd x = margins.from_frechet(margins.frechet()).array().round();
  const cl::inference_result ranked =
      cl::infer(cl::two_step(cl::coles_tawn{}, cl::rank_margins(x, {pollutants})));
  CHECK(ranked.fit.on_boundary(2));
  CHECK(ranked.converged());
  CHECK(!ranked.trustworthy());
}
