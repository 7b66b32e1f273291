// A sound model, unless a macro brings in a mistake in its density. mistakes.cmake compiles each.

#include <array>
#include <cmath>
#include <complik/likelihood/pairwise.hpp>
#include <complik/math/elementary.hpp>

namespace cl = complik;

struct exchangeable {
  static constexpr bool generic = true;

  auto parameters() const { return std::array{cl::parameter{"rho", cl::domain::interval(-1, 1)}}; }

  auto pair(auto x, auto y, const auto& theta) const {
    const auto rest = 1 - theta[0] * theta[0];
    const auto form = (x * x - 2 * theta[0] * x * y + y * y) / rest;
#if defined(STD_LOG)
    return -0.5 * (std::log(rest) + form);
#elif defined(BRANCH)
    if (form > 100) {
      return -0.5 * form;
    }
    return -0.5 * (cl::log(rest) + form);
#else
    return -0.5 * (cl::log(rest) + form);
#endif
  }
};

double value_of(const Eigen::MatrixXd& y, const Eigen::VectorXd& theta) {
  const cl::pairwise_marginal likelihood{exchangeable{}, y};
  return likelihood.value(theta);
}
