#include <complik/inference/maximize.hpp>
#include <complik/inference/sandwich.hpp>
#include <complik/io/csv.hpp>
#include <complik/likelihood/full_conditional.hpp>
#include <complik/models/ising.hpp>
#include <complik/models/von_mises.hpp>
#include <numbers>

#include "support/data.hpp"
#include "support/derivatives.hpp"
#include "support/random_input.hpp"

namespace cl = complik;
using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

namespace {

/// The exponent of the Ising density with all pairs coupled.
double ising_exponent(const VectorXd& theta, const VectorXd& spins) {
  double sum = theta.head(spins.size()).dot(spins);
  for (const auto& [j, k, entry] : cl::all_couplings(spins.size(), spins.size())) {
    sum += theta[entry] * spins[j] * spins[k];
  }
  return sum;
}

/// The exponent of the sine density.
double sine_exponent(const VectorXd& theta, const VectorXd& angles) {
  const Index p = angles.size();
  const Eigen::ArrayXd centered = angles - theta.tail(p);
  double sum = (theta.head(p).array() * centered.cos()).sum();
  for (const auto& [j, k, entry] : cl::all_couplings(p, p)) {
    sum += theta[entry] * std::sin(centered[j]) * std::sin(centered[k]);
  }
  return sum;
}

/// A score has mean zero under the model, so this tests a simulator against the density.
void check_unbiased_score(const cl::any_likelihood& likelihood, const VectorXd& theta) {
  const MatrixXd scores = likelihood.row_scores(theta);
  for (Index k = 0; k < theta.size(); ++k) {
    INFO(likelihood.parameters()[k].name);
    CHECK(std::abs(scores.col(k).sum()) < 4.2 * scores.col(k).norm());
  }
}

/// A user's field in doubles: normal variables with precision matrix diag(tau) - coupling.
struct gaussian_chain {
  static std::array<cl::parameter, 3> parameters() {
    return {cl::parameter{"tau", cl::domain::positive()}, {"mu"}, {"coupling"}};
  }
  static std::array<Index, 2> own_parameters(Index, Index) { return {0, 1}; }
  static std::vector<cl::coupling> couplings(Index) { return {{0, 1, 2}, {1, 2, 2}}; }
  static double statistic(double y, const std::array<double, 2>& own) { return y - own[1]; }
  static double given(double y, double predictor, const std::array<double, 2>& own) {
    return (std::log(own[0]) - own[0] * cl::square(y - own[1] - predictor / own[0])) / 2;
  }
};

}  // namespace

TEST_CASE("the Ising conditionals are ratios of the joint probabilities, in either coding") {
  const VectorXd theta = support::normal_vector(15, 0.4, 1);
  const MatrixXd y = cl::simulate(cl::ising{}, theta, {.rows = 300, .variables = 5});
  const std::vector<double> weights{1, 0.5, 0, 2, 1};
  double expected = 0;
  for (Index i = 0; i < y.rows(); ++i) {
    for (Index j = 0; j < 5; ++j) {
      VectorXd turned = y.row(i);
      turned[j] *= -1;
      expected -=
          weights[j] *
          std::log1p(std::exp(ising_exponent(theta, turned) - ising_exponent(theta, y.row(i))));
    }
  }
  const cl::full_conditional spins{cl::ising{}, y, {.weights = weights}};
  CHECK_THAT(spins.value(theta), WithinRel(expected, 1e-13));
  support::check_derivatives(spins, theta);
  const MatrixXd bits =
      cl::simulate(cl::ising{.zero_one = true}, theta, {.rows = 300, .variables = 5});
  CHECK(bits == y.cwiseMax(0));
  support::check_same(cl::full_conditional{cl::ising{}, bits, {.weights = weights}}, spins, theta);
}

TEST_CASE("the sine conditionals are the joint density normalized in one angle") {
  const Index p = GENERATE(1, 4, 9);
  const VectorXd theta = support::sine_theta(p, 0.5, 2);
  const MatrixXd y = cl::simulate(cl::von_mises{}, theta, {.rows = 270, .variables = p});
  double expected = 0;
  for (Index i = 0; i < y.rows(); ++i) {
    for (Index j = 0; j < p; ++j) {
      VectorXd x = y.row(i);
      const double here = sine_exponent(theta, x);
      double integral = 0;
      for (int node = 0; node < 40; ++node) {
        x[j] = node * std::numbers::pi / 20;
        integral += std::exp(sine_exponent(theta, x) - here) * std::numbers::pi / 20;
      }
      expected -= std::log(integral);
    }
  }
  CHECK_THAT(cl::full_conditional(cl::von_mises{}, y).value(theta), WithinRel(expected, 1e-12));
  support::check_derivatives(cl::full_conditional(cl::von_mises{}, support::with_gaps(y, 0.002)),
                             theta);
}

TEST_CASE("a missing spin removes its own conditional and its neighbors'") {
  const cl::ising chain{.edges = {{0, 1}, {2, 1}, {2, 3}}, .homogeneous = true};
  const VectorXd theta{{0.2, -0.4}};
  const double gap = std::nan("");
  const cl::full_conditional gapped{chain, MatrixXd{{gap, 1, 0, 1}, {1, gap, gap, 0}}};
  const cl::full_conditional whole{chain, MatrixXd{{1, 1, 0, 1}}, {.weights = {0, 0, 1, 1}}};
  CHECK_THAT(gapped.value(theta), WithinRel(whole.value(theta), 1e-14));
  CHECK(gapped.rows_left_out() == 1);
  support::check_derivatives(
      cl::full_conditional{
          chain, support::with_gaps(cl::simulate(chain, theta, {.rows = 90, .variables = 4}), 0.1)},
      theta);
}

TEST_CASE("a user's field of doubles is evaluated and differentiated") {
  const cl::full_conditional likelihood{gaussian_chain{}, MatrixXd{{1.0, 2.0, 4.0}}};
  const VectorXd theta{{2, 1, 0.5}};  // residuals -1/4, 1/4 and 11/4
  CHECK_THAT(likelihood.value(theta), WithinRel(1.5 * std::log(2) - 123.0 / 16, 1e-14));
  CHECK_THAT(likelihood.score(theta)[2], WithinRel(-0.25 + 0.75 + 2.75, 1e-8));
}

TEST_CASE("the exact Ising simulator draws each state as often as it should") {
  const VectorXd theta = support::normal_vector(10, 0.4, 3);
  const Index n = 40000;
  const cl::weighted_rows seen =
      cl::distinct_rows(cl::simulate(cl::ising{}, theta, {.rows = n, .variables = 4}));
  REQUIRE(seen.y.rows() == 16);
  Eigen::ArrayXd expected(16);
  for (Index k = 0; k < 16; ++k) {
    expected[k] = std::exp(ising_exponent(theta, seen.y.row(k)));
  }
  expected *= n / expected.sum();
  CHECK(((seen.weights.array() - expected).square() / expected).sum() < 37.7);  // 99.9% point
}

TEST_CASE("the Gibbs simulator gives an Ising chain its exact correlations") {
  cl::ising chain{.homogeneous = true};
  for (Index j = 0; j < 24; ++j) {
    chain.edges.emplace_back(j, j + 1);
  }
  const MatrixXd y = cl::simulate(chain, VectorXd{{0, 0.4}}, {.rows = 4000, .variables = 25});
  for (const Index lag : {1, 2, 3}) {
    const double mean = y.leftCols(25 - lag).cwiseProduct(y.rightCols(25 - lag)).mean();
    CHECK_THAT(mean, WithinAbs(std::pow(std::tanh(0.4), lag), 0.015));  // four standard errors
  }
  const VectorXd theta{{0.3, -0.3}};
  check_unbiased_score(
      cl::full_conditional(chain, cl::simulate(chain, theta, {.rows = 2000, .variables = 25})),
      theta);
}

TEST_CASE("the Gibbs simulator gives three angles the moments that quadrature does") {
  const VectorXd theta{{4, 3, 5, 2.5, -1.5, 1, 0, 0, 0}};
  const auto products = [](const VectorXd& x) {
    return Eigen::Array4d(std::cos(x[0]), std::cos(x[2]), std::sin(x[0]) * std::sin(x[1]),
                          std::sin(x[1]) * std::sin(x[2]));
  };
  Eigen::Array4d exact = Eigen::Array4d::Zero();
  double mass = 0;
  for (int node = 0; node < 24 * 24 * 24; ++node) {
    const VectorXd x = Eigen::Vector3i(node % 24, node / 24 % 24, node / 576).cast<double>() *
                       std::numbers::pi / 12;
    mass += std::exp(sine_exponent(theta, x));
    exact += std::exp(sine_exponent(theta, x)) * products(x);
  }
  const MatrixXd y = cl::simulate(cl::von_mises{}, theta, {.rows = 10000, .variables = 3});
  Eigen::Array4d mean = Eigen::Array4d::Zero();
  for (Index i = 0; i < y.rows(); ++i) {
    mean += products(y.row(i)) / 10000;
  }
  CHECK((mean - exact / mass).abs().maxCoeff() < 0.012);  // each has a standard error below 0.003
  check_unbiased_score(cl::full_conditional(cl::von_mises{}, y), theta);
}

TEST_CASE("one angle is the von Mises distribution, and degrees are refused") {
  const MatrixXd degrees{{350}, {355}, {0}, {5}, {10}};
  CHECK_THROWS_WITH(cl::maximize(cl::full_conditional(cl::von_mises{}, degrees)), Says("degrees"));
  const cl::fit_result fit =
      cl::maximize(cl::full_conditional(cl::von_mises{}, degrees * std::numbers::pi / 180));
  CHECK_THAT(fit["kappa_1"], WithinAbs(66.05, 0.005));
  CHECK_THAT(fit["mu_1"], WithinAbs(0, 1e-9));
}

TEST_CASE("fits of both fields lie within their standard errors of the truth") {
  const auto check_fit = [](const cl::any_likelihood& likelihood, const VectorXd& truth) {
    const cl::fit_result fit = cl::maximize(likelihood);
    REQUIRE(fit.converged());
    const cl::sandwich_result info = cl::sandwich(likelihood, fit);
    const Eigen::ArrayXd z = (fit.estimate - truth).array() / info.standard_error.array();
    CHECK(z.abs().maxCoeff() < 4);
    CHECK_THAT(z.square().mean(), WithinAbs(1, 0.6));
    CHECK(std::ssize(likelihood.default_prior()) == truth.size());
  };
  const VectorXd angles = support::sine_theta(9, 0.4, 4);
  check_fit(cl::full_conditional(cl::von_mises{}, cl::simulate(cl::von_mises{}, angles,
                                                               {.rows = 2000, .variables = 9})),
            angles);
  const VectorXd spins = support::normal_vector(55, 0.25, 5);
  check_fit(cl::full_conditional(cl::ising{},
                                 cl::simulate(cl::ising{}, spins, {.rows = 2000, .variables = 10})),
            spins);
}

TEST_CASE("bad Ising input is refused with its place") {
  const MatrixXd y{{1, 0}, {0, 1}, {1, 1}};
  CHECK_THROWS_WITH(cl::full_conditional(cl::ising{}, MatrixXd{{1, 0}, {2, 1}}),
                    Says("row 2, column 1"));
  CHECK_THROWS_WITH(cl::maximize(cl::full_conditional(cl::ising{}, MatrixXd{{1, 0}, {-1, 1}})),
                    Says("both 0 (row 1, column 2) and -1 (row 2, column 1)"));
  CHECK_THROWS_WITH(cl::full_conditional(cl::ising{.edges = {{0, 2}}}, y), Says("(0, 2)"));
  CHECK_THROWS_WITH(cl::full_conditional(cl::ising{.edges = {{0, 1}, {1, 0}}}, y), Says("twice"));
}

TEST_CASE("two spins that never show one combination are reported as separated") {
  MatrixXd y =
      cl::simulate(cl::ising{}, support::normal_vector(10, 0.2, 6), {.rows = 400, .variables = 4});
  y.col(1) = y.col(1).cwiseMax(y.col(0));
  const cl::fit_result fit = cl::maximize(cl::full_conditional(cl::ising{}, y));
  CHECK(fit.status == cl::fit_status::unbounded);
  CHECK_THAT(fit.warnings.back(), Says("field_1, field_2, beta_1_2;"));
}

TEST_CASE("the complete House votes are separated in three couplings", "[data]") {
  const cl::table file = cl::read_csv(support::data_path("house_votes_1984.csv"));
  const std::vector<std::string> votes(file.names().begin() + 1, file.names().end());
  const MatrixXd y = file.numbers(votes);
  for (Index i = 0; i < y.rows(); ++i) {  // the cause: nobody opposes vote 5 to both 4 and 6
    CHECK((y.row(i).hasNaN() || y(i, 4) == y(i, 3) || y(i, 4) == y(i, 5)));
  }
  const cl::fit_result fit = cl::maximize(cl::full_conditional(cl::ising{}, y, {.names = votes}));
  CHECK(fit.status == cl::fit_status::unbounded);
  CHECK_THAT(fit.warnings.front(), Says("203 of 435 rows"));
  CHECK_THAT(fit.warnings.back(), Says(": beta_V4_V5, beta_V4_V6, beta_V5_V6;"));
}

TEST_CASE("rotating the 8TIM angles does not change which maximum is found", "[data]") {
  const MatrixXd angles =
      cl::read_csv(support::data_path("tim8_dihedrals.csv")).numbers({"phi", "psi"});
  const cl::model_likelihood<cl::bivariate_von_mises> pair =
      cl::full_conditional(cl::bivariate_von_mises{}, angles);
  const double highest = cl::maximize(pair).value;
  for (const double turn : {0.0, 0.7, 2.0, 4.5}) {
    const MatrixXd turned = angles.array() + turn;
    CHECK_THAT(cl::maximize(cl::full_conditional(cl::von_mises{}, turned)).value,
               WithinRel(highest, 1e-9));
  }
}

TEST_CASE("the starts find the highest maximum of diffuse angles with two modes") {
  const VectorXd theta{{0.3, 0.2, 0.4, 3, -2, 0.5, 1, -2, 3}};
  const cl::full_conditional likelihood{
      cl::von_mises{},
      cl::simulate(cl::von_mises{.sweeps = 100}, theta,
                   {.rows = 100, .variables = 3, .seed = GENERATE(1U, 2U, 3U, 4U, 5U)})};
  CHECK(likelihood.starts().size() == 19);
  const cl::fit_result fit = cl::maximize(likelihood);
  CHECK(fit.converged());
  CHECK(fit.value >= cl::maximize(likelihood, {.start = theta}).value - 1e-5);
}
