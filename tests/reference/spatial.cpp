#include <complik/likelihood/pairwise.hpp>
#include <complik/models/brown_resnick.hpp>
#include <complik/models/extremal_t.hpp>
#include <complik/models/schlather.hpp>
#include <complik/models/smith.hpp>

#include "support/reference_table.hpp"

namespace cl = complik;
using support::check_row;
using support::for_each_row;
using support::reference_row;

namespace {

cl::sites lag_apart(double h1, double h2) {
  return cl::sites::planar(Eigen::MatrixXd{{0, 0}, {h1, h2}});
}

// The tables go down to rho = -1, which no correlation function here reaches, so these two models
// give the processes' pairs a free rho.

struct free_schlather : cl::schlather_pair {
  static auto parameters() { return std::array{cl::parameter{"rho", cl::domain::interval(-1, 1)}}; }
  static auto pair_locals(const auto& theta, const auto& /*none*/) {
    return std::array{(1.0 - theta[0]) / (1.0 + theta[0])};
  }
};

struct free_extremal_t : cl::extremal_t_pair {
  static auto parameters() {
    return std::array{free_schlather::parameters()[0], cl::parameter{"nu", cl::domain::positive()}};
  }
  static auto pair_locals(const auto& theta, const auto& none) {
    return std::array{free_schlather::pair_locals(theta, none)[0], theta[1]};
  }
};

}  // namespace

TEST_CASE("the Husler-Reiss pair matches its table") {
  for_each_row("husler_reiss_pair.csv", [](const reference_row& row) {
    check_row(cl::pairwise_marginal(cl::husler_reiss{}, row.data({"y1", "y2"})), row.vector({"a"}),
              row["logpdf"], row.vector({"d_a"}));
  });
}

TEST_CASE("the Brown-Resnick pair matches its table") {
  for_each_row("brown_resnick_pair.csv", [](const reference_row& row) {
    check_row(
        cl::pairwise_marginal(cl::brown_resnick(lag_apart(row["h"], 0)), row.data({"y1", "y2"})),
        row.vector({"range", "smooth"}), row["logpdf"], row.vector({"d_range", "d_smooth"}));
  });
}

TEST_CASE("the Smith pair matches its table") {
  for_each_row("smith_pair.csv", [](const reference_row& row) {
    check_row(
        cl::pairwise_marginal(cl::smith(lag_apart(row["h1"], row["h2"])), row.data({"y1", "y2"})),
        row.vector({"cov11", "cov12", "cov22"}), row["logpdf"],
        row.vector({"d_cov11", "d_cov12", "d_cov22"}));
  });
}

TEST_CASE("the Schlather pair matches its table") {
  for_each_row("schlather_pair.csv", [](const reference_row& row) {
    check_row(cl::pairwise_marginal(cl::max_stable<free_schlather>{}, row.data({"y1", "y2"})),
              row.vector({"rho"}), row["logpdf"], row.vector({"d_rho"}));
  });
}

TEST_CASE("the extremal-t pair matches its table") {
  for_each_row("extremal_t_pair.csv", [](const reference_row& row) {
    check_row(cl::pairwise_marginal(cl::max_stable<free_extremal_t>{}, row.data({"y1", "y2"})),
              row.vector({"rho", "nu"}), row["logpdf"], row.vector({"d_rho", "d_nu"}));
  });
}
