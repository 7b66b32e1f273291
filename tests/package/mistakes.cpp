// A sound model, unless a macro brings in one typical mistake. mistakes.cmake compiles each.

#include <array>
#include <cmath>
#include <complik/likelihood/pairwise.hpp>
#include <complik/math/elementary.hpp>

namespace cl = complik;

struct exchangeable {
  static constexpr bool generic = true;

#ifndef NO_PARAMETERS
  auto parameters() const { return std::array{cl::parameter{"rho", cl::domain::interval(-1, 1)}}; }
#endif

#if defined(MISNAMED)
  auto density(auto x, auto y, const auto& theta) const {
#elif defined(NOT_CONST)
  auto pair(auto x, auto y, const auto& theta) {
#elif defined(TAKES_DOUBLES)
  auto pair(double x, double y, const auto& theta) const {
#else
  auto pair(auto x, auto y, const auto& theta) const {
#endif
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
#ifdef NO_MARGIN
  const cl::pairwise_conditional likelihood{exchangeable{}, y};
#else
  const cl::pairwise_marginal likelihood{exchangeable{}, y};
#endif
  return likelihood.value(theta);
}
