#pragma once

#include <Eigen/Core>
#include <array>
#include <complik/core/priors.hpp>
#include <complik/math/normal.hpp>
#include <complik/models/gaussian_spectra.hpp>
#include <complik/models/max_stable.hpp>
#include <vector>

namespace complik {

/// The pair of Husler and Reiss (1989), which the Brown-Resnick and Smith processes also have. Its
/// one local is a > 0. With l = log(y2/y1),
///
///   A = Phi(a/2 + l/a),      B = Phi(a/2 - l/a),      C = y2 phi(a/2 + l/a)/a,
///
/// and the extremal coefficient is 2 Phi(a/2). The two normal densities differ by the factor y1/y2,
/// so one exponential serves both tails.
struct husler_reiss_pair {
  template <number V, number S>
  [[nodiscard]] static auto parts(const frechet_datum<V>& x, const frechet_datum<V>& y,
                                  const std::array<S, 1>& locals) {
    using T = promoted<V, S>;
    const S inverse_a = 1.0 / locals[0];
    const ordered_pair pair(x, y);
    const T spread = pair.log_ratio() * inverse_a;
    const T w = 0.5 * locals[0] - spread;
    const auto in_tail = w < 0.0;
    const T log_density = log_normal_density(w);
    const T density = exp(log_density);
    const T ratio = detail::upper_mills_ratio(abs(w));
    const T tail = density * ratio;

    const T near =
        1.0 - density * pair.ratio() * detail::upper_mills_ratio(0.5 * locals[0] + spread);
    const T exponent =
        near * pair.inverse_low + select(in_tail, tail, 1.0 - tail) * pair.inverse_high;
    return exponent_parts{pair.swapped,
                          exponent,
                          near,
                          select(in_tail, ratio, 1.0 - tail),
                          select(in_tail, 1.0, density) * (pair.low * inverse_a),
                          select(in_tail, log_density, 0.0)};
  }

  /// About the a that has this extremal coefficient, by Polya's approximation of Phi.
  [[nodiscard]] static double rough_local(double coefficient) {
    return sqrt(-2 * std::numbers::pi * log1p(-square(coefficient - 1)));
  }
};

/// The Husler-Reiss model with a free a for each pair, in the order (1, 2), (1, 3), (2, 3),
/// (1, 4), ... The `dep` of R's evd is 2/a.
struct husler_reiss_dependence : husler_reiss_pair {
  [[nodiscard]] static std::vector<parameter> parameters(const variable_names& names) {
    constexpr std::size_t most = 100;
    if (names.size() > most) {
      detail::refuse("husler_reiss: a parameter for each pair of ", names.size(),
                     " variables is too many (the limit is ", most,
                     " variables); see brown_resnick");
    }
    std::vector<parameter> pairs;
    for (std::size_t j = 1; j < names.size(); ++j) {
      for (std::size_t i = 0; i < j; ++i) {
        pairs.push_back({"a_" + names[i] + "_" + names[j], domain::positive()});
      }
    }
    return pairs;
  }

  [[nodiscard]] static std::array<Index, 1> pair_parameters(Index i, Index j) {
    return {j * (j - 1) / 2 + i};
  }

  /// Throws unless the a^2 are the variances of a Gaussian vector's increments.
  template <deferred = void>
  [[nodiscard]] static Eigen::MatrixXd simulate(const Eigen::VectorXd& theta, Index rows,
                                                Index variables, generator& random) {
    return detail::simulate_husler_reiss(
        rows, variables, random, [&](Index i, Index j) { return theta[pair_parameters(i, j)[0]]; });
  }

  [[nodiscard]] static std::vector<Eigen::VectorXd> starts(const Eigen::MatrixXd& y) {
    Eigen::VectorXd a(y.cols() * (y.cols() - 1) / 2);
    for (Index j = 1; j < y.cols(); ++j) {
      for (Index i = 0; i < j; ++i) {
        a[pair_parameters(i, j)[0]] = rough_local(rough_extremal_coefficient(y, i, j));
      }
    }
    return {a};
  }

  /// Close to uniform on the extremal coefficient, with a heavier tail toward independence.
  /// The pairs' estimates move together, so their priors' slopes in log a would add up. Each is
  /// therefore nearly flat in log a, until a reaches independence.
  [[nodiscard]] static std::vector<scalar_prior> default_prior(const Eigen::MatrixXd& y) {
    const Index pairs = y.cols() * (y.cols() - 1) / 2;
    return std::vector(pairs, priors::root_gamma(0.1 / static_cast<double>(pairs), 6.0));
  }
};

using husler_reiss = max_stable<husler_reiss_dependence>;

}  // namespace complik
