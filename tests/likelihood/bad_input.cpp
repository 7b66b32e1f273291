#include <complik/likelihood/pairwise.hpp>
#include <stdexcept>

#include "likelihood/user_models.hpp"
#include "support/catch.hpp"

namespace cl = complik;

namespace {

/// A density with a fault at one datum, and a support.
struct faulty {
  bool throws = false;

  static auto parameters() { return std::array{cl::parameter{"rate", cl::domain::positive()}}; }
  static std::string outside_support(double y, cl::Index /*j*/) {
    return y > 0 ? "" : "it must be positive";
  }
  [[nodiscard]] double pair(double x, double y, std::span<const double> theta) const {
    if (x == 13 && throws) {
      throw std::runtime_error("thirteen");
    }
    return x == 13 ? std::nan("") : 2 * std::log(theta[0]) - theta[0] * (x + y);
  }
};

auto build(const Eigen::MatrixXd& y, const cl::pairwise_options& options = {}) {
  return cl::pairwise_marginal(faulty{}, y, options);
}

}  // namespace

TEST_CASE("data of the wrong shape are refused with their sizes") {
  CHECK_THROWS_WITH(build(Eigen::MatrixXd(0, 3)), Says("0 rows and 3 columns"));
  CHECK_THROWS_WITH(build(Eigen::MatrixXd::Ones(5, 1)), Says("1 column"));
  CHECK_THROWS_WITH(build(Eigen::MatrixXd::Ones(1, 20000)), Says("20000 variables are too many"));
  CHECK_THROWS_WITH(build(Eigen::MatrixXd::Constant(4, 2, std::nan(""))),
                    Says("none of the 4 rows"));
  const Eigen::MatrixXd y = Eigen::MatrixXd::Ones(5, 3);
  CHECK_THROWS_WITH(build(y).with_data(y.leftCols(2)), Says("2 columns but the likelihood has 3"));
  CHECK_THROWS_WITH(build(y, {.names = {"a"}}), Says("1 names for 3 columns"));
}

TEST_CASE("a cell outside the support is refused with its place") {
  Eigen::MatrixXd y = Eigen::MatrixXd::Ones(5, 3);
  y(3, 1) = GENERATE(0.0, -2.0, cl::infinity);
  CHECK_THROWS_WITH(build(y), Says("y(3, 1), in row 4, column 2"));
}

TEST_CASE("bad pairs and weights are named") {
  const Eigen::MatrixXd y = Eigen::MatrixXd::Ones(5, 3);
  CHECK_THROWS_WITH(build(y, {.pairs = {{0, 3}}}), Says("no variable 3"));
  CHECK_THROWS_WITH(build(y, {.pairs = {{1, 1}}}), Says("(1, 1)"));
  CHECK_THROWS_WITH(build(y, {.weights = {1, 1}}), Says("2 weights for 3"));
  CHECK_THROWS_WITH(build(y, {.weights = {1, -1, 1}, .names = {"a", "b", "c"}}),
                    Says("columns a and c, is -1"));
  CHECK_THROWS_WITH(build(y, {.weights = {0, 0, 0}}), Says("no component has a positive weight"));
}

TEST_CASE("outside the domain the value is minus infinity and derivatives are refused") {
  const auto likelihood = build(Eigen::MatrixXd::Ones(5, 3));
  CHECK(likelihood.value(Eigen::VectorXd{{-1.0}}) == -cl::infinity);
  CHECK_THROWS_WITH(likelihood.score(Eigen::VectorXd{{-1.0}}), Says("rate = -1 is outside"));
  CHECK_THROWS_WITH(likelihood.value(Eigen::VectorXd::Ones(2)), Says("2 entries but there are 1"));
}

TEST_CASE("a function of doubles is not called for a pair that has a missing cell") {
  const Eigen::MatrixXd y{{13, std::nan("")}, {1, 2}};
  CHECK(cl::pairwise_marginal(faulty{.throws = true}, y).value(Eigen::VectorXd{{1.0}}) == -3);
}

TEST_CASE("a fault in a density reaches the caller, from whichever thread met it") {
  Eigen::MatrixXd y = Eigen::MatrixXd::Ones(100000, 2);
  y(99990, 0) = 13;
  const Eigen::VectorXd rate{{2.0}};
  CHECK_THROWS_WITH(build(y).value(rate), Says("NaN in row 99991") && Says("rate = 2"));
  CHECK_THROWS_WITH(cl::pairwise_marginal(faulty{.throws = true}, y).value(rate), "thirteen");
}
