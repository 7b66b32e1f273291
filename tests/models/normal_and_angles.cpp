#include <complik/likelihood/full_conditional.hpp>
#include <complik/likelihood/pairwise.hpp>
#include <complik/models/bivariate_von_mises.hpp>
#include <complik/models/equicorrelated_normal.hpp>
#include <numbers>

#include "support/derivatives.hpp"
#include "support/frequencies.hpp"

namespace cl = complik;

TEST_CASE("equicorrelated draws have the orthant probability of their correlation") {
  const double rho = GENERATE(-0.45, 0.0, 0.8);
  const cl::equicorrelated_normal model{.free_variance = true, .free_mean = true};
  const Eigen::MatrixXd y =
      cl::simulate(model, Eigen::VectorXd{{rho, 4, 10}}, {.rows = 50000, .variables = 3});
  support::check_frequency((y.array() < 10).rowwise().all().count(), y.rows(),
                           0.125 + 3 * std::asin(rho) / (4 * std::numbers::pi));
  support::check_frequency((y.col(1).array() < 12).count(), y.rows(), 0.8413447460685429);
  const cl::equicorrelated_normal standard;
  CHECK_THROWS_WITH(standard.check_scale(y, {"a", "b", "c"}),
                    Says("column a is not standard normal"));
}

TEST_CASE("the moment that the equicorrelated model holds fixed is checked, and no other") {
  const cl::equicorrelated_normal both{.free_variance = true, .free_mean = true};
  const cl::equicorrelated_normal centered{.free_variance = true};
  const cl::equicorrelated_normal unit{.free_mean = true};
  const auto check = [&](const cl::equicorrelated_normal& model, double variance, double mean,
                         cl::Index rows) {
    Eigen::MatrixXd y = cl::simulate(both, Eigen::VectorXd{{0.5, variance, mean}}, {.rows = rows});
    y(0, 0) = std::nan("");
    model.check_scale(y, {"a", "b"});
  };
  CHECK_THROWS_WITH(check(centered, 4, 10, 50), Says("column a has mean"));
  CHECK_THROWS_WITH(check(unit, 25, 10, 50), Says("column a has variance"));
  CHECK_THROWS_WITH(check(unit, 0.01, 10, 50), Says("column a has variance"));
  for (const cl::Index rows : {1, 2, 12, 5000}) {
    CHECK_NOTHROW(check(centered, 1e6, 0, rows));
    CHECK_NOTHROW(check(unit, 1, 1e6, rows));
    CHECK_NOTHROW(check(both, 25, 1e6, rows));
    // A slight misfit is not another scale, however many rows show it.
    CHECK_NOTHROW(check(centered, 1, 0.2, rows));
    CHECK_NOTHROW(check(unit, 1.1, 10, rows));
  }
  // These would bias rho by 0.1 or more.
  CHECK_THROWS_WITH(check(centered, 1, 0.5, 5000), Says("has mean"));
  CHECK_THROWS_WITH(check(unit, 1.5, 10, 5000), Says("has variance"));
}

TEST_CASE("condensed rows keep the digits of nearly collinear data far from zero") {
  const cl::equicorrelated_normal model{.free_variance = true, .free_mean = true};
  const Eigen::VectorXd theta{{1 - 1e-9, 1, 100}};
  const cl::full_likelihood likelihood(model,
                                       cl::simulate(model, theta, {.rows = 2000, .variables = 5}));
  CHECK_THAT(likelihood.value(theta),
             WithinRel(likelihood.evaluate(theta, {.by_row = true}).value, 1e-9));
}

TEST_CASE("sine draws fall in boxes as often as the density says") {
  const Eigen::VectorXd theta =
      GENERATE(Eigen::VectorXd{{2, 2, 1.6, 0.5, -2}}, Eigen::VectorXd{{0, 1, -4, 3, 0}},
               Eigen::VectorXd{{300, 200, 400, 0, 1}});
  const cl::bivariate_von_mises model;
  const Eigen::MatrixXd y = cl::simulate(model, theta, {.rows = 40000, .seed = 9});
  constexpr cl::Index cells = 300;  // the midpoint rule is then good to 1e-4
  Eigen::MatrixXd grid(cells * cells, 2);
  for (const double start : {-2.5, -1.0, 0.3}) {
    for (cl::Index i = 0; i < cells; ++i) {
      for (cl::Index j = 0; j < cells; ++j) {
        grid(i * cells + j, 0) = start + 2 * (static_cast<double>(i) + 0.5) / cells;
        grid(i * cells + j, 1) = start + 2.5 * (static_cast<double>(j) + 0.5) / cells;
      }
    }
    const Eigen::VectorXd logs =
        cl::full_likelihood(model, grid).evaluate(theta, {.by_row = true}).row_values;
    const auto inside = y.col(0).array() > start && y.col(0).array() < start + 2 &&
                        y.col(1).array() > start && y.col(1).array() < start + 2.5;
    support::check_frequency(inside.count(), y.rows(), logs.array().exp().mean() * 5);
  }
}

TEST_CASE("the sine model's likelihoods have consistent derivatives, and drop incomplete rows") {
  const cl::bivariate_von_mises model;
  const Eigen::VectorXd theta =
      GENERATE(Eigen::VectorXd{{2, 0.5, -1.6, 0.5, -2}}, Eigen::VectorXd{{900, 15, 70, 1, 2}});
  Eigen::MatrixXd y = cl::simulate(model, theta, {.rows = 30});
  y(4, 1) = std::nan("");
  const cl::full_conditional conditionals(model, y);
  support::check_derivatives(conditionals, theta);
  support::check_derivatives(cl::full_likelihood(model, y), theta);
  support::check_same(cl::pairwise_conditional(model, y), conditionals, theta, 1e-9);
  CHECK(conditionals.rows_left_out() == 1);
}

TEST_CASE("the sine model holds at extreme and at zero concentration") {
  const cl::full_likelihood at_mode(cl::bivariate_von_mises{}, Eigen::MatrixXd{{1.0, 2.0}});
  CHECK_THAT(at_mode.value(Eigen::VectorXd{{400, 400, 0, 1, 2}}), WithinAbs(4.15296, 1e-5));
  CHECK(at_mode.score(Eigen::VectorXd{{400, 400, 0, 1, 2}}).allFinite());
  CHECK_THAT(at_mode.value(Eigen::VectorXd{{0, 1, 1, 1, 2}}), WithinAbs(-3.022081, 1e-6));
  // The normal limit, whose precision matrix has determinant 0.75e24.
  const Eigen::VectorXd sharp{{1e12, 1e12, 5e11, 0, 0}};
  CHECK_THAT(at_mode.with_data(Eigen::MatrixXd::Zero(1, 2)).value(sharp),
             WithinAbs(0.5 * std::log(0.75e24) - cl::log_two_pi, 1e-9));

  const Eigen::MatrixXd y = cl::simulate(cl::bivariate_von_mises{},
                                         Eigen::VectorXd{{1e12, 1e12, 0, 0, 0}}, {.rows = 100000});
  CHECK_THAT(1e12 * y.col(0).array().square().mean(), WithinAbs(1, 0.02));
  CHECK_THAT(1e12 * y.col(1).array().square().mean(), WithinAbs(1, 0.02));
}

TEST_CASE("degrees are not taken for radians") {
  const Eigen::MatrixXd y{{350, 1}, {355, 2}, {0, 3}, {5, 1}, {10, 2}};
  CHECK_THROWS_WITH(cl::full_likelihood(cl::bivariate_von_mises{}, y).check_data(),
                    Says("degrees"));
  CHECK_THROWS_WITH(cl::full_likelihood(cl::bivariate_von_mises{}, Eigen::MatrixXd::Zero(4, 3)),
                    Says("3 columns"));
}
