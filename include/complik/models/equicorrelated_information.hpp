#pragma once

#include <cmath>
#include <complik/core/errors.hpp>
#include <complik/core/parameter.hpp>
#include <complik/math/elementary.hpp>

namespace complik {

/// The expected H and J of one row, for a likelihood with one parameter.
struct scalar_information {
  double sensitivity;
  double variability;

  [[nodiscard]] double godambe() const { return sensitivity * sensitivity / variability; }
  [[nodiscard]] double lambda() const { return variability / sensitivity; }
};

/// What one row of q equicorrelated standard normal variables says about rho, in closed form.
struct equicorrelated_information {
  scalar_information full{};         ///< both are the Fisher information
  scalar_information pairwise{};     ///< of `pairwise_marginal` over all pairs
  scalar_information conditional{};  ///< of `full_conditional`

  /// Each log likelihood is k - (a_W W + a_B B)/2, where W ~ (1 - rho) chi2(q - 1) and
  /// B ~ (1 + (q - 1) rho) chi2(1) are independent. H and J follow from the slopes of a_W and a_B.
  equicorrelated_information(Index variables, double rho) {
    const auto q = static_cast<double>(variables);
    const double e0 = 1 - rho;
    const double e1 = std::fma(q - 1, rho, 1.0);
    const double e2 = std::fma(q - 2, rho, 1.0);
    if (variables < 2 || !(e0 > 0 && e1 > 0)) {
      detail::refuse("equicorrelated_information: rho = ", rho, " with ", variables,
                     " variables; there must be q >= 2, and -1/(q - 1) < rho < 1");
    }
    const auto from_slopes = [&](double within, double between) {
      return scalar_information{(q - 1) * (within - between) / 2,
                                ((q - 1) * square(e0 * within) + square(e1 * between)) / 2};
    };
    full = from_slopes(1 / square(e0), -(q - 1) / square(e1));
    pairwise =
        from_slopes((q / square(e0) - (q - 2) / square(1 + rho)) / 2, -(q - 1) / square(1 + rho));
    conditional = from_slopes(e1 / (e0 * e2) * (1 / e0 + 1 / (e1 * e2)),
                              -e0 / (e1 * e2) * (1 / e0 + (q - 1) / e1 + (q - 2) / e2));
  }
};

}  // namespace complik
