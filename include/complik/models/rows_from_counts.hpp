#pragma once

#include <Eigen/Core>
#include <cmath>
#include <complik/core/errors.hpp>
#include <complik/core/model.hpp>
#include <complik/core/random.hpp>
#include <utility>
#include <vector>

namespace complik {

/// Row k of `cells`, counts[k] times. J is a sum over individuals, so a table in long
/// form needs a row for each. They come in a fixed random order, since sorted rows would pass for
/// dependent ones. Refuses more than ten million.
[[nodiscard]] inline Eigen::MatrixXd rows_from_counts(const Eigen::MatrixXd& cells,
                                                      const Eigen::VectorXd& counts) {
  if (counts.size() != cells.rows()) {
    detail::refuse("rows_from_counts: there are ", counts.size(), " counts for ", cells.rows(),
                   " cells");
  }
  for (Index k = 0; k < counts.size(); ++k) {
    if (!(counts[k] >= 0) || counts[k] != std::floor(counts[k])) {
      detail::refuse("rows_from_counts: the count in row ", k + 1, " is ", counts[k],
                     " but must be a whole number, 0 or more");
    }
  }
  if (counts.sum() > 1e7) {
    detail::refuse("rows_from_counts: the counts add up to ", counts.sum(),
                   ", and the limit is ten million");
  }
  std::vector<Index> order;
  generator random = make_generator(1);
  for (Index k = 0; k < counts.size(); ++k) {
    for (Index copy = 0; copy < static_cast<Index>(counts[k]); ++copy) {
      order.push_back(k);
      std::swap(order.back(), order[random() % order.size()]);
    }
  }
  return detail::take_rows(cells, order);
}

}  // namespace complik
