#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <complik/core/errors.hpp>
#include <complik/core/model.hpp>
#include <complik/margins/margins.hpp>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace complik {

namespace detail {

/// The rows of a column that are not missing, in increasing order of their values.
class column_order {
 public:
  column_order(const Eigen::MatrixXd& x, Index j) {
    for (Index i = 0; i < x.rows(); ++i) {
      if (!std::isnan(x(i, j))) {
        sorted_.emplace_back(x(i, j), i);
      }
    }
    std::sort(sorted_.begin(), sorted_.end());
  }

  [[nodiscard]] Index size() const { return std::ssize(sorted_); }
  [[nodiscard]] Index row(Index place) const { return sorted_[place].second; }

  /// The place after the last value that ties with the one at `first`.
  [[nodiscard]] Index end_of_ties(Index first) const {
    Index last = first + 1;
    while (last < size() && sorted_[last].first == sorted_[first].first) {
      ++last;
    }
    return last;
  }

 private:
  std::vector<std::pair<double, Index>> sorted_;
};

}  // namespace detail

/// Each cell's rank in its column over n + 1, where n counts the column's values. Ties share their
/// average rank, and missing cells stay missing.
[[nodiscard]] inline Eigen::MatrixXd uniform_ranks(Eigen::MatrixXd x) {
  for (Index j = 0; j < x.cols(); ++j) {
    const detail::column_order order(x, j);
    for (Index first = 0, last = 0; first < order.size(); first = last) {
      last = order.end_of_ties(first);
      for (Index place = first; place < last; ++place) {
        x(order.row(place), j) =
            static_cast<double>(first + last + 1) / static_cast<double>(2 * (order.size() + 1));
      }
    }
  }
  return x;
}

struct rank_margin_options {
  variable_names names = {};  ///< of the data's columns
  data_checks checks = {};
};

/// Each column's empirical distribution, and the data on the unit Frechet scale under it:
/// z = -1 / log(rank / (n + 1)).
class rank_margins {
 public:
  /// Throws, naming the column, if one has fewer than two different values.
  explicit rank_margins(const Eigen::MatrixXd& x, const rank_margin_options& options = {})
      : names_(detail::check_margin_data("rank_margins", x, options.names, options.checks)),
        u_(uniform_ranks(x)),
        z_(u_) {
    for (Index j = 0; j < x.cols(); ++j) {
      bool varies = false;
      for (Index i = 0; i < x.rows(); ++i) {
        varies = varies || u_(i, j) > 0.5;
        z_(i, j) = -1 / std::log(u_(i, j));
      }
      if (!varies) {
        detail::refuse("rank_margins: column ", names_[j],
                       " has fewer than two different values; leave it out");
      }
    }
  }

  /// The data on the unit Frechet scale, NaN where missing.
  [[nodiscard]] const Eigen::MatrixXd& frechet() const { return z_; }
  [[nodiscard]] const variable_names& names() const { return names_; }
  [[nodiscard]] static std::vector<std::string> warnings() { return {}; }

  [[nodiscard]] rank_margins refitted(const Eigen::MatrixXd& z) const {
    return rank_margins(z, {.names = names_, .checks = data_checks::none()});
  }

  /// Half a rank either way.
  [[nodiscard]] bracket around(Index j) const {
    const auto count = u_.rows() - u_.col(j).array().isNaN().count();
    const double half = 0.5 / static_cast<double>(count + 1);
    bracket ends{u_.col(j), u_.col(j)};
    for (Index i = 0; i < u_.rows(); ++i) {
      ends.below[i] = -1 / std::log(u_(i, j) - half);
      ends.above[i] = -1 / std::log(u_(i, j) + half);
    }
    return ends;
  }

  /// A row raises by one the rank of each row above it, and by a half that of each tie: the
  /// correction of Genest, Ghoudi and Rivest (1995), centered.
  [[nodiscard]] Eigen::MatrixXd influence(Index j, const Eigen::MatrixXd& changes) const {
    const detail::column_order order(u_, j);
    Eigen::MatrixXd added = Eigen::MatrixXd::Zero(changes.rows(), changes.cols());
    for (Index k = 0; k < changes.cols(); ++k) {
      double below = 0;
      double total = 0;
      for (Index first = 0, last = 0; first < order.size(); first = last) {
        last = order.end_of_ties(first);
        double tied = 0;
        for (Index place = first; place < last; ++place) {
          tied += changes(order.row(place), k);
        }
        for (Index place = first; place < last; ++place) {
          total += added(order.row(place), k) = -below - tied / 2;
        }
        below += tied;
      }
      for (Index place = 0; place < order.size(); ++place) {
        added(order.row(place), k) -= total / static_cast<double>(order.size());
      }
    }
    return added;
  }

 private:
  variable_names names_;
  Eigen::MatrixXd u_;
  Eigen::MatrixXd z_;
};

}  // namespace complik
