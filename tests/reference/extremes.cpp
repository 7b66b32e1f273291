#include <complik/likelihood/full_conditional.hpp>
#include <complik/likelihood/pairwise.hpp>
#include <complik/models/coles_tawn.hpp>
#include <complik/models/logistic.hpp>

#include "support/reference_table.hpp"

namespace cl = complik;
using support::check_row;
using support::for_each_row;
using support::reference_row;

TEST_CASE("the Coles-Tawn pair matches its table") {
  for_each_row("coles_tawn_pair.csv", [](const reference_row& row) {
    check_row(cl::pairwise_marginal(cl::coles_tawn{}, row.data({"y1", "y2"})),
              row.vector({"alpha1", "alpha2"}), row["logpdf"],
              row.vector({"d_alpha1", "d_alpha2"}));
  });
}

TEST_CASE("the logistic pair matches its table") {
  for_each_row("logistic_pair.csv", [](const reference_row& row) {
    const Eigen::MatrixXd y = row.data({"y1", "y2"});
    const Eigen::VectorXd alpha = row.vector({"alpha"});
    const Eigen::VectorXd slope = row.vector({"d_alpha"});
    check_row(cl::pairwise_marginal(cl::logistic{}, y), alpha, row["logpdf"], slope);
    check_row(cl::full_likelihood(cl::logistic{}, y), alpha, row["logpdf"], slope);
  });
}

TEST_CASE("the full logistic density matches its table") {
  for_each_row("logistic_full.csv", [](const reference_row& row) {
    check_row(cl::full_likelihood(cl::logistic{}, row.list("y")), row.vector({"alpha"}),
              row["logpdf"], row.vector({"d_alpha"}));
  });
}

TEST_CASE("the logistic conditional matches its table") {
  for_each_row("logistic_conditional.csv", [](const reference_row& row) {
    const Eigen::MatrixXd y = row.list("y");
    check_row(cl::full_conditional(cl::logistic{}, y, {.weights = support::only(0, y.cols())}),
              row.vector({"alpha"}), row["logpdf"], row.vector({"d_alpha"}));
  });
}
