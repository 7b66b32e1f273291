#pragma once

#include <Eigen/Core>
#include <complik/core/any_likelihood.hpp>
#include <complik/core/errors.hpp>
#include <complik/inference/information.hpp>
#include <complik/inference/scores.hpp>
#include <complik/inference/serial.hpp>
#include <iomanip>
#include <string>

// What the order of the rows means for J.

namespace complik::detail {

/// Whether autocorrelated scores come from sorting the rows. A model that draws whole rows has no
/// time among its columns. Any other may, so the scores must also be noise around a slow curve.
[[nodiscard]] inline bool merely_sorted(const any_likelihood& likelihood,
                                        const sandwich_result& info, const correlogram& serial,
                                        row_order order) {
  try {
    return is_sorted_table(likelihood.data()) &&
           (info.rehearsals > 0 ||
            (order == row_order::lasting && 1 - serial.at(4) < 1.3 * (1 - serial.at(1))));
  } catch (const no_simulator&) {
    return false;
  }
}

/// Looks for dependence between neighboring rows, and turns the default J to the kernel if it is
/// clear.
inline void judge_rows(const any_likelihood& likelihood, sandwich_result& info,
                       const Eigen::MatrixXd& scores) {
  const correlogram serial(scores);
  const row_order order = judge_order(serial, scores.rows(), scores.cols());
  const bool declared = info.method == variability::kernel;
  if (order == row_order::independent || (declared && order == row_order::serial) ||
      (!declared && merely_sorted(likelihood, info, serial, order))) {
    return;
  }
  const std::string found =
      text("the row scores are autocorrelated (", std::setprecision(2), serial.at(1), " at lag 1)");
  if (order == row_order::lasting) {
    info.warnings.push_back(
        found + " over long stretches, as if the rows came in large groups or had a trend; " +
        (declared ? "the kernel J is then unreliable"
                  : "J takes them as independent, so if they are not, give clusters"));
  } else if (is_default(info.options)) {
    info.method = variability::kernel;
    info.warnings.push_back(found + ", so J takes the rows as a time series; if they come in " +
                            "groups, give clusters");
  } else {
    info.warnings.push_back(found + " but J takes the rows as independent, so intervals are " +
                            "too narrow; use the kernel J, or clusters");
  }
  info.reliable = info.reliable && order == row_order::serial && is_default(info.options);
}

/// Scores whose squares sum to the data's J, from those of the rows or clusters.
[[nodiscard]] inline Eigen::MatrixXd independent_scores(sandwich_result& info,
                                                        Eigen::MatrixXd scores) {
  if (info.options.bandwidth) {
    info.bandwidth = *info.options.bandwidth;
    return moving_sums(scores, info.bandwidth);
  }
  if (info.method == variability::kernel) {
    const Index count = cosine_count(scores);
    info.bandwidth = scores.rows() / count;
    info.degrees_of_freedom = static_cast<double>(count);
    return cosine_projections(scores, count);
  }
  if (info.method != variability::simulated) {
    info.degrees_of_freedom = static_cast<double>(info.units - 1);
  }
  return scores;
}

}  // namespace complik::detail
