#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <complik/core/pair_order.hpp>
#include <complik/core/priors.hpp>
#include <complik/math/beta_fraction.hpp>
#include <complik/math/gamma.hpp>
#include <complik/models/extremal_functions.hpp>
#include <complik/models/max_stable.hpp>
#include <vector>

namespace complik {

/// The Dirichlet model of Coles and Tawn (1991), with a positive alpha_j for each variable. With
/// v = a y1/(a y1 + b y2), the pair with alphas (a, b) has
///
///   A = 1 - I_v(a + 1, b),      B = I_v(a, b + 1).
///
/// Dependence grows with each alpha and vanishes as either tends to 0.
struct coles_tawn_dependence {
  [[nodiscard]] static std::vector<parameter> parameters(const variable_names& names) {
    std::vector<parameter> alphas;
    for (const std::string& name : names) {
      alphas.push_back({"alpha_" + name, domain::positive()});
    }
    return alphas;
  }

  [[nodiscard]] static std::array<Index, 2> pair_parameters(Index i, Index j) { return {i, j}; }

  template <number S>
  struct constants {
    S odds_scale;  ///< a/b, so that v/(1 - v) = odds_scale y1/y2
    S inverse_odds_scale;
    S log_odds_scale;
    S share_a;  ///< a/(a + b)
    S share_b;
    S log_normalizer;  ///< log[(1/a + 1/b)/Beta(a, b)]
    beta_fraction<S> fraction;
  };

  template <number S>
  [[nodiscard]] static constants<S> pair_constants(const std::array<S, 2>& alpha) {
    const auto& [a, b] = alpha;
    const S odds_scale = a / b;
    const S share_b = b / (a + b);
    return {odds_scale,
            b / a,
            log(odds_scale),
            a / (a + b),
            share_b,
            -log(a * share_b) - log_beta(a, b),
            beta_fraction<S>(a, b, odds_scale)};
  }

  /// One incomplete beta serves both: with K = v^a (1 - v)^b/Beta(a, b) and I = I_v(a, b),
  /// A = 1 - I + K/a and B = I + K/b. Each lane exchanges the margins if that makes I the lower
  /// tail.
  template <number V, number S>
  [[nodiscard]] static auto parts(const frechet_datum<V>& x, const frechet_datum<V>& y,
                                  const std::array<S, 2>& alpha, const constants<S>& pair) {
    using T = promoted<V, S>;
    const auto& [a, b] = alpha;
    const V forward = x[0] * y[2];
    const auto swapped = forward > pair.fraction.switch_point();
    const V ratio = select(swapped, y[0] * x[2], forward);
    const T odds = select(swapped, pair.inverse_odds_scale, pair.odds_scale) * ratio;
    const T complement = 1.0 / (1.0 + odds);  // 1 - v

    // Whichever of v and 1 - v is near 1 may have a huge power, so it goes through log1p.
    const T log_odds = pair.log_odds_scale + (x[1] - y[1]);
    const auto above = log_odds > 0.0;
    const T smaller_odds =
        select(above, pair.inverse_odds_scale * (y[0] * x[2]), pair.odds_scale * forward);
    const T log_factor =
        pair.log_normalizer + select(above, -b, a) * log_odds - (a + b) * log1p(smaller_odds);

    const T factor = exp(log_factor);  // K (1/a + 1/b)
    const T excess = select(swapped, pair.share_a, pair.share_b) *
                     (pair.fraction(swapped, ratio) * (1.0 + odds) - 1.0);
    const T near = 1.0 - factor * excess;
    const T far = 1.0 + excess;
    const T exponent =
        near * select(swapped, y[2], x[2]) + factor * far * select(swapped, x[2], y[2]);
    const T mixed = select(swapped, b, a) * complement * select(swapped, y[0], x[0]);
    return exponent_parts{swapped, exponent, near, far, mixed, log_factor};
  }

  /// The spectral vector has entries G_i/alpha_i, with independent G_i ~ Gamma(alpha_i).
  [[nodiscard]] static Eigen::MatrixXd simulate(const Eigen::VectorXd& alpha, Index rows,
                                                Index variables, generator& random) {
    return simulate_max_stable(rows, variables, random, [&](Index j) {
      const double pivot = log(draw_gamma(random, alpha[j] + 1) / alpha[j]);
      return
          [&, pivot](Index i) { return draw_log_gamma(random, alpha[i]) - log(alpha[i]) - pivot; };
    });
  }

  /// Where the data show little dependence there are often several maxima, at which all the alphas
  /// are small, or all but one. That one is the variable on which the others depend most, so each
  /// of the 20 likeliest gets a start.
  [[nodiscard]] static std::vector<Eigen::VectorXd> starts(const Eigen::MatrixXd& y) {
    const Index q = y.cols();
    std::vector<double> least(q, 2.0);  // of each variable's extremal coefficients
    std::vector<std::pair<double, Index>> totals;
    for (Index j = 0; j < q; ++j) {
      totals.emplace_back(0.0, j);
    }
    detail::for_each_pair(q, [&](Index i, Index j) {
      const double coefficient = rough_extremal_coefficient(y, i, j);
      for (const Index k : {i, j}) {
        least[k] = min(least[k], coefficient);
        totals[k].first += coefficient;
      }
    });
    std::vector<Eigen::VectorXd> alphas{Eigen::VectorXd::Ones(q)};
    if (std::ranges::max(least) > 2 - 4 / sqrt(static_cast<double>(y.rows()))) {
      alphas.emplace_back(Eigen::VectorXd::Constant(q, 0.1));
      std::ranges::sort(totals);
      for (Index k = 0; k < std::min<Index>(q, 20); ++k) {
        alphas.emplace_back(Eigen::VectorXd::Constant(q, 0.03))[totals[k].second] = 100;
      }
    }
    return alphas;
  }

  /// Beta(1/2, 1/2) on alpha/(1 + alpha). The likelihood levels off at both ends, so under a flat
  /// prior the upper bound would set the answer.
  [[nodiscard]] static std::vector<scalar_prior> default_prior(const Eigen::MatrixXd& y) {
    return std::vector(y.cols(), priors::beta_prime(0.5, 0.5));
  }
};

using coles_tawn = max_stable<coles_tawn_dependence>;

}  // namespace complik
