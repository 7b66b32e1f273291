#include <complik/bayes/infer.hpp>
#include <complik/likelihood/joint_margins.hpp>
#include <complik/margins/gev_margins.hpp>
#include <complik/margins/ranks.hpp>
#include <complik/margins/two_step.hpp>
#include <complik/models/censored.hpp>
#include <complik/models/logistic.hpp>
#include <optional>

#include "support/catch.hpp"

namespace cl = complik;
using cl::problem;
using Eigen::MatrixXd;

namespace {

MatrixXd frechet(cl::Index rows, cl::Index variables, double alpha = 0.6, std::uint64_t seed = 1) {
  return cl::simulate(cl::logistic{}, Eigen::VectorXd{{alpha}},
                      {.rows = rows, .variables = variables, .seed = seed});
}

/// Gumbel maxima of location 50 and scale 12, rounded to this unit.
MatrixXd millimeters(const MatrixXd& z, double unit = 0.1) {
  return ((50 + 12 * z.array().log()) / unit).round() * unit;
}

template <std::invocable Work>
std::optional<problem> problem_of(const Work& work) {
  try {
    static_cast<void>(work());
  } catch (const cl::input_error& error) {
    return error.code();
  }
  return std::nullopt;
}

std::optional<problem> on_ranks(const MatrixXd& x, const cl::data_checks& checks = {}) {
  return problem_of([&] { return cl::rank_margins(x, {.checks = checks}); });
}

std::optional<problem> as_frechet(const MatrixXd& y) {
  return problem_of([&] { cl::pairwise_marginal(cl::logistic{}, y).check_data(); });
}

}  // namespace

TEST_CASE("the whole unit Frechet law is tested, in any order of the rows") {
  const MatrixXd z = frechet(200, 3);
  CHECK(!as_frechet(z));
  const MatrixXd uniform = (-z.array().inverse()).exp();
  // The first has the right mean of 1/y, and the second the right upper tail.
  MatrixXd y = GENERATE_COPY(MatrixXd(0.9 * z.array().pow(0.3)),
                             MatrixXd((1 - uniform.array()).inverse()), uniform, MatrixXd(3 * z));
  CHECK(as_frechet(y) == problem::not_unit_frechet);
  for (auto column : y.colwise()) {
    std::ranges::sort(column);
  }
  CHECK(problem_of([&] { cl::check_unit_frechet(y, {"a", "b", "c"}); }));
}

TEST_CASE("a trend does not hide that maxima are in their own units") {
  const MatrixXd x = millimeters(frechet(40, 3)).colwise() + Eigen::VectorXd::LinSpaced(40, 0, 150);
  CHECK(as_frechet(x) == problem::not_unit_frechet);
}

TEST_CASE("a censored model tests the law above its threshold, and nothing below") {
  const cl::censored model(cl::logistic{}, 10.0);
  const auto check = [&](const MatrixXd& y) {
    return problem_of([&] { cl::pairwise_marginal(model, y).check_data(); });
  };
  const MatrixXd z = frechet(1000, 2);
  CHECK(!check((z.array() > 10).select(z, 1)));
  CHECK(check(10 * (z.array() / 10).pow(0.2)) == problem::not_unit_frechet);
}

TEST_CASE("codes for missing are found in the raw data under every kind of margins") {
  const double code =
      GENERATE(-9999.0, -999.0, -99.9, 999.9, 9999.0, 99999.9, 32767.0, 1e20, -888.0);
  CAPTURE(code);
  MatrixXd x = millimeters(frechet(50, 3));
  x(7, 1) = code;
  CHECK(on_ranks(x) == problem::missing_code);
  CHECK_THROWS_WITH(cl::gev_margins(x), Says("row 8, column 2") && Says(".missing_codes = false"));
  CHECK(problem_of([&] { return cl::fit_gev(x.col(1)); }) == problem::missing_code);
  CHECK(problem_of([&] { return cl::maximize(cl::joint_margins(cl::logistic{}, x)); }) ==
        problem::missing_code);
  CHECK(!on_ranks(x, {.missing_codes = false}));
}

TEST_CASE("a far value is a code if it is tied, and else an extreme") {
  MatrixXd x = millimeters(frechet(50, 3));
  x(3, 0) = 1234;
  CHECK(!on_ranks(x));
  x(9, 0) = x(20, 0) = 1234;
  CHECK(on_ranks(x) == problem::missing_code);
}

TEST_CASE("repeated rows are found in any order, and in discrete data if pasted whole") {
  const MatrixXd x = millimeters(frechet(60, 4));
  MatrixXd twice(80, 4);
  twice << x, x.middleRows(10, 20).colwise().reverse();
  CHECK(on_ranks(twice) == problem::repeated_rows);
  CHECK(!on_ranks(twice, {.repeated_rows = false}));
  const MatrixXd coarse = millimeters(frechet(100, 3), 20);
  CHECK(!on_ranks(coarse));
  CHECK(on_ranks(coarse.replicate(2, 1)) == problem::repeated_rows);
}

TEST_CASE("constant and copied columns are found among many") {
  MatrixXd x = millimeters(frechet(40, 300));
  CHECK(!on_ranks(x));
  x.col(250) = (x.col(17) / 0.254).array().round() / 100;
  CHECK_THROWS_WITH(cl::rank_margins(x), Says("column 251 is a copy of column 18"));
  CHECK(!on_ranks(x, {.copied_columns = false}));
  x.col(250).setConstant(4);
  CHECK(on_ranks(x) == problem::constant_column);
}

TEST_CASE("a column of totals or means is found at either end of the table") {
  MatrixXd x = millimeters(frechet(50, 5));
  const auto [total, first] = GENERATE(std::pair(0, 1), std::pair(4, 0));
  x.col(total) = x.middleCols(first, 4).rowwise().sum();
  CHECK(on_ranks(x) == problem::copied_column);
  x.col(total) = (x.col(total) * 2.5).array().round() / 10;
  CHECK(on_ranks(x) == problem::copied_column);
  CHECK(!on_ranks(x, {.copied_columns = false}));
}

TEST_CASE("rounded and strongly dependent data pass") {
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    const MatrixXd z = frechet(seed % 2 == 0 ? 30 : 300, 3, seed % 3 == 0 ? 0.1 : 0.7, seed);
    CAPTURE(seed);
    CHECK(!as_frechet(z));
    CHECK(!on_ranks(millimeters(z, seed % 5 == 0 ? 10 : 1)));
  }
}

TEST_CASE("maximize and infer make the checks, each of which can be overruled") {
  const MatrixXd z = frechet(50, 3);
  const cl::pairwise_marginal pasted(cl::logistic{}, z.replicate(2, 1).eval());
  CHECK(problem_of([&] { return cl::maximize(pasted); }) == problem::repeated_rows);
  CHECK(problem_of([&] { return cl::infer(pasted); }) == problem::repeated_rows);
  const double alpha = cl::maximize(cl::pairwise_marginal(cl::logistic{}, z))["alpha"];
  CHECK_THAT(cl::maximize(pasted, {.check_scale = false})["alpha"], WithinRel(alpha, 1e-6));
  CHECK_THAT(cl::infer(pasted, {.draws = 50, .checks = {.repeated_rows = false}}).fit["alpha"],
             WithinRel(alpha, 1e-6));
  // The margins' overrule holds for the fit that uses them.
  const cl::rank_margins margins(pasted.data(), {.checks = {.repeated_rows = false}});
  CHECK(cl::maximize(cl::two_step(cl::logistic{}, margins)).converged());
}

TEST_CASE("from_degrees refuses what conversion would hide") {
  const MatrixXd degrees = Eigen::VectorXd::LinSpaced(36, 10, 360);
  const auto convert = [](const MatrixXd& y) {
    return problem_of([&] { return cl::from_degrees(y); });
  };
  CHECK_THAT(cl::from_degrees(degrees)(17), WithinRel(std::numbers::pi, 1e-15));
  CHECK(convert(cl::from_degrees(degrees)) == problem::already_radians);
  CHECK(convert(degrees / 10) == problem::not_degrees);
  CHECK(convert(degrees * 10) == problem::not_degrees);
  MatrixXd coded = degrees;
  coded(4) = 999;
  CHECK(convert(coded) == problem::missing_code);
  MatrixXd with_calms = MatrixXd::Zero(100, 1);
  with_calms.topRows(72) = degrees.replicate(2, 1);
  CHECK(convert(with_calms) == problem::missing_code);
  CHECK(!convert(with_calms.topRows(74)));
  CHECK(cl::from_degrees(degrees / 10, {.checks = {.scale = false}}).maxCoeff() < 0.63);
}
