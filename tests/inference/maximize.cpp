#include <complik/inference/maximize.hpp>
#include <complik/inference/restrict.hpp>
#include <complik/inference/sandwich.hpp>
#include <complik/likelihood/pairwise.hpp>
#include <complik/models/coles_tawn.hpp>
#include <numbers>

#include "inference/toys.hpp"
#include "support/catch.hpp"

namespace maximize_tests {

using namespace toys;

struct poisson_columns {
  static constexpr bool generic = true;
  static auto parameters() {
    return std::array{cl::parameter{"large", cl::domain::positive()},
                      cl::parameter{"small", cl::domain::positive()}};
  }
  static auto joint(const auto& y, const auto& mean) {
    return y[0] * cl::log(mean[0]) - mean[0] + y[1] * cl::log(mean[1]) - mean[1];
  }
};

TEST_CASE("a model without starting values is fitted in any units") {
  const MatrixXd standard = normal_matrix(40, 1, 1);
  const double mean = standard.mean();
  const double sd = std::sqrt((standard.array() - mean).square().mean());
  for (const double unit : {1e-8, 1e-3, 1.0, 1e3, 1e9}) {
    for (const double shift : {0.0, 100.0}) {
      CAPTURE(unit, shift);
      const cl::fit_result fit = cl::maximize(normal_sample(unit * (standard.array() + shift)));
      REQUIRE(fit.converged());
      CHECK_THAT(fit["mean"] / unit, WithinAbs(mean + shift, 1e-6));
      CHECK_THAT(fit["sd"] / unit, WithinRel(sd, 1e-6));
      CHECK(fit.boundary.empty());
    }
  }
}

TEST_CASE("a start is found when phi = 0 is outside the support") {
  const MatrixXd y = 50 + normal_matrix(30, 1, 2).array();
  const cl::fit_result fit = cl::maximize(plain({{"top"}}, y, [](numbers x, numbers theta) {
    const double gap = theta[0] - x[0];  // gamma with shape 3
    return gap > 0 ? 2 * std::log(gap) - gap : -cl::infinity;
  }));
  REQUIRE(fit.converged());
  CHECK_THAT((2 / (fit.estimate[0] - y.array())).mean(), WithinAbs(1, 1e-6));
}

TEST_CASE("a binomial probability near 5e-4 is fitted with numerical derivatives") {
  const MatrixXd counts{{4.0}, {7.0}, {3.0}, {6.0}, {5.0}};
  const auto likelihood =
      plain({{"p", cl::domain::interval(0, 1)}}, counts, [](numbers y, numbers p) {
        return y[0] * std::log(p[0]) + (1e4 - y[0]) * std::log1p(-p[0]);
      });
  const cl::fit_result fit = cl::maximize(likelihood);
  REQUIRE(fit.converged());
  CHECK_THAT(fit["p"], WithinRel(5e-4, 1e-7));
  const auto info = cl::sandwich(likelihood, fit, {.variability = cl::variability::empirical});
  CHECK_THAT(info.standard_error[0], WithinRel(std::sqrt(10.0) / 5e4, 1e-5));
}

TEST_CASE("the highest of an angle's maxima is found, and reported in (-pi, pi]") {
  for (const double top : {-3.1, -1.0, 0.7, 2.0, 3.1}) {
    const cl::fit_result fit = cl::maximize(plain(
        {{"mu", cl::domain::angle()}}, MatrixXd::Constant(1, 1, top), [](numbers y, numbers t) {
          return std::cos(y[0] - t[0]) + 2 * std::cos(2 * (y[0] - t[0]));
        }));
    CHECK_THAT(fit["mu"], WithinAbs(top, 1e-6));
  }
}

TEST_CASE("near independence no point of a grid lies above the Coles-Tawn fit") {
  int several_maxima = 0;
  for (std::uint64_t seed = 1; seed <= 100; ++seed) {
    const cl::any_likelihood likelihood = cl::pairwise_marginal{
        cl::coles_tawn{}, cl::simulate(cl::coles_tawn{}, VectorXd{{0.2, 0.3}},
                                       {.rows = 50, .variables = 2, .seed = seed})};
    double highest = -cl::infinity;
    for (int i = -20; i <= 20; ++i) {
      for (int j = -20; j <= 20; ++j) {
        const VectorXd alpha{{std::exp(0.3 * i), std::exp(0.3 * j)}};
        highest = std::max(highest, likelihood.value(alpha));
      }
    }
    CAPTURE(seed);
    CHECK(cl::maximize(likelihood).value > highest - 1e-4);
    const double from_ones = cl::maximize(likelihood, {.start = VectorXd::Ones(2)}).value;
    several_maxima += from_ones < highest - 0.01 ? 1 : 0;
  }
  CHECK(several_maxima > 0);  // or one start would pass
}

TEST_CASE("random restarts find both labelings of a mixture, and its highest maximum") {
  for (std::uint64_t seed = 1; seed <= 10; ++seed) {
    MatrixXd y = normal_matrix(200, 1, seed);
    for (Index i = 0; i < y.rows(); ++i) {
      y(i) += i % 4 == 0 ? 25 : 20;
    }
    const auto mixture = plain({{"rare"}, {"common"}}, y, [](numbers x, numbers t) {
      const auto kernel = [&](double mean) {
        return std::pow(1 + std::pow(x[0] - mean, 2) / 30, -15);
      };
      return std::log(0.25 * kernel(t[0]) + 0.75 * kernel(t[1]));
    });
    const cl::fit_result fit = cl::maximize(mixture);
    CAPTURE(seed);
    CHECK_THAT(fit.value,
               WithinRel(cl::maximize(mixture, {.start = VectorXd{{25.0, 20.0}}}).value, 1e-9));
    REQUIRE_FALSE(fit.other_maxima.empty());
    CHECK(fit.other_maxima[0]["rare"] < fit.other_maxima[0]["common"]);
  }
}

TEST_CASE("an additive constant does not move a fit") {
  // Poisson columns with means of 1e6 and 4, without their factorials.
  MatrixXd y = normal_matrix(40, 2, 13);
  y.col(0) = (1e6 + 1e3 * y.col(0).array()).round();
  y.col(1) = (4 + 2 * y.col(1).array()).round().max(0);
  const auto positive = cl::domain::positive();
  const cl::fit_result fit = cl::maximize(cl::full_likelihood(poisson_columns{}, y));
  REQUIRE(fit.converged());
  CHECK(fit.boundary.empty());
  CHECK(relative_error(fit.estimate, y.colwise().mean().transpose()) < 1e-7);

  for (const double constant : {0.0, 1e3, -1e7}) {
    const auto shifted = plain({{"mean", positive}}, y.col(1), [=](numbers x, numbers t) {
      return constant + x[0] * std::log(t[0]) - t[0];
    });
    CHECK_THAT(cl::maximize(shifted)["mean"], WithinRel(y.col(1).mean(), 1e-4));
  }
}

TEST_CASE("more parameters than a Hessian can hold are refused at once") {
  std::vector<cl::parameter> many;
  for (int k = 0; k < 174'600; ++k) {
    many.push_back({"t" + std::to_string(k)});
  }
  const auto likelihood =
      plain(many, MatrixXd::Ones(1, 1), [](numbers, numbers t) { return t[0]; });
  CHECK_THROWS_WITH(cl::maximize(likelihood), Says("174600") && Says("limit of 10000"));
}

TEST_CASE("a start on a saddle is left") {
  const auto saddle = plain({{"a"}, {"b"}}, MatrixXd::Ones(1, 1), [](numbers, numbers t) {
    return -1 - t[0] * t[0] - std::pow(t[1] * t[1] - 1, 2);
  });
  const cl::fit_result fit = cl::maximize(saddle, {.start = VectorXd::Zero(2)});
  REQUIRE(fit.converged());
  CHECK_THAT(std::abs(fit["b"]), WithinAbs(1, 1e-6));
}

TEST_CASE("a maximum at either end of a domain is reported by name") {
  const MatrixXd y = normal_matrix(50, 2, 3).array() - 1;
  const auto two_means = [&](auto first_mean) {
    return plain({{"free"}, {"size", cl::domain::positive()}}, y, [=](numbers x, numbers t) {
      return -std::pow(x[0] - t[0], 2) / 2 - std::pow(x[1] - first_mean(t[1]), 2) / 2;
    });
  };
  const cl::fit_result at_zero = cl::maximize(two_means([](double size) { return size; }));
  const cl::fit_result at_infinity = cl::maximize(two_means([](double size) { return 1 / size; }));
  for (const cl::fit_result& fit : {at_zero, at_infinity}) {
    REQUIRE(fit.converged());
    CHECK(fit.boundary == std::vector<Index>{1});
    CHECK_THAT(fit["free"], WithinAbs(y.col(0).mean(), 1e-6));
    CHECK_THAT(joined(fit.warnings), Says("size is on the boundary"));
    CHECK(fit.iterations < 15);
  }
  CHECK(at_zero["size"] < 1e-9);
  CHECK(at_zero.boundary_side[1] == -1);
  CHECK(at_infinity["size"] > 1e6);
  CHECK(at_infinity.boundary_side[1] == 1);
}

TEST_CASE("a start deep on a plateau climbs back to an interior maximum") {
  const auto likelihood = plain({{"size", cl::domain::positive()}}, MatrixXd::Ones(1, 1),
                                [](numbers, numbers t) { return -1 - std::pow(t[0] - 2, 2); });
  const cl::fit_result fit = cl::maximize(likelihood, {.start = VectorXd::Constant(1, 1e-6)});
  CHECK(fit.boundary.empty());
  CHECK_THAT(fit["size"], WithinRel(2.0, 1e-6));
}

TEST_CASE("a flat direction is reported in the parameters' names") {
  MatrixXd y = normal_matrix(30, 4, 4);
  y.col(2) = -0.75 * y.col(0);
  for (const double weight : {1e-9, 1.0, 1e9}) {
    const cl::fit_result fit = cl::maximize(regression(y, false, weight));
    REQUIRE(fit.status == cl::fit_status::not_identified);
    CHECK(fit.concerned == std::vector<Index>{0, 2});
    CHECK(fit.flat_directions.isApprox(MatrixXd{{0.75}, {0.0}, {1.0}}, 1e-8));
    CHECK_THAT(fit.warnings.back(), Says("flat along (b0, b2) = (0.75, 1)"));
    CHECK_THROWS_WITH(cl::sandwich(regression(y, false, weight), fit), Says("not identified"));
  }
}

TEST_CASE("a curved ridge and an unused parameter are found with numerical derivatives") {
  const MatrixXd y = normal_matrix(30, 1, 5).array() + 3;
  const auto positive = cl::domain::positive();
  const cl::fit_result ridge =
      cl::maximize(plain({{"a", positive}, {"b"}}, y,
                         [](numbers x, numbers t) { return -std::pow(x[0] - t[0] * t[1], 2); }));
  REQUIRE(ridge.status == cl::fit_status::not_identified);
  CHECK_THAT(ridge.flat_directions(0, 0) / ridge.flat_directions(1, 0),
             WithinRel(-ridge["a"] / ridge["b"], 1e-3));

  const cl::fit_result unused =
      cl::maximize(plain({{"a"}, {"idle", positive}}, y,
                         [](numbers x, numbers t) { return -std::pow(x[0] - t[0], 2); }));
  CHECK(unused.status == cl::fit_status::not_identified);
  CHECK_THAT(unused.warnings.back(), Says("flat along idle"));
}

TEST_CASE("a quadratic in the calendar year is ill conditioned but identified") {
  MatrixXd y = normal_matrix(60, 4, 6);
  MatrixXd centered = y;
  for (Index i = 0; i < 60; ++i) {
    for (Index k = 0; k < 3; ++k) {
      y(i, k) = std::pow(1960.0 + static_cast<double>(i), k);
      centered(i, k) = std::pow(static_cast<double>(i) - 30, k);
    }
  }
  const cl::fit_result fit = cl::maximize(regression(y));
  REQUIRE(fit.converged());
  CHECK_THAT(fit["b2"], WithinRel(cl::maximize(regression(centered))["b2"], 1e-6));
}

TEST_CASE("separation is reported with the parameters concerned") {
  MatrixXd y = normal_matrix(200, 4, 7);  // intercept, group, covariate, response
  for (Index i = 0; i < 200; ++i) {
    y(i, 0) = 1;
    y(i, 1) = i < 180 ? 1 : 0;
    y(i, 3) = y(i, 3) > 0 || i >= 180 ? 1 : 0;
  }
  const cl::fit_result partial = cl::maximize(regression(y, true));
  CHECK(partial.status == cl::fit_status::unbounded);
  CHECK(partial.concerned == std::vector<Index>{0, 1});
  CHECK_THAT(partial.warnings.back(), Says("separation") && Says("b0, b1"));

  y.col(1) = 1 - y.col(1).array();
  CHECK(cl::maximize(regression(y, true)).concerned == std::vector<Index>{1});
  y.col(3) = (y.col(2).array() > 0).cast<double>();
  CHECK(cl::maximize(regression(y, true)).status == cl::fit_status::unbounded);
}

TEST_CASE("a likelihood that rises without bound has no estimate") {
  const cl::fit_result fit = cl::maximize(normal_sample(MatrixXd::Zero(10, 1)));
  CHECK_FALSE(fit.converged());
}

TEST_CASE("bad input to maximize is refused with its cause and place") {
  const auto likelihood = normal_sample(normal_matrix(10, 1, 8));
  CHECK_THROWS_WITH(cl::maximize(likelihood, {.start = VectorXd{{0.0, -1.0}}}),
                    Says("sd = -1 is outside its domain"));
  CHECK_THROWS_WITH(cl::maximize(likelihood, {.start = VectorXd::Ones(3)}), Says("3 entries"));
  CHECK_THROWS_WITH(cl::maximize(regression(MatrixXd(0, 2))), Says("too few rows"));

  const MatrixXd y{{1.0}, {2.0}, {-1.0}};
  CHECK_THROWS_WITH(
      cl::maximize(plain({{"a"}}, y,
                         [](numbers x, numbers t) { return -std::pow(std::log(x[0]) - t[0], 2); })),
      Says("NaN in row 3"));
  CHECK_THROWS_WITH(cl::maximize(plain({{"a"}}, y,
                                       [](numbers, numbers t) {
                                         return t[0] > 2 ? std::nan("") : -std::pow(t[0] - 3, 2);
                                       })),
                    Says("NaN"));
}

TEST_CASE("running out of iterations is a status, and such a fit has no sandwich") {
  const auto likelihood = normal_sample(normal_matrix(10, 1, 9).array() + 50);
  const cl::fit_result fit = cl::maximize(likelihood, {.max_iterations = 1});
  CHECK(fit.status == cl::fit_status::iteration_limit);
  CHECK_THROWS_WITH(cl::sandwich(likelihood, fit), Says("did not converge"));
}

TEST_CASE("fixing and tying parameters is the regression on the merged columns") {
  const MatrixXd y = normal_matrix(25, 5, 10);
  MatrixXd merged(25, 3);
  merged << y.col(0) + y.col(3), y.col(2), y.col(4) - 0.5 * y.col(1);
  const cl::any_likelihood expected = regression(merged);
  const cl::any_likelihood restricted =
      cl::restrict(regression(y), {.fixed = {{"b1", 0.5}}, .tied = {{"b3", "b0"}}});
  CHECK(cl::list_names(restricted.parameters()) == "b0, b2");

  const VectorXd theta{{0.3, -0.2}};
  CHECK_THAT(restricted.value(theta), WithinRel(expected.value(theta), 1e-13));
  CHECK(restricted.score(theta).isApprox(expected.score(theta), 1e-13));
  CHECK(restricted.hessian(theta).isApprox(expected.hessian(theta), 1e-13));
  cl::request rows{.order = 2, .by_row = true};
  CHECK(restricted.evaluate(theta, rows)
            .row_hessians.isApprox(expected.evaluate(theta, rows).row_hessians, 1e-13));
  rows.directions = normal_matrix(25, 2, 11);
  CHECK(restricted.evaluate(theta, rows)
            .row_products.isApprox(expected.evaluate(theta, rows).row_products, 1e-13));

  rows.directions = normal_matrix(26, 2, 11);
  CHECK_THROWS_WITH(restricted.evaluate(theta, rows), Says("26 x 2"));

  const cl::sandwich_options simulated{.variability = cl::variability::simulated,
                                       .simulations = 20};
  CHECK(distance(cl::sandwich(restricted, cl::maximize(restricted), simulated).covariance,
                 cl::sandwich(expected, cl::maximize(expected), simulated).covariance) < 1e-10);
}

TEST_CASE("restrictions that make no sense are refused") {
  const auto likelihood = normal_sample(normal_matrix(10, 1, 12));
  CHECK_THROWS_WITH(cl::restrict(likelihood, {.fixed = {{"mu", 0.0}}}), Says("mean, sd"));
  CHECK_THROWS_WITH(cl::restrict(likelihood, {.fixed = {{"sd", 0.0}}}), Says("outside its domain"));
  CHECK_THROWS_WITH(cl::restrict(likelihood, {.fixed = {{"sd", 1.0}, {"sd", 2.0}}}), Says("both"));
  CHECK_THROWS_WITH(cl::restrict(likelihood, {.tied = {{"mean", "sd"}}}), Says("domains differ"));
}

}  // namespace maximize_tests
