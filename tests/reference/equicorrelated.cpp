#include <complik/likelihood/full_conditional.hpp>
#include <complik/likelihood/pairwise.hpp>
#include <complik/models/equicorrelated_normal.hpp>

#include "support/reference_table.hpp"

namespace cl = complik;

namespace {

/// The tables are in sigma and the model in its square.
void check_equicorrelated(const cl::any_likelihood& likelihood, const support::reference_row& row) {
  const double sigma = row["sigma"];
  support::check_row(likelihood, Eigen::VectorXd{{row["rho"], sigma * sigma, row["mu"]}},
                     row["logpdf"],
                     Eigen::VectorXd{{row["d_rho"], row["d_sigma"] / (2 * sigma), row["d_mu"]}});
}

constexpr cl::equicorrelated_normal all_free{.free_variance = true, .free_mean = true};

}  // namespace

TEST_CASE("the equicorrelated normal density matches its table") {
  support::for_each_row("equicorrelated_full.csv", [](const support::reference_row& row) {
    check_equicorrelated(cl::full_likelihood(all_free, row.list("y")), row);
  });
}

TEST_CASE("the equicorrelated normal's pairs match their table") {
  support::for_each_row("equicorrelated_pairwise.csv", [](const support::reference_row& row) {
    check_equicorrelated(cl::pairwise_marginal(all_free, row.list("y")), row);
  });
}

TEST_CASE("the equicorrelated normal's conditional matches its table") {
  support::for_each_row("equicorrelated_conditional.csv", [](const support::reference_row& row) {
    const Eigen::MatrixXd y = row.list("y");
    check_equicorrelated(cl::full_conditional(all_free, y, {.weights = support::only(0, y.cols())}),
                         row);
  });
}
