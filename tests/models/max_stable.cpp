#include <complik/likelihood/full_conditional.hpp>
#include <complik/likelihood/joint_margins.hpp>
#include <complik/likelihood/pairwise.hpp>
#include <complik/models/brown_resnick.hpp>
#include <complik/models/censored.hpp>
#include <complik/models/coles_tawn.hpp>
#include <complik/models/extremal_t.hpp>
#include <complik/models/logistic.hpp>
#include <complik/models/schlather.hpp>
#include <complik/models/smith.hpp>

#include "support/derivatives.hpp"
#include "support/frequencies.hpp"

namespace cl = complik;

namespace {

cl::sites four_sites() {
  return cl::sites::planar(Eigen::MatrixXd{{0, 0}, {1, 0.2}, {-0.5, 2}, {3, -1}});
}

/// Holds a model's simulator to exp(-V) for every pair, its density to the mixed derivative of
/// exp(-V), and its derivatives to differences.
template <class Model>
void check_max_stable(const Model& model, const Eigen::VectorXd& theta) {
  const Eigen::MatrixXd y = cl::simulate(model, theta, {.rows = 20000, .variables = 4, .seed = 5});
  REQUIRE(y.allFinite());
  for (cl::Index j = 1; j < 4; ++j) {
    for (cl::Index i = 0; i < j; ++i) {
      INFO("pair " << i << ", " << j);
      const auto below = [&](double a, double b) {
        return std::exp(-model.exponent(theta, i, j, a, b));
      };
      for (const auto& [a, b] : {std::pair{1.0, 1.0}, {0.7, 3.0}, {4.0, 1.5}}) {
        support::check_frequency((y.col(i).array() <= a && y.col(j).array() <= b).count(), y.rows(),
                                 below(a, b));
      }
      const Eigen::MatrixXd point =
          Eigen::MatrixXd::NullaryExpr(1, 4, [&](cl::Index k) { return k == i ? 1.3 : 0.9; });
      const double h = 1e-4;  // the mixed difference is then good to about 1e-8
      const double density = (below(1.3 + h, 0.9 + h) - below(1.3 + h, 0.9 - h) -
                              below(1.3 - h, 0.9 + h) + below(1.3 - h, 0.9 - h)) /
                             (4 * h * h);
      CHECK_THAT(std::exp(cl::pairwise_marginal(model, point, {.pairs = {{i, j}}}).value(theta)),
                 WithinAbs(density, 1e-6));
    }
  }
  support::check_derivatives(cl::pairwise_marginal(model, support::with_gaps(y.topRows(40), 0.1)),
                             theta);
}

}  // namespace

TEST_CASE("the Coles-Tawn simulator, density and derivatives agree") {
  check_max_stable(cl::coles_tawn{}, GENERATE(Eigen::VectorXd{{4, 2, 0.4, 1}},
                                              Eigen::VectorXd{{0.01, 30, 0.3, 200}}));
  // The corrected (4.2) of Pauli, Racugno and Ventura, as evd's pbvevd gives it.
  CHECK_THAT(std::exp(-cl::coles_tawn{}.exponent(Eigen::VectorXd{{2.0, 5.0}}, 0, 1, 1.5, 0.7)),
             WithinRel(0.224569743320095, 1e-12));
}

TEST_CASE("the Coles-Tawn likelihood levels off smoothly as an alpha runs to either end") {
  const Eigen::MatrixXd y =
      cl::simulate(cl::coles_tawn{}, Eigen::VectorXd{{3.0, 0.7}}, {.rows = 50});
  const cl::pairwise_marginal likelihood(cl::coles_tawn{}, y);
  const auto at = [](double alpha) { return Eigen::VectorXd{{alpha, 0.7}}; };
  // The likelihood goes like alpha log alpha near 0, and like 1/alpha near infinity.
  const auto slope = [&](double alpha) { return likelihood.score(at(alpha))[0]; };
  CHECK_THAT(slope(1e-10) - slope(1e-9), WithinRel(slope(1e-8) - slope(1e-7), 1e-3));
  CHECK_THAT(1e18 * likelihood.score(at(1e9))[0],
             WithinRel(1e12 * likelihood.score(at(1e6))[0], 1e-3));
  CHECK_THAT(likelihood.value(at(1e68)), WithinRel(likelihood.value(at(1e15)), 1e-11));
  CHECK_THAT(likelihood.value(at(1e15)), WithinRel(likelihood.value(at(1e11)), 1e-11));
}

TEST_CASE("the logistic simulator, densities and derivatives agree") {
  check_max_stable(cl::logistic{}, Eigen::VectorXd{{GENERATE(0.2, 0.9)}});
}

TEST_CASE("the logistic model holds at the ends of its range") {
  const cl::pairwise_marginal far(cl::logistic{}, Eigen::MatrixXd{{1000.0, 1000.0}});
  CHECK_THAT(far.value(Eigen::VectorXd{{0.005}}), WithinAbs(-16.81379, 1e-5));
  for (const double alpha : {0.001, 0.5, 0.999999, 1.0}) {
    const Eigen::MatrixXd y =
        cl::simulate(cl::logistic{}, Eigen::VectorXd{{alpha}}, {.rows = 40000, .variables = 3});
    CHECK(y.allFinite());
    support::check_frequency((y.array() <= 1).rowwise().all().count(), y.rows(),
                             std::exp(-std::pow(3, alpha)));
  }
}

TEST_CASE("logistic conditionals marginalize missing cells, and hold for hundreds of variables") {
  const Eigen::VectorXd alpha{{0.6}};
  const Eigen::MatrixXd y = cl::simulate(cl::logistic{}, alpha, {.rows = 30, .variables = 300});
  const Eigen::MatrixXd gaps = support::with_gaps(y.leftCols(5), 0.4);
  support::check_derivatives(cl::full_conditional(cl::logistic{}, gaps), alpha);
  support::check_derivatives(cl::full_likelihood(cl::logistic{}, y), alpha);

  const double gap = std::nan("");
  const cl::full_conditional two(cl::logistic{}, Eigen::MatrixXd{{2.0, gap, 0.5, gap}});
  const cl::pairwise_conditional pair(cl::logistic{}, Eigen::MatrixXd{{2.0, 0.5}});
  support::check_same(two, pair, alpha);
}

TEST_CASE("the Husler-Reiss family's simulators, densities and derivatives agree") {
  check_max_stable(cl::brown_resnick(four_sites()), Eigen::VectorXd{{2.0, 1.2}});
  check_max_stable(cl::brown_resnick(four_sites(), {.anisotropic = true}),
                   Eigen::VectorXd{{2, 0.7, 0.5, -1}});
  check_max_stable(cl::smith(four_sites()), Eigen::VectorXd{{3.0, 1.0, 2.0}});
  check_max_stable(cl::husler_reiss{}, Eigen::VectorXd{{1, 1.2, 0.9, 1.4, 1.3, 1.1}});
}

TEST_CASE("the Schlather and extremal-t simulators, densities and derivatives agree") {
  const cl::correlation family = GENERATE(cl::correlation::powered_exponential,
                                          cl::correlation::whittle_matern, cl::correlation::cauchy);
  check_max_stable(cl::schlather(four_sites(), {.correlation = family}),
                   Eigen::VectorXd{{2.0, 1.3}});
  check_max_stable(
      cl::extremal_t(four_sites(), {.correlation = family, .nugget = true, .anisotropic = true}),
      Eigen::VectorXd{{3, 0.8, 0.3, -0.4, 0.1, 4.5}});
}

TEST_CASE("each correlation function has its textbook form") {
  const double h = GENERATE(1e-4, 0.3, 2.0, 15.0);
  const double smooth = GENERATE(0.15, 0.5, 1.0, 1.9);
  const cl::sites two = cl::sites::planar(Eigen::MatrixXd{{0.0}, {3 * h}});
  const auto check = [&](cl::correlation family, double rho) {
    const cl::schlather model(two, {.correlation = family, .nugget = true});
    CHECK_THAT(model.exponent(Eigen::VectorXd{{3, smooth, 0.2}}, 0, 1, 1, 1),
               WithinRel(1 + std::sqrt((1 - 0.8 * rho) / 2), 1e-12));
  };
  check(cl::correlation::powered_exponential, std::exp(-std::pow(h, smooth)));
  check(cl::correlation::cauchy, std::pow(1 + h * h, -smooth));
  check(cl::correlation::whittle_matern,
        2 * std::pow(h / 2, smooth) * std::cyl_bessel_k(smooth, h) / std::tgamma(smooth));
}

TEST_CASE("an anisotropic Brown-Resnick process with smooth 2 is Smith's") {
  const Eigen::VectorXd theta{{1.5, 2, 0.5, -1}};
  const auto [ratio, angle] = cl::ellipse_of(0.5, -1);
  const double along = 1.5 * 1.5 * ratio / 2;
  const double across = 1.5 * 1.5 / ratio / 2;
  const double c = std::cos(angle);
  const double s = std::sin(angle);
  const Eigen::VectorXd covariance{
      {along * c * c + across * s * s, (along - across) * c * s, along * s * s + across * c * c}};
  const cl::brown_resnick model(four_sites(), {.anisotropic = true});
  const Eigen::MatrixXd y = cl::simulate(model, theta, {.rows = 10, .variables = 4});
  const cl::pairwise_marginal storms(cl::smith(four_sites()), y);
  CHECK_THAT(cl::pairwise_marginal(model, y).value(theta),
             WithinRel(storms.value(covariance), 1e-12));
  CHECK(storms.value(Eigen::VectorXd{{1.0, 2.0, 1.0}}) == -cl::infinity);
}

TEST_CASE("no theta that a sampler may propose gives NaN or a spuriously high likelihood") {
  const Eigen::MatrixXd y = cl::simulate(cl::brown_resnick(four_sites()),
                                         Eigen::VectorXd{{2.0, 1.0}}, {.rows = 20, .variables = 4});
  cl::generator random = cl::make_generator(3);
  const auto check = [&](const auto& model) {
    const cl::pairwise_marginal likelihood(model, y);
    for (int trial = 0; trial < 200; ++trial) {
      const Eigen::VectorXd phi =
          Eigen::VectorXd::NullaryExpr(std::ssize(likelihood.parameters()), [&] {
            const double reach = cl::draw_uniform(random) < 0.4 ? 1 : 100;
            return reach * (2 * cl::draw_uniform(random) - 1);
          });
      INFO(phi.transpose());
      CHECK(likelihood.value(cl::natural(likelihood.parameters(), phi)) < 0);
    }
  };
  check(cl::coles_tawn{});
  check(cl::logistic{});
  check(cl::brown_resnick(four_sites()));
  check(cl::smith(four_sites()));
  check(cl::schlather(four_sites(), {.correlation = cl::correlation::cauchy}));
  check(cl::extremal_t(four_sites(), {.correlation = cl::correlation::whittle_matern}));
}

TEST_CASE("unit Frechet models refuse other data") {
  Eigen::MatrixXd y =
      cl::simulate(cl::logistic{}, Eigen::VectorXd{{0.5}}, {.rows = 40, .variables = 3});
  CHECK_NOTHROW(cl::pairwise_marginal(cl::logistic{}, y).check_data());
  const Eigen::MatrixXd millimeters = 30 + 8 * y.array().log();
  CHECK_THROWS_WITH(cl::pairwise_marginal(cl::logistic{}, millimeters).check_data(),
                    Says("not on the unit Frechet scale") && Says("rank_margins"));
  CHECK_THROWS_WITH(cl::pairwise_marginal(cl::brown_resnick(four_sites()), y),
                    Says("4 sites but the data have 3"));
  y(6, 2) = GENERATE(0.0, -1.0, cl::infinity);
  CHECK_THROWS_WITH(cl::pairwise_marginal(cl::logistic{}, y), Says("row 7, column 3"));
}

TEST_CASE("a censored pair is the distribution function, differentiated in what exceeds") {
  const Eigen::VectorXd alpha{{3.0, 0.6}};
  const cl::censored model(cl::coles_tawn{}, Eigen::VectorXd{{2.0, 3.0}});
  const auto term = [&](double a, double b) {
    return std::exp(cl::pairwise_marginal(model, Eigen::MatrixXd{{a, b}}).value(alpha));
  };
  const auto below = [&](double a, double b) {
    return std::exp(-model.exponent(alpha, 0, 1, a, b));
  };
  const double h = 1e-5;
  CHECK_THAT(term(0.4, 3), WithinRel(below(2, 3), 1e-13));
  for (const double y : {3.1, 40.0}) {
    CHECK_THAT(term(y, 1), WithinRel((below(y + h, 3) - below(y - h, 3)) / (2 * h), 1e-6));
    CHECK_THAT(term(1, y), WithinRel((below(2, y + h) - below(2, y - h)) / (2 * h), 1e-6));
  }
  CHECK_THAT(
      std::log(term(5, 4)),
      WithinRel(cl::pairwise_marginal(cl::coles_tawn{}, Eigen::MatrixXd{{5.0, 4.0}}).value(alpha),
                1e-13));

  const Eigen::MatrixXd y = cl::simulate(model, alpha, {.rows = 400});
  const cl::pairwise_marginal high(cl::censored(cl::coles_tawn{}, cl::frechet_quantile(0.9)),
                                   support::with_gaps(y, 0.05));
  support::check_derivatives(high, alpha);
  CHECK_NOTHROW(high.check_data());
  CHECK_THROWS_WITH(high.with_data(y.array() + 30).check_data(), Says("exceeds the threshold"));
}

TEST_CASE("joint margins are the Frechet likelihood of the transformed data times the Jacobians") {
  const cl::Index rows = GENERATE(7, 300);
  const Eigen::VectorXd year = Eigen::VectorXd::LinSpaced(rows, -1, 2);
  const Eigen::VectorXd height{{0.1, 0.5, -0.3, 0.9}};
  const cl::brown_resnick model(four_sites());
  const cl::joint_margins blank(model, support::with_gaps(Eigen::MatrixXd::Ones(rows, 4), 0.15),
                                {.location = {.times = {{"year", year}}, .by_site = true},
                                 .log_scale = {.sites = {{"height", height}}},
                                 .shape = {.times = {{"year", year}}},
                                 .pairwise = {.weights = {1, 2, 0, 1, 0.5, 1}}});
  CHECK(cl::list_names(blank.parameters()) ==
        "range, smooth, location_1, location_2, location_3, location_4, location_year, log_scale, "
        "log_scale_height, shape, shape_year");
  const Eigen::VectorXd theta{{2, 1.1, 20, 22, 19, 25, 1.5, 1.2, 0.3, 0.05, 0.1}};
  cl::generator random = cl::make_generator(2);
  const auto likelihood = blank.with_data(blank.simulate(theta, random));

  Eigen::MatrixXd z(rows, 4);
  Eigen::MatrixXd log_jacobian(rows, 4);
  for (cl::Index i = 0; i < rows; ++i) {
    for (cl::Index j = 0; j < 4; ++j) {
      const double sigma = std::exp(1.2 + 0.3 * height[j]);
      const double xi = 0.05 + 0.1 * year[i];
      const double t = (likelihood.data()(i, j) - theta[2 + j] - 1.5 * year[i]) / sigma;
      z(i, j) = std::exp(std::abs(xi) < 1e-12 ? t : std::log1p(xi * t) / xi);
      log_jacobian(i, j) = (1 - xi) * std::log(z(i, j)) - std::log(sigma);
    }
  }
  double expected =
      cl::pairwise_marginal(model, z, {.weights = {1, 2, 0, 1, 0.5, 1}}).value(theta.head(2));
  const Eigen::MatrixXd weight{{0, 1, 2, 0}, {1, 0, 1, 0.5}, {2, 1, 0, 1}, {0, 0.5, 1, 0}};
  for (cl::Index k = 0; k < rows * 16; ++k) {
    const cl::Index i = k / 16;
    const bool both = !std::isnan(z(i, k % 4) + z(i, k / 4 % 4));
    expected += both ? weight(k % 16) * log_jacobian(i, k % 4) : 0;
  }
  CHECK_THAT(likelihood.value(theta), WithinRel(expected, 1e-11));
  support::check_derivatives(likelihood, theta);

  Eigen::VectorXd bounded_above = theta;
  bounded_above[9] = -5;
  CHECK(likelihood.value(bounded_above) == -cl::infinity);
  CHECK_THROWS_WITH(cl::joint_margins(model, z, {.shape = {.sites = {{"year", year}}}}),
                    Says("the covariate year has") && Says("needs one a column"));
}
