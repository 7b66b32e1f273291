#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <complik/core/any_likelihood.hpp>
#include <complik/io/csv.hpp>
#include <cstdlib>
#include <functional>
#include <string>
#include <vector>

#include "support/catch.hpp"
#include "support/data.hpp"

namespace support {

/// One row of a table in tests/reference/, whose outputs were computed to 70 digits.
class reference_row {
 public:
  reference_row(const complik::table& table, Eigen::Index row) : table_(&table), row_(row) {}

  double operator[](const std::string& name) const { return list(name)(0, 0); }

  /// A cell of numbers separated by semicolons, as one row of data.
  [[nodiscard]] Eigen::MatrixXd list(const std::string& name) const {
    const std::string cell = table_->text(name)[row_];
    Eigen::MatrixXd values(1, std::count(cell.begin(), cell.end(), ';') + 1);
    const char* next = cell.c_str();
    for (Eigen::Index k = 0; k < values.size(); ++k) {
      char* end = nullptr;
      values(k) = std::strtod(next, &end);
      next = end + 1;
    }
    return values;
  }

  /// These cells as a vector.
  [[nodiscard]] Eigen::VectorXd vector(const std::vector<std::string>& names) const {
    Eigen::VectorXd values(std::ssize(names));
    for (Eigen::Index k = 0; k < values.size(); ++k) {
      values[k] = (*this)[names[k]];
    }
    return values;
  }

  /// These cells as one row of data.
  [[nodiscard]] Eigen::MatrixXd data(const std::vector<std::string>& names) const {
    return vector(names).transpose();
  }

 private:
  const complik::table* table_;
  Eigen::Index row_;
};

inline void for_each_row(const std::string& file,
                         const std::function<void(const reference_row&)>& check) {
  const complik::table table = complik::read_csv(reference_path(file));
  REQUIRE(table.rows() >= 120);
  for (Eigen::Index row = 0; row < table.rows(); ++row) {
    INFO(file << ", line " << row + 2);
    check({table, row});
  }
}

/// The library's stated accuracy, relative to max(1, |expected|).
inline void check_value(double found, double expected) {
  CHECK_THAT(found, WithinAbs(expected, 1e-10 * std::max(1.0, std::abs(expected))));
}
inline void check_slope(double found, double expected) {
  CHECK_THAT(found, WithinAbs(expected, 1e-8 * std::max(1.0, std::abs(expected))));
}

/// Holds a likelihood of one row to a log density and its gradient, through each path of the loop:
/// every order, in total and by row.
inline void check_row(const complik::any_likelihood& likelihood, const Eigen::VectorXd& theta,
                      double value, const Eigen::VectorXd& gradient) {
  for (int order = 0; order <= 2; ++order) {
    INFO("order " << order);
    const complik::evaluation total = likelihood.evaluate(theta, {.order = order});
    const complik::evaluation rows = likelihood.evaluate(theta, {.order = order, .by_row = true});
    check_value(total.value, value);
    check_value(rows.row_values[0], value);
    for (Eigen::Index k = 0; order > 0 && k < gradient.size(); ++k) {
      INFO("in " << likelihood.parameters()[k].name);
      check_slope(total.score[k], gradient[k]);
      check_slope(rows.row_scores(0, k), gradient[k]);
    }
  }
}

/// Weights that keep the conditional of one variable alone.
inline std::vector<double> only(Eigen::Index variable, Eigen::Index variables) {
  std::vector<double> weights(variables, 0.0);
  weights[variable] = 1;
  return weights;
}

}  // namespace support
