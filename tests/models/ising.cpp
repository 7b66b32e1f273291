#include <complik/likelihood/full_conditional.hpp>
#include <complik/models/ising.hpp>

#include "support/catch.hpp"

namespace cl = complik;

TEST_CASE("replicates of binary data are coded as the data are") {
  const Eigen::VectorXd theta{{0.1, -0.2, 0.3}};
  const Eigen::MatrixXd spins = cl::simulate(cl::ising{}, theta, {.rows = 50});
  for (const bool zero_one : {false, true}) {
    for (const double low : {-1.0, 0.0}) {
      const cl::full_conditional likelihood(cl::ising{.zero_one = zero_one}, spins.cwiseMax(low));
      cl::generator random = cl::make_generator(1);
      CHECK(likelihood.simulate(theta, random) == likelihood.data());
    }
  }
}
