#include <complik/likelihood/full_conditional.hpp>
#include <complik/likelihood/pairwise.hpp>
#include <complik/models/equicorrelated_information.hpp>
#include <complik/models/ising.hpp>
#include <complik/models/multivariate_normal.hpp>
#include <complik/models/von_mises.hpp>

#include "support/reference_table.hpp"

namespace cl = complik;
using support::check_row;
using support::check_value;
using support::for_each_row;
using support::reference_row;

TEST_CASE("the Ising conditional matches its table") {
  for_each_row("ising_conditional.csv", [](const reference_row& row) {
    // The spin, two neighbors that cancel, and as many more as their sum takes.
    const double sum = row["neighbour_sum"];
    const Eigen::Index p = 3 + static_cast<Eigen::Index>(std::abs(sum));
    Eigen::MatrixXd y = Eigen::MatrixXd::Constant(1, p, sum < 0 ? -1 : 1);
    y(0) = row["s"];
    y(1) = -y(2);
    check_row(
        cl::full_conditional(cl::ising{.homogeneous = true}, y, {.weights = support::only(0, p)}),
        row.vector({"field", "beta"}), row["logpdf"], row.vector({"d_field", "d_beta"}));
  });
}

TEST_CASE("the p-variate sine model matches the tables of one and two angles") {
  for_each_row("von_mises.csv", [](const reference_row& row) {
    check_row(cl::full_conditional(cl::von_mises{}, row.data({"x"})), row.vector({"kappa", "mu"}),
              row["logpdf"], row.vector({"d_kappa", "d_mu"}));
  });
  for_each_row("sine_von_mises_conditional.csv", [](const reference_row& row) {
    check_row(cl::full_conditional(cl::von_mises{}, row.data({"x", "y"}), {.weights = {0, 1}}),
              Eigen::VectorXd{{1, row["kappa2"], row["lambda"], row["mu1"], row["mu2"]}},
              row["logpdf"],
              Eigen::VectorXd{{0, row["d_kappa2"], row["d_lambda"], row["d_mu1"], row["d_mu2"]}});
  });
}

TEST_CASE("the normal pair matches its table") {
  for_each_row("normal_pair.csv", [](const reference_row& row) {
    check_row(cl::pairwise_marginal(cl::multivariate_normal{}, row.data({"y1", "y2"})),
              row.vector({"mu1", "sigma1", "mu2", "sigma2", "rho"}), row["logpdf"],
              row.vector({"d_mu1", "d_sigma1", "d_mu2", "d_sigma2", "d_rho"}));
  });
}

TEST_CASE("the equicorrelated normal's expected information matches its table") {
  for_each_row("equicorrelated_information.csv", [](const reference_row& row) {
    const cl::equicorrelated_information found(static_cast<Eigen::Index>(row["q"]), row["rho"]);
    check_value(found.full.sensitivity, row["fisher"]);
    check_value(found.full.variability, row["fisher"]);
    check_value(found.pairwise.sensitivity, row["h_pairwise"]);
    check_value(found.pairwise.variability, row["j_pairwise"]);
    check_value(found.conditional.sensitivity, row["h_conditional"]);
    check_value(found.conditional.variability, row["j_conditional"]);
  });
}
