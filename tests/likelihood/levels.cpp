#include <complik/likelihood/full_conditional.hpp>
#include <complik/likelihood/pairwise.hpp>
#include <complik/models/equicorrelated_normal.hpp>

#include "likelihood/user_models.hpp"
#include "support/derivatives.hpp"

namespace cl = complik;
using support::check_same;
using support::distance;

namespace {

constexpr cl::equicorrelated_normal normal{.free_variance = true, .free_mean = true};
const Eigen::VectorXd normal_theta{{0.4, 2.0, -1.0}};

Eigen::MatrixXd normal_rows(cl::Index rows, cl::Index variables) {
  return cl::simulate(normal, normal_theta, {.rows = rows, .variables = variables, .seed = 3});
}

}  // namespace

TEST_CASE("a generic functor gives the built-in model's likelihood at every size") {
  const cl::Index rows = GENERATE(1, 3, 17, 300, 5000);
  const double gaps = GENERATE(0.0, 0.2);
  const Eigen::MatrixXd y = support::with_gaps(normal_rows(rows, 7), gaps);
  check_same(cl::pairwise_marginal(user::generic_pairs{}, y), cl::pairwise_marginal(normal, y),
             normal_theta);
  check_same(cl::pairwise_conditional(user::generic_pairs{}, y),
             cl::pairwise_conditional(normal, y), normal_theta);
}

TEST_CASE("pairs and conditionals follow from a closed model's joint density") {
  const Eigen::MatrixXd y = support::with_gaps(normal_rows(90, 5), GENERATE(0.0, 0.3));
  const cl::full_conditional_options weighted{.weights = {1, 0, 2, 0.5, 1}};
  check_same(cl::full_likelihood(user::closed_joint{}, y), cl::full_likelihood(normal, y),
             normal_theta);
  check_same(cl::full_conditional(user::closed_joint{}, y, weighted),
             cl::full_conditional(normal, y, weighted), normal_theta);
  check_same(cl::pairwise_conditional(user::closed_joint{}, y), cl::pairwise_conditional(normal, y),
             normal_theta);
  support::check_derivatives(cl::full_conditional(normal, y, weighted), normal_theta);
}

TEST_CASE("numerical derivatives are accurate whatever the units") {
  const double unit = GENERATE(1e-6, 1.0, 1e6);
  const Eigen::MatrixXd y = unit * support::with_gaps(normal_rows(40, 4), 0.1);
  const Eigen::VectorXd theta{{0.4, 2 * unit * unit, GENERATE(0.0, -1.0) * unit}};
  const Eigen::VectorXd sizes{{1, unit * unit, unit}};
  const cl::pairwise_marginal numerical(user::of_doubles{}, y);
  const cl::pairwise_marginal exact(normal, y);
  const auto scaled = [&](const Eigen::MatrixXd& hessian) -> Eigen::MatrixXd {
    return sizes.asDiagonal() * hessian * sizes.asDiagonal();
  };
  CHECK_THAT(numerical.value(theta), WithinRel(exact.value(theta), 1e-12));
  CHECK(distance(numerical.row_scores(theta) * sizes.asDiagonal(),
                 exact.row_scores(theta) * sizes.asDiagonal()) < 1e-8);
  CHECK(distance(scaled(numerical.hessian(theta)), scaled(exact.hessian(theta))) < 1e-7);
}

TEST_CASE("staged locals give each pair its own parameters, with lanes over rows or over pairs") {
  const cl::Index rows = GENERATE(1, 2, 45);
  const Eigen::MatrixXd y = support::with_gaps(normal_rows(rows, 9), 0.1);
  const Eigen::VectorXd theta{{3.0, 1.5, -0.5}};
  double expected = 0;
  for (cl::Index row = 0; row < rows; ++row) {
    for (cl::Index i = 0; i < 9; ++i) {
      for (cl::Index j = i + 1; j < 9; ++j) {
        const double rho = std::exp(static_cast<double>(i - j) / 3);
        const double term = user::normal_pair(y(row, i), y(row, j), rho, 2.25, -0.5);
        expected += std::isnan(term) ? 0 : term;
      }
    }
  }
  const cl::pairwise_marginal likelihood(user::staged_series{}, y);
  CHECK_THAT(likelihood.value(theta), WithinRel(expected, 1e-13));
  support::check_derivatives(likelihood, theta);
}

TEST_CASE("results do not depend on the number of threads") {
  const Eigen::MatrixXd y = GENERATE(normal_rows(30000, 4), normal_rows(40, 120));
  const cl::pairwise_marginal likelihood(user::staged_series{}, y);
  const Eigen::VectorXd theta{{3.0, 1.5, -0.5}};
  const cl::request wanted{.order = 2, .by_row = GENERATE(false, true)};
  const auto on = [&](int threads) {
    return cl::with_threads(threads, [&] { return likelihood.evaluate(theta, wanted); });
  };
  const cl::evaluation one = on(1);
  const cl::evaluation four = on(4);
  CHECK(one.value == four.value);
  CHECK(one.hessian == four.hessian);
  CHECK(one.row_hessians == four.row_hessians);
  support::check_derivatives(likelihood, theta);
}

TEST_CASE("weights and chosen pairs are a weighted sum of single pairs") {
  const Eigen::MatrixXd y = support::with_gaps(normal_rows(50, 4), 0.2);
  const cl::pairwise_marginal chosen(normal, y,
                                     {.pairs = {{2, 0}, {1, 3}, {0, 1}}, .weights = {2, 0.5, 0}});
  const auto alone = [&](cl::Index i, cl::Index j) {
    return cl::pairwise_marginal(user::generic_pairs{}, y, {.pairs = {{i, j}}}).value(normal_theta);
  };
  CHECK_THAT(chosen.value(normal_theta), WithinRel(2 * alone(0, 2) + 0.5 * alone(1, 3), 1e-13));
  CHECK_THAT(chosen.involving(3).value(normal_theta), WithinRel(0.5 * alone(1, 3), 1e-13));
}

TEST_CASE("a closed model conditions on the cells that a row has") {
  const double gap = std::nan("");
  const Eigen::MatrixXd y{{0.3, gap, -1.0, 2.0}, {gap, gap, gap, gap}};
  const cl::full_conditional likelihood(normal, y);
  const cl::full_conditional without(normal, Eigen::MatrixXd{{0.3, -1.0, 2.0}});
  CHECK_THAT(likelihood.value(normal_theta), WithinRel(without.value(normal_theta), 1e-14));
  CHECK(likelihood.rows_left_out() == 1);
  CHECK_THAT(likelihood.warnings().at(0), Says("1 of 2 rows were left out"));
  CHECK(likelihood.row_scores(normal_theta).row(1).isZero(0));
}

TEST_CASE("a likelihood outlives its arguments, and simulates with its own gaps") {
  const auto likelihood = [] {
    return cl::pairwise_marginal(normal, support::with_gaps(normal_rows(20, 3), 0.2));
  }();
  cl::generator random = cl::make_generator(1);
  const Eigen::MatrixXd drawn = likelihood.simulate(normal_theta, random);
  CHECK((drawn.array().isNaN() == likelihood.data().array().isNaN()).all());
  check_same(likelihood.with_data(drawn), cl::pairwise_marginal(user::generic_pairs{}, drawn),
             normal_theta);
}
