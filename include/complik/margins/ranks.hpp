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

  [[nodiscard]] bool has_ties() const {
    return std::ranges::adjacent_find(sorted_, {}, &std::pair<double, Index>::first) !=
           sorted_.end();
  }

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

  /// Values with the missing cells of the real data, tied where those are, rank for rank.
  [[nodiscard]] Eigen::MatrixXd rounded(Eigen::MatrixXd z) const {
    for (Index j = 0; j < std::min(z.cols(), u_.cols()); ++j) {
      const detail::column_order real(u_, j);
      if (!real.has_ties()) {
        continue;
      }
      const detail::column_order drawn(z, j);
      for (Index first = 0, last = 0; first < std::min(real.size(), drawn.size()); first = last) {
        last = std::min(real.end_of_ties(first), drawn.size());
        const double shared = z(drawn.row((first + last) / 2), j);
        for (Index place = first; place < last; ++place) {
          z(drawn.row(place), j) = shared;
        }
      }
    }
    return z;
  }

  [[nodiscard]] bracket around(Index j) const {
    bracket ends{u_.col(j), u_.col(j)};
    const detail::column_order order(u_, j);
    const Eigen::VectorXd spans = ranks_spanned(order, j);
    for (Index i = 0; i < u_.rows(); ++i) {
      const double half = spans[i] / static_cast<double>(2 * (order.size() + 1));
      ends.below[i] = -1 / std::log(u_(i, j) - half);
      ends.above[i] = -1 / std::log(u_(i, j) + half);
    }
    return ends;
  }

  /// A row raises by one the rank of each row above it, and by a half that of each tie: the
  /// correction of Genest, Ghoudi and Rivest (1995), centered.
  [[nodiscard]] Eigen::MatrixXd influence(Index j, const Eigen::MatrixXd& changes) const {
    const detail::column_order order(u_, j);
    const Eigen::VectorXd spans = ranks_spanned(order, j);
    Eigen::MatrixXd added = Eigen::MatrixXd::Zero(changes.rows(), changes.cols());
    for (Index k = 0; k < changes.cols(); ++k) {
      double below = 0;
      double total = 0;
      for (Index first = 0, last = 0; first < order.size(); first = last) {
        last = order.end_of_ties(first);
        double tied = 0;
        for (Index place = first; place < last; ++place) {
          const Index i = order.row(place);
          tied += changes(i, k) / spans[i];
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
  /// The width of each row's bracket: the standard deviation of its rank, or its group of ties if
  /// that is more. A narrower one would magnify a jump in the likelihood, as at a threshold. A
  /// group counts up to a tenth of the ranks beyond it, so that the change is still a derivative.
  [[nodiscard]] Eigen::VectorXd ranks_spanned(const detail::column_order& order, Index j) const {
    Eigen::VectorXd spans = Eigen::VectorXd::Ones(u_.rows());
    for (Index first = 0, last = 0; first < order.size(); first = last) {
      last = order.end_of_ties(first);
      const double u = u_(order.row(first), j);
      const double sd = std::sqrt(static_cast<double>(order.size()) * u * (1 - u));
      const double tied = std::min(static_cast<double>(last - first),
                                   static_cast<double>(order.size()) * std::min(u, 1 - u) / 10);
      for (Index place = first; place < last; ++place) {
        spans[order.row(place)] = std::max({1.0, sd, tied});
      }
    }
    return spans;
  }

  variable_names names_;
  Eigen::MatrixXd u_;
  Eigen::MatrixXd z_;
};

}  // namespace complik
