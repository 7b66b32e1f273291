#include <complik/likelihood/composite.hpp>
#include <complik/likelihood/full_conditional.hpp>
#include <complik/likelihood/weighted_sum.hpp>
#include <complik/models/ising.hpp>

#include "likelihood/user_models.hpp"
#include "support/catch.hpp"
#include "support/derivatives.hpp"

namespace cl = complik;

TEST_CASE("a cell's weight is what a change of its unit costs the log likelihood") {
  const double gap = std::nan("");
  const Eigen::MatrixXd y{{0.1, 0.7, -1}, {gap, 0.3, 0.4}, {2, gap, gap}, {-1, 0.5, 0.2}};
  const user::closed_joint model;
  const cl::pairwise_marginal pairs(user::generic_pairs{}, y, {.weights = {1, 2, 4}});
  const cl::full_conditional conditionals(model, y, {.weights = {1, 0, 3}});
  const std::vector<std::pair<cl::any_likelihood, double>> cases{
      {pairs, 4},
      {cl::pairwise_conditional(user::generic_pairs{}, y, {.weights = {1, 2, 4}}), 8},
      {conditionals, 3},
      {cl::full_likelihood(model, y, {.weight = 0.5}), 0.5},
      {cl::composite_likelihood(model, y, {{{0, 1}, {2}, 2}, {{2}, {}, 0.25}}), 2},
      {cl::weighted_sum({{pairs, 0.5}, {conditionals, -1}}), 2}};
  for (const auto& [likelihood, largest] : cases) {
    CHECK(likelihood.weight() == largest);
    const double change = likelihood.value(Eigen::VectorXd{{0.3, 1, 0}}) -
                          likelihood.with_data(3 * y).value(Eigen::VectorXd{{0.3, 9, 0}});
    CHECK_THAT(change, WithinRel(likelihood.cell_weights().sum() * std::log(3), 1e-12));
  }
  CHECK(pairs.cell_weights() == Eigen::MatrixXd{{3, 5, 6}, {0, 4, 4}, {0, 0, 0}, {3, 5, 6}});
  CHECK(conditionals.cell_weights() == Eigen::MatrixXd{{1, 0, 3}, {0, 0, 3}, {1, 0, 0}, {1, 0, 3}});

  const cl::full_conditional field(cl::ising{.edges = {{0, 1}}},
                                   Eigen::MatrixXd{{1, 0, 1}, {gap, 1, 0}}, {.weights = {1, 2, 3}});
  CHECK(field.cell_weights() == Eigen::MatrixXd{{1, 2, 3}, {0, 0, 3}});
}
