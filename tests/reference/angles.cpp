#include <complik/likelihood/full_conditional.hpp>
#include <complik/likelihood/pairwise.hpp>
#include <complik/models/bivariate_von_mises.hpp>

#include "support/reference_table.hpp"

namespace cl = complik;
using support::check_row;
using support::check_slope;
using support::check_value;
using support::for_each_row;
using support::reference_row;

TEST_CASE("the Bessel functions match their table") {
  for_each_row("bessel.csv", [](const reference_row& row) {
    const auto scaled = cl::log_scaled_bessel_i0(cl::dual<double, 1, 2>::variable(row["x"], 0));
    check_value(scaled.parts[0], row["log_i0_minus_x"]);
    check_value(-scaled.parts[1], row["one_minus_ratio"]);
    check_slope(scaled.parts[2], row["d_ratio"]);
    check_value(cl::bessel_ratio(row["x"]), row["ratio"]);
  });
}

TEST_CASE("a sine conditional without interaction matches the von Mises table") {
  for_each_row("von_mises.csv", [](const reference_row& row) {
    check_row(cl::full_conditional(cl::bivariate_von_mises{}, Eigen::MatrixXd{{row["x"], 0.0}},
                                   {.weights = {1, 0}}),
              Eigen::VectorXd{{row["kappa"], 1, 0, row["mu"], 0}}, row["logpdf"],
              Eigen::VectorXd{{row["d_kappa"], 0, 0, row["d_mu"], 0}});
  });
}

TEST_CASE("the sine density matches its table") {
  for_each_row("sine_von_mises.csv", [](const reference_row& row) {
    const Eigen::MatrixXd y = row.data({"x", "y"});
    const Eigen::VectorXd theta = row.vector({"kappa1", "kappa2", "lambda", "mu1", "mu2"});
    const Eigen::VectorXd slopes =
        row.vector({"d_kappa1", "d_kappa2", "d_lambda", "d_mu1", "d_mu2"});
    check_row(cl::full_likelihood(cl::bivariate_von_mises{}, y), theta, row["logpdf"], slopes);
    check_row(cl::pairwise_marginal(cl::bivariate_von_mises{}, y), theta, row["logpdf"], slopes);
  });
}

TEST_CASE("the sine conditional matches its table") {
  for_each_row("sine_von_mises_conditional.csv", [](const reference_row& row) {
    check_row(
        cl::full_conditional(cl::bivariate_von_mises{}, row.data({"x", "y"}), {.weights = {0, 1}}),
        Eigen::VectorXd{{1, row["kappa2"], row["lambda"], row["mu1"], row["mu2"]}}, row["logpdf"],
        Eigen::VectorXd{{0, row["d_kappa2"], row["d_lambda"], row["d_mu1"], row["d_mu2"]}});
  });
}

TEST_CASE("the sine marginal and normalizer match their tables") {
  using model = cl::bivariate_von_mises;
  using number = cl::dual<double, 4, 1>;
  const auto theta_of = [](const reference_row& row, double mu1) {
    return std::array{number::variable(row["kappa1"], 0), number::variable(row["kappa2"], 1),
                      number::variable(row["lambda"], 2), number::variable(mu1, 3), number(0.0)};
  };
  for_each_row("sine_von_mises_marginal.csv", [&](const reference_row& row) {
    const auto theta = theta_of(row, row["mu1"]);
    const number found =
        model::margin(model::prepare(row["x"]), 0, theta, model::pair_constants(theta));
    check_value(found.parts[0], row["logpdf"]);
    const Eigen::VectorXd slopes = row.vector({"d_kappa1", "d_kappa2", "d_lambda", "d_mu1"});
    for (int k = 0; k < 4; ++k) {
      check_slope(found.parts[1 + k], slopes[k]);
    }
  });
  for_each_row("sine_von_mises_normaliser.csv", [&](const reference_row& row) {
    const auto theta = theta_of(row, 0);
    const number found = model::pair_constants(theta).log_normalizer + theta[0] + theta[1];
    check_value(found.parts[0], row["log_c"]);
    const Eigen::VectorXd slopes = row.vector({"d_kappa1", "d_kappa2", "d_lambda"});
    for (int k = 0; k < 3; ++k) {
      check_slope(found.parts[1 + k], slopes[k]);
    }
  });
}
