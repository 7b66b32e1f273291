#include <complik/bayes/predictive.hpp>
#include <complik/likelihood/joint_margins.hpp>
#include <complik/models/coles_tawn.hpp>
#include <complik/models/logistic.hpp>

#include "support/catch.hpp"
#include "support/derivatives.hpp"

namespace cl = complik;

namespace {

Eigen::MatrixXd gumbel_columns(cl::Index rows, cl::Index variables, double alpha,
                               std::uint64_t seed = 1) {
  return cl::simulate(cl::logistic{}, Eigen::VectorXd{{alpha}},
                      {.rows = rows, .variables = variables, .seed = seed})
      .array()
      .log();
}

void check_sharing(const Eigen::MatrixXd& x, const cl::joint_margins_options& options = {},
                   const cl::data_checks& checks = {}) {
  cl::joint_margins(cl::logistic{}, x, options).check_data(checks);
}

}  // namespace

TEST_CASE("joint margins refuse to share a location or a scale that plainly differs") {
  const cl::linear_predictor each{.by_site = true};
  Eigen::MatrixXd x = gumbel_columns(45, 2, 0.6);
  x.col(0).array() += 4;
  CHECK_THROWS_WITH(check_sharing(x),
                    Says("one location, but column 1 is plainly larger than column 2") &&
                        Says(".by_site = true"));
  CHECK_THROWS_WITH(check_sharing(x, {.log_scale = each}), Says("one location"));
  CHECK_NOTHROW(check_sharing(x, {.location = each}));
  CHECK_NOTHROW(check_sharing(x, {}, {.scale = false}));

  x = gumbel_columns(150, 3, 0.6);
  x.col(2) *= 4;
  CHECK_THROWS_WITH(check_sharing(x, {.location = each}),
                    Says("column 3 is plainly more spread out"));
  CHECK_NOTHROW(check_sharing(x, {.log_scale = each}));
}

TEST_CASE("columns that do share a margin pass, whatever their dependence, trend and gaps") {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    const auto rows = static_cast<cl::Index>(20 + 3 * seed);
    const Eigen::VectorXd time = Eigen::VectorXd::LinSpaced(rows, 0, 5);
    Eigen::MatrixXd x =
        seed % 2 == 0 ? gumbel_columns(rows, 6, 0.05 + 0.0047 * static_cast<double>(seed), seed)
                      : cl::simulate(cl::coles_tawn{}, Eigen::VectorXd{{0.3, 9}},
                                     {.rows = rows, .seed = seed})
                            .array()
                            .log()
                            .matrix()
                            .eval();
    x.colwise() += time;
    x.col(0).head(rows / 2).setConstant(std::nan(""));
    CHECK_NOTHROW(
        check_sharing(support::with_gaps(x, 0.05, seed), {.location = {.times = {{"t", time}}}}));
  }
}

TEST_CASE("joint margins take their trend out of the data") {
  const Eigen::VectorXd time = Eigen::VectorXd::LinSpaced(9, 0, 8);
  const Eigen::MatrixXd log_z = gumbel_columns(9, 2, 0.5);
  const Eigen::MatrixXd x = log_z.colwise() + 2 * time;
  const cl::joint_margins raw(cl::logistic{}, x, {.location = {.times = {{"t", time}}}});
  const Eigen::VectorXd theta{{0.5, 0, 2, 0, 0}};
  CHECK(support::distance(raw.model().frechet(x, theta), log_z.array().exp().matrix()) < 1e-12);
  CHECK_THROWS_WITH(raw.model().frechet(x, theta.head(4)), Says("4 entries"));
  CHECK_THROWS_WITH(raw.model().frechet(x.topRows(3), theta), Says("9 rows"));
}

TEST_CASE("predictions from joint margins take the time covariates in turn") {
  const Eigen::VectorXd time = Eigen::VectorXd::LinSpaced(47, 0, 46);
  const cl::joint_margins raw(cl::logistic{}, gumbel_columns(47, 2, 0.5),
                              {.location = {.times = {{"t", time}}}});
  // With so small a scale, a prediction is its location: 10 + 2 t.
  const cl::draws sample(raw.parameters(),
                         Eigen::RowVectorXd{{0.5, 10, 2, -20, 0}}.replicate(100, 1));
  for (const cl::Index rows : {1, 47, 150, 4700}) {
    const Eigen::MatrixXd y = cl::predict(raw.model(), sample, {.rows = rows, .variables = 2});
    const Eigen::MatrixXd expected = (10 + 2 * time.array()).replicate(100, 2).topRows(rows);
    CHECK(support::distance(y, expected) < 1e-8);
  }
  CHECK_THROWS_WITH(cl::predict(raw.model(), sample, {.rows = 5, .variables = 3}),
                    Says("those of 2 variables, not 3"));
}
