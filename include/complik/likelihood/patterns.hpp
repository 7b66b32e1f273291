#pragma once

#include <Eigen/Core>
#include <cmath>
#include <complik/core/model.hpp>
#include <map>
#include <utility>
#include <vector>

namespace complik::detail {

/// The rows in which exactly the same variables are observed.
struct pattern {
  std::vector<Index> variables;
  std::vector<Index> rows;
};

/// The data's rows by pattern. Rows with nothing observed are in none.
[[nodiscard]] inline std::vector<pattern> patterns_of(const Eigen::MatrixXd& y) {
  std::map<std::vector<Index>, std::vector<Index>> rows;
  std::vector<Index> observed;
  for (Index i = 0; i < y.rows(); ++i) {
    observed.clear();
    for (Index j = 0; j < y.cols(); ++j) {
      if (!std::isnan(y(i, j))) {
        observed.push_back(j);
      }
    }
    if (!observed.empty()) {
      rows[observed].push_back(i);
    }
  }
  std::vector<pattern> patterns;
  patterns.reserve(rows.size());
  for (auto& [variables, members] : rows) {
    patterns.push_back({variables, std::move(members)});
  }
  return patterns;
}

/// The patterns that a model has a density for: all if it is closed, else the complete one.
template <model_type Model>
[[nodiscard]] std::vector<pattern> usable_patterns(const Eigen::MatrixXd& y) {
  std::vector<pattern> patterns = patterns_of(y);
  std::erase_if(patterns, [&](const pattern& group) {
    return !closed_model<Model> && std::ssize(group.variables) < y.cols();
  });
  return patterns;
}

}  // namespace complik::detail
