// A calibrated posterior from a density of one's own: the bivariate normal with unit variances.

#include <complik/complik.hpp>
#include <iostream>

namespace cl = complik;

struct correlated {
  static constexpr bool generic = true;  // so derivatives are exact and rows run on SIMD lanes
  static auto parameters() { return std::array{cl::parameter{"rho", cl::domain::interval(-1, 1)}}; }
  static auto pair(auto x, auto y, const auto& theta) {
    const auto rho = theta[0];
    const auto rest = 1 - rho * rho;
    return -cl::log_two_pi - cl::log(rest) / 2 - (x * x - 2 * rho * x * y + y * y) / (2 * rest);
  }
};

int main() {
  const Eigen::MatrixXd y = cl::simulate(cl::equicorrelated_normal{}, Eigen::VectorXd{{0.5}},
                                         {.rows = 30, .variables = 10, .seed = 1});
  const cl::pairwise_marginal likelihood{correlated{}, y};
  const auto result = cl::infer(likelihood, {.prior = cl::priors::uniform(0.0, 1.0), .seed = 1});
  std::cout << "30 simulated rows of 10 variables with rho = 0.5\n" << result;
  return result.summary["rho"].covers(0.5) ? 0 : 1;
}
