#include <complik/core/random.hpp>
#include <complik/inference/sandwich.hpp>
#include <complik/margins/gev_margins.hpp>
#include <sstream>

#include "support/catch.hpp"
#include "support/derivatives.hpp"

namespace cl = complik;
using Eigen::MatrixXd;
using Eigen::VectorXd;

namespace {

/// Simulated GEV values with location 10 + slope t and scale 2, where t runs from 0 to 1.
VectorXd gev_sample(int n, double shape, double slope, unsigned seed) {
  cl::generator random = cl::make_generator(seed);
  VectorXd x(n);
  for (int i = 0; i < n; ++i) {
    const double e = cl::draw_exponential(random);
    x[i] = 10 + slope * i / (n - 1) +
           2 * (shape == 0 ? -std::log(e) : (std::pow(e, -shape) - 1) / shape);
  }
  return x;
}

}  // namespace

TEST_CASE("a GEV fit finds the truth within its standard errors") {
  const double shape = GENERATE(-0.4, 0.0, 0.3, 1.0, 2.0);
  const VectorXd t = VectorXd::LinSpaced(4000, 0, 1);
  const cl::gev_fit fit = cl::fit_gev(gev_sample(4000, shape, 3, 1), t, {"t"});
  CAPTURE(shape, fit);
  REQUIRE(fit.regular);
  const VectorXd truth{{10, 3, 2, shape}};
  for (int k = 0; k < 4; ++k) {
    CHECK_THAT(fit.estimate[k], WithinAbs(truth[k], 4 * fit.standard_error[k]));
    CHECK(fit.standard_error[k] < 0.15);
  }
  CHECK(fit["location_t"] == fit.estimate[1]);
}

TEST_CASE("short series are fitted from the default start") {
  const double shape = GENERATE(-0.1, 0.1, 0.4, 1.0);
  const VectorXd t = VectorXd::LinSpaced(50, 0, 1);
  for (unsigned seed = 0; seed < 200; ++seed) {
    const VectorXd x = gev_sample(50, shape, 3, seed);
    const cl::gev_fit fit = cl::fit_gev(x, t);
    CAPTURE(shape, seed, fit);
    REQUIRE(fit.converged());
    REQUIRE(fit.value >= cl::gev_likelihood(x, t).value(VectorXd{{10, 3, 2, shape}}));
  }
}

TEST_CASE("the GEV likelihood's derivatives are those of its value") {
  VectorXd x = gev_sample(21, 0.2, 3, 2);
  x[4] = NAN;
  MatrixXd covariates(21, 2);
  covariates << VectorXd::LinSpaced(21, 0, 1), gev_sample(21, 0, 0, 3) / 10;
  support::check_derivatives(cl::gev_likelihood(x, covariates), VectorXd{{9, 2, 0.3, 2.5, 0.1}});
}

TEST_CASE("a GEV fit follows the units of the data and of the covariates") {
  const VectorXd x = gev_sample(60, 0.1, 3, 4);
  const VectorXd t = VectorXd::LinSpaced(60, 0, 1);
  const cl::gev_fit fit = cl::fit_gev(x, t);
  const double unit = GENERATE(1e-6, 1e3, 1e9);
  const auto [origin, span] = GENERATE(std::pair(1961.0, 59.0), std::pair(1.7e9, 3e5));
  const cl::gev_fit other = cl::fit_gev(unit * x, (origin + span * t.array()).matrix());
  CHECK_THAT(other.shape(), WithinAbs(fit.shape(), 1e-7));
  CHECK_THAT(other.scale(), WithinRel(unit * fit.scale(), 1e-7));
  CHECK_THAT(other.location(VectorXd{{origin}}), WithinRel(unit * fit.estimate[0], 1e-7));
  CHECK_THAT(other.standard_error[1], WithinRel(unit / span * fit.standard_error[1], 1e-6));
  CHECK_THAT(other.value, WithinRel(fit.value - 60 * std::log(unit), 1e-10));
}

TEST_CASE("a shape below -1/2 is flagged, and gets no standard error") {
  const VectorXd x{{1, 6, 8, 9, 9.5, 9.8, 10, 10}};
  const cl::gev_fit fit = cl::fit_gev(x);
  CHECK(!fit.regular);
  CHECK(fit.shape() < -0.5);
  CHECK(fit.standard_error.array().isNaN().all());
  std::ostringstream out;
  out << fit;
  CHECK_THAT(out.str(), Says("irregular") && !Says("std. error"));
  CHECK_THAT(cl::gev_margins(x, {}, {.names = {"Dover"}}).warnings().at(0),
             Says("column Dover") && Says("no maximum"));
  CHECK_THAT(cl::gev_margins(gev_sample(500, -0.7, 0, 1)).warnings().at(0), Says("irregular"));
}

TEST_CASE("a missing value is as if its row were not there") {
  VectorXd x = gev_sample(40, 0.1, 3, 5);
  VectorXd t = VectorXd::LinSpaced(40, 0, 1);
  const cl::gev_fit shorter = cl::fit_gev(x.tail(39), t.tail(39));
  x[0] = t[0] = NAN;
  const cl::gev_margins margins(x, t);
  CHECK(margins.fits()[0].estimate.isApprox(shorter.estimate, 1e-12));
  CHECK(std::isnan(margins.frechet()(0, 0)));
  CHECK(margins.frechet().bottomRows(39).allFinite());
}

TEST_CASE("GEV margins go to the unit Frechet scale and back") {
  MatrixXd x(80, 2);
  x << gev_sample(80, -0.2, 0, 6), gev_sample(80, 0.3, 8, 7);
  const VectorXd t = VectorXd::LinSpaced(80, 0, 1);
  const cl::gev_margins margins(x, t, {.min_likelihood_ratio = 3.841});
  CHECK(margins.fits()[0].slopes() == 0);
  CHECK(margins.fits()[1].slopes() == 1);
  // The likelihood equations imply that 1/z has mean 1.
  CHECK_THAT(margins.frechet().col(1).cwiseInverse().mean(), WithinAbs(1, 1e-7));
  CHECK(margins.from_frechet(margins.frechet()).isApprox(x, 1e-13));
  CHECK(margins.refitted(margins.frechet()).frechet().isApprox(margins.frechet(), 1e-6));

  const VectorXd end{{1.0}};
  const MatrixXd levels{
      {margins.fits()[0].return_level(50), margins.fits()[1].return_level(50, end)}};
  CHECK(margins.to_frechet(levels, end).isApproxToConstant(-1 / std::log(0.98), 1e-12));
  CHECK(margins.to_frechet(MatrixXd{{1e3, -1e3}}, end) == MatrixXd{{cl::infinity, 0}});
  CHECK_THROWS_WITH(margins.to_frechet(levels), Says("the same rows"));
  CHECK_THROWS_WITH(margins.from_frechet(MatrixXd{{1, -1}}, end), Says("column 2"));
  CHECK_THROWS_WITH(margins.fits()[1].return_level(50), Says("1 covariates"));
  CHECK_THROWS_WITH(margins.fits()[0].return_level(0.02), Says("above 1"));
}

TEST_CASE("GEV fits name what is wrong with their input") {
  VectorXd x = gev_sample(20, 0, 0, 8);
  VectorXd t = VectorXd::LinSpaced(20, 0, 1);
  CHECK_THROWS_WITH(cl::fit_gev(x.head(3)), Says("too few values"));
  CHECK_THROWS_WITH(cl::fit_gev(VectorXd::Ones(9)), Says("every value is 1"));
  CHECK_THROWS_WITH(cl::fit_gev(x, t.head(19)), Says("19 rows"));
  CHECK_THROWS_WITH(cl::fit_gev(x, VectorXd::Constant(20, 0.1)), Says("constant"));
  CHECK_THROWS_WITH(cl::fit_gev(x, t.replicate(1, 2)), Says("combination"));
  t[6] = NAN;
  CHECK_THROWS_WITH(cl::fit_gev(x, t, {"year"}), Says("year is nan in row 7"));
  x[2] = cl::infinity;
  CHECK_THROWS_WITH(cl::gev_margins(x), Says("row 3, column 1"));
  CHECK_THROWS_WITH(cl::gev_margins(MatrixXd()), Says("0 rows"));
}
