#pragma once

#include <Eigen/Core>
#include <complik/io/write_csv.hpp>
#include <complik/mcmc/draws.hpp>
#include <string>
#include <vector>

namespace complik {

/// Draws as CSV, after the columns .chain, .iteration and .draw of R's posterior package.
[[nodiscard]] inline std::string to_csv(const draws& sample) {
  std::vector<std::string> names{".chain", ".iteration", ".draw"};
  for (const parameter& entry : sample.parameters()) {
    names.push_back(entry.name);
  }
  Eigen::MatrixXd values(sample.matrix().rows(), std::ssize(names));
  values.rightCols(sample.matrix().cols()) = sample.matrix();
  for (Index s = 0; s < values.rows(); ++s) {
    const Index chain = s / sample.length();
    values(s, 0) = static_cast<double>(chain + 1);
    values(s, 1) = static_cast<double>(s % sample.length() + 1);
    values(s, 2) = static_cast<double>(s + 1);
  }
  return to_csv(names, values);
}

}  // namespace complik
