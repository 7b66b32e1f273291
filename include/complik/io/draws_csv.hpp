#pragma once

#include <Eigen/Core>
#include <complik/io/write_csv.hpp>
#include <complik/mcmc/draws.hpp>
#include <string>
#include <vector>

namespace complik {

/// Draws as CSV, after the columns .chain, .iteration and .draw of R's posterior package. An angle
/// is written within pi of its circular mean, so that a reader's ordinary summaries are right.
[[nodiscard]] inline std::string to_csv(const draws& sample) {
  std::vector<std::string> names{".chain", ".iteration", ".draw"};
  for (const parameter& entry : sample.parameters()) {
    names.push_back(entry.name);
  }
  Eigen::MatrixXd values(sample.matrix().rows(), std::ssize(names));
  for (Index k = 0; k < sample.matrix().cols(); ++k) {
    Eigen::VectorXd column = sample.matrix().col(k);
    if (sample.parameters()[k].domain.is_angle()) {
      detail::unwrap(column, Eigen::VectorXd::Ones(column.size()));
    }
    values.col(3 + k) = column;
  }
  for (Index s = 0; s < values.rows(); ++s) {
    const Index chain = s / sample.length();
    values(s, 0) = static_cast<double>(chain + 1);
    values(s, 1) = static_cast<double>(s % sample.length() + 1);
    values(s, 2) = static_cast<double>(s + 1);
  }
  return to_csv(names, values);
}

}  // namespace complik
