#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <complik/core/parameter.hpp>
#include <complik/core/random.hpp>
#include <concepts>
#include <vector>

namespace complik {

/// Exact draws from a max-stable law with unit Frechet margins, by the extremal functions of
/// Dombry, Engelke and Oesting (2016). A row takes as many spectral draws as it has variables, on
/// average.
///
/// `spectral(j)` starts a draw of the spectral vector tilted at variable j and scaled to be 1
/// there. It returns a callable that gives the logarithm of entry i, and is asked for i = 0, 1, ...
/// in turn, skipping j; most draws are rejected early, so it may do its work as it is asked.
///
/// A callable that can answer in any order may come with `closest`: for each j, the earlier
/// variables that depend most on it. They are asked first, since they reject nearly every draw.
template <std::invocable<Index> Spectral>
[[nodiscard]] Eigen::MatrixXd simulate_max_stable(
    Index rows, Index variables, generator& random, const Spectral& spectral,
    const std::vector<std::vector<Index>>& closest = {}) {
  Eigen::MatrixXd y(rows, variables);
  Eigen::VectorXd log_maximum(variables);
  Eigen::VectorXd candidate(variables);
  for (Index row = 0; row < rows; ++row) {
    log_maximum.setConstant(-infinity);
    for (Index j = 0; j < variables; ++j) {
      double arrival = draw_exponential(random);
      while (-std::log(arrival) > log_maximum[j]) {
        const double log_size = -std::log(arrival);
        auto log_entry = spectral(j);
        // One that tops an earlier variable has been drawn already.
        bool is_new = closest.empty() || std::ranges::all_of(closest[j], [&](Index i) {
                        return log_size + log_entry(i) < log_maximum[i];
                      });
        for (Index i = 0; i < variables && is_new; ++i) {
          candidate[i] = log_size + (i == j ? 0 : log_entry(i));
          is_new = i >= j || candidate[i] < log_maximum[i];
        }
        if (is_new) {
          log_maximum = log_maximum.cwiseMax(candidate);
        }
        arrival += draw_exponential(random);
      }
    }
    for (Index j = 0; j < variables; ++j) {
      y(row, j) = std::exp(log_maximum[j]);
    }
  }
  return y;
}

}  // namespace complik
