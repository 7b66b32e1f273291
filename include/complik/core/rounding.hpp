#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <complik/core/screening/column.hpp>
#include <vector>

namespace complik::detail {

/// The grids to which the columns of some data were rounded, so that simulated data can be too.
/// A column without ties has lost nothing that matters, and has none.
class rounding {
 public:
  explicit rounding(const Eigen::MatrixXd& y) {
    for (Index j = 0; j < y.cols(); ++j) {
      std::vector<double> values = sorted_values(observed(y, j)).values();
      if (values.erase(std::ranges::unique(values).begin(), values.end());
          values.size() > 1 && std::ssize(values) < y.rows() - y.col(j).array().isNaN().count()) {
        if (const double step = common_step(values); step > 0) {
          grids_.push_back({j, values.front(), step});
        }
      }
    }
  }

  [[nodiscard]] bool empty() const { return grids_.empty(); }

  /// Where the data are all positive, so is the result.
  [[nodiscard]] Eigen::MatrixXd operator()(Eigen::MatrixXd y) const {
    for (const auto& [j, least, step] : grids_) {
      for (Index i = 0; i < y.rows(); ++i) {
        const double nearest = least + step * std::round((y(i, j) - least) / step);
        const bool vanishes = least > 0 && y(i, j) > 0 && nearest < step / 1000;
        y(i, j) = vanishes ? nearest + step : nearest;
      }
    }
    return y;
  }

 private:
  struct grid {
    Index column;
    double least;
    double step;
  };

  /// The largest step of which all the gaps between distinct increasing values are multiples, if
  /// the least gap is at most ten of them.
  [[nodiscard]] static double common_step(const std::vector<double>& values) {
    const double gap = sorted_values(values).step();
    for (int parts = 1; parts <= 10; ++parts) {
      const double step = gap / parts;
      const auto off_grid = [step](double a, double b) {
        return b - a < 20 * step && std::abs(std::remainder(b - a, step)) > 0.01 * step;
      };
      if (std::ranges::adjacent_find(values, off_grid) == values.end()) {
        return step;
      }
    }
    return 0;
  }

  std::vector<grid> grids_;
};

}  // namespace complik::detail
