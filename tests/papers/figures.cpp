// The reproduction's curves against tables computed independently: the equicorrelated ones as exact
// rationals, the von Mises ones by quadrature on 128 x 128 nodes.

#include <complik/bayes/approximations.hpp>
#include <complik/io/csv.hpp>

#include "../../examples/reproduce/curves.hpp"
#include "support/data.hpp"
#include "support/derivatives.hpp"

namespace cl = complik;
using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

namespace {

MatrixXd curve_table(const std::string& file, const std::vector<std::string>& columns) {
  return cl::read_csv(support::reference_path(file)).numbers(columns);
}

void check_curve(const MatrixXd& found, const MatrixXd& expected) {
  CHECK((found - expected).cwiseAbs().maxCoeff() < 1e-8);
}

}  // namespace

TEST_CASE("the efficiencies of Section 5.4 and the lines of Fig. 2 match their tables") {
  const MatrixXd table =
      curve_table(GENERATE("equicorrelated_efficiency.csv", "equicorrelated_efficiency_fine.csv"),
                  {"q", "rho", "efficiency_pairwise", "efficiency_conditional", "lambda_pairwise",
                   "lambda_conditional"});
  REQUIRE(table.rows() >= 36);
  for (Index i = 0; i < table.rows(); ++i) {
    INFO(table.row(i));
    const auto q = static_cast<Index>(table(i, 0));
    check_curve(reproduce::equicorrelated_efficiency(q, table(i, 1)), table.row(i).tail(4));
    const cl::equicorrelated_information exact(q, table(i, 1));
    CHECK_THAT(exact.pairwise.godambe() / exact.full.godambe(), WithinAbs(table(i, 2), 1e-8));
  }
}

TEST_CASE("neither the pairwise nor the full conditional estimator dominates") {
  const auto pairs_win = [](Index p, double rho) {
    const Eigen::RowVector4d efficiency = reproduce::equicorrelated_efficiency(p, rho);
    return efficiency[0] > efficiency[1];
  };
  CHECK(pairs_win(3, 0.72));
  CHECK_FALSE(pairs_win(3, 0.70));
  CHECK(pairs_win(15, 0.115));
  CHECK_FALSE(pairs_win(14, 0.115));
}

TEST_CASE("the efficiency of Fig. 1(a), and its I, H and J, match their table") {
  const MatrixXd table = curve_table(
      "von_mises_efficiency.csv", {"kappa", "lambda", "efficiency", "i_kk", "i_kl", "i_ll", "h_kk",
                                   "h_kl", "h_ll", "j_kk", "j_kl", "j_ll"});
  REQUIRE(table.rows() == 80);
  for (Index i = 0; i < table.rows(); ++i) {
    INFO(table.row(i));
    const auto found = reproduce::sine_efficiency(table(i, 0), table(i, 1));
    const auto matrix_at = [&](Index k) {
      return MatrixXd{{table(i, k), table(i, k + 1)}, {table(i, k + 1), table(i, k + 2)}};
    };
    CHECK_THAT(found.efficiency(), WithinAbs(table(i, 2), 1e-8));
    check_curve(found.full.sensitivity, matrix_at(3));
    check_curve(found.full.variability, matrix_at(3));
    check_curve(found.conditionals.sensitivity, matrix_at(6));
    check_curve(found.conditionals.variability, matrix_at(9));
  }
  CHECK_THAT(reproduce::sine_efficiency(3, 0).efficiency(), WithinAbs(1, 1e-12));
}

TEST_CASE("the densities of Fig. 1(b) match their table") {
  const MatrixXd table =
      curve_table("von_mises_marginal.csv",
                  {"x", "marginal", "matched_von_mises", "matched_kappa", "mean_cosine"});
  const reproduce::sine_marginal found(2, 1.6, table.col(0));
  check_curve(found.exact, table.col(1));
  check_curve(found.matched, table.col(2));
  CHECK_THAT(found.matched_kappa, WithinAbs(table(0, 3), 1e-8));
  CHECK_THAT(found.mean_cosine, WithinAbs(table(0, 4), 1e-8));
}

TEST_CASE("the posterior variances of Fig. 2 agree with a fine grid and center on the line") {
  const Index q = GENERATE(3, 10);
  const double rho = GENERATE(0.1, 0.5, 0.9);
  const cl::equicorrelated_normal model;
  const reproduce::normal_likelihood full = cl::full_likelihood(
      model, cl::simulate(model, VectorXd{{rho}}, {.rows = 30, .variables = q}));
  const Eigen::ArrayXd grid = Eigen::ArrayXd::LinSpaced(4000, 0.5 / 4000, 1 - 0.5 / 4000);
  Eigen::ArrayXd mass = grid.unaryExpr([&](double at) { return full.value(VectorXd{{at}}); });
  mass = (mass - mass.maxCoeff()).exp();
  mass /= mass.sum();
  CHECK_THAT(reproduce::posterior_variance(full, 1),
             WithinRel((mass * (grid - (mass * grid).sum()).square()).sum(), 1e-4));

  VectorXd ratios = reproduce::variance_ratios(q, rho, 201, 1);
  std::sort(ratios.begin(), ratios.end());
  const double line = reproduce::equicorrelated_efficiency(q, rho)[0];
  CHECK((ratios[20] < line && line < ratios[180]));
}

TEST_CASE("quadrature refuses what is not a density on the torus") {
  const reproduce::sine_likelihood twice =
      cl::full_likelihood(cl::bivariate_von_mises{}, MatrixXd::Zero(1, 2), {.weight = 2});
  CHECK_THROWS_WITH(cl::torus_quadrature(twice, VectorXd{{1, 1, 0, 0, 0}}), Says("integrates to"));
}

TEST_CASE("the calibrated posterior of Fig. 1 has the approximations (2.5) and (2.6)") {
  const Index n = GENERATE(30, 3000);
  const cl::equicorrelated_normal model;
  const cl::any_likelihood pairs = reproduce::normal_likelihood(cl::pairwise_marginal(
      model, cl::simulate(model, VectorXd{{0.5}}, {.rows = n, .variables = 10})));
  const cl::fit_result fit = cl::maximize(pairs);
  const double rho = fit.estimate[0];
  const cl::weighted_rows rule = cl::normal_quadrature(
      VectorXd::Zero(10), MatrixXd::Constant(10, 10, rho) + (1 - rho) * MatrixXd::Identity(10, 10));
  const auto calibrated = cl::calibrate(
      pairs, fit, cl::expected_information(pairs, fit.estimate, rule), cl::calibration::magnitude);
  const double lambda = cl::equicorrelated_information(10, rho).pairwise.lambda();

  const cl::laplace laplace(calibrated, cl::priors::uniform(0, 1));
  double mass = 0;
  for (int k = 0; k < 2000; ++k) {
    mass += std::exp(laplace.log_density(VectorXd{{(k + 0.5) / 2000}})) / 2000;
  }
  CHECK_THAT(mass, WithinAbs(1, 1.0 / static_cast<double>(n)));

  const auto normal = cl::normal_approximation(calibrated, cl::priors::normal(0.3, 0.1));
  const double observed = -pairs.hessian(fit.estimate)(0, 0) / lambda;
  CHECK_THAT(normal.precision(0, 0), WithinRel(100 + observed, 1e-6));
  CHECK_THAT(normal.mean[0], WithinRel((30 + observed * rho) / (100 + observed), 1e-6));
}
