#pragma once

#include <array>
#include <cmath>
#include <complik/core/model.hpp>
#include <complik/math/elementary.hpp>
#include <span>

// Normal models as a user would write them, at each of the three levels.

namespace user {

namespace cl = complik;

inline std::array<cl::parameter, 3> normal_parameters() {
  return {cl::parameter{"rho", cl::domain::interval(-1, 1)},
          cl::parameter{"sigma2", cl::domain::positive()}, cl::parameter{"mu"}};
}

template <class X, class S>
auto normal_pair(const X& x, const X& y, const S& rho, const S& sigma2, const S& mu) {
  const auto u = x - mu;
  const auto v = y - mu;
  return -cl::log_two_pi - cl::log(sigma2) - 0.5 * cl::log(1 - rho * rho) -
         (u * u - 2 * rho * u * v + v * v) / (2 * sigma2 * (1 - rho * rho));
}

struct of_doubles {
  static auto parameters() { return normal_parameters(); }
  static double pair(double x, double y, std::span<const double> theta) {
    return normal_pair(x, y, theta[0], theta[1], theta[2]);
  }
};

struct generic_pairs {
  static constexpr bool generic = true;
  static auto parameters() { return normal_parameters(); }
  static auto pair(auto x, auto y, const auto& theta) {
    return normal_pair(x, y, theta[0], theta[1], theta[2]);
  }
  static auto margin(auto x, cl::Index /*j*/, const auto& theta) {
    return -0.5 * (cl::log_two_pi + cl::log(theta[1]) + cl::square(x - theta[2]) / theta[1]);
  }
};

/// A stationary series: correlation exp(-lag/range) and standard deviation sigma.
struct staged_series {
  static constexpr bool generic = true;
  static std::vector<cl::parameter> parameters() {
    return {{"range", cl::domain::positive()}, {"sigma", cl::domain::positive()}, {"mu"}};
  }
  static std::array<double, 1> pair_covariates(cl::Index i, cl::Index j) {
    return {static_cast<double>(j - i)};
  }
  static auto pair_locals(const auto& theta, const auto& lag) {
    return std::array{cl::exp(-lag[0] / theta[0]), cl::square(theta[1]), theta[2]};
  }
  static auto pair(auto x, auto y, const auto& locals) {
    return normal_pair(x, y, locals[0], locals[1], locals[2]);
  }
};

/// The equicorrelated normal through its joint density alone, by the Sherman-Morrison formula.
struct closed_joint {
  static constexpr bool generic = true;
  static constexpr bool closed = true;
  static std::vector<cl::parameter> parameters() {
    const auto list = normal_parameters();
    return {list.begin(), list.end()};
  }
  static auto joint(const auto& y, const auto& theta) {
    const auto q = static_cast<double>(y.size());
    auto sum = y[0] - theta[2];
    auto squares = cl::square(sum);
    for (std::size_t j = 1; j < y.size(); ++j) {
      sum += y[j] - theta[2];
      squares += cl::square(y[j] - theta[2]);
    }
    const auto& rho = theta[0];
    const auto top = 1 + (q - 1) * rho;
    return -0.5 * (q * (cl::log_two_pi + cl::log(theta[1])) + (q - 1) * cl::log(1 - rho) +
                   cl::log(top) + (squares - rho * sum * sum / top) / (theta[1] * (1 - rho)));
  }
};

}  // namespace user
