#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <complik/core/any_likelihood.hpp>
#include <complik/core/errors.hpp>
#include <complik/core/parameter.hpp>
#include <complik/math/linear_algebra.hpp>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

//   auto centered = complik::restrict(likelihood, {.fixed = {{"mu1", 0.0}, {"mu2", 0.0}},
//                                                  .tied = {{"kappa1", "kappa2"}}});

namespace complik {

struct fixed_parameter {
  std::string name;
  double value = 0;
};

/// Parameters that share one value, which takes the name and the place of the first in theta.
struct tied_parameters {
  tied_parameters(std::initializer_list<std::string> group) : names(group) {}
  tied_parameters(std::vector<std::string> group) : names(std::move(group)) {}
  std::vector<std::string> names;
};

/// A submodel: of a restricted likelihood, or the null hypothesis of a test.
struct restrictions {
  std::vector<fixed_parameter> fixed = {};
  std::vector<tied_parameters> tied = {};
};

namespace detail {

/// The map from a submodel's free parameters to the whole of theta.
class embedding {
 public:
  static constexpr Index fixed = -1;

  embedding(const char* caller, const std::vector<parameter>& whole, const restrictions& wanted)
      : source_(whole.size(), 0), constants_(Eigen::VectorXd::Zero(std::ssize(whole))) {
    std::vector<Index> leader(whole.size());
    std::iota(leader.begin(), leader.end(), 0);
    for (const tied_parameters& group : wanted.tied) {
      tie(caller, whole, group.names, leader);
    }
    for (const auto& [name, value] : wanted.fixed) {
      const Index k = index_of(whole, name);
      if (!whole[k].domain.contains(value)) {
        refuse(caller, ": ", name, " = ", value, " is outside its domain ", whole[k].domain);
      }
      if (source_[leader[k]] == fixed && constants_[leader[k]] != value) {
        refuse(caller, ": ", name, " is fixed at both ", constants_[leader[k]], " and ", value);
      }
      source_[leader[k]] = fixed;
      constants_[leader[k]] = value;
    }
    for (Index k = 0; k < std::ssize(whole); ++k) {
      if (leader[k] == k && source_[k] != fixed) {
        source_[k] = std::ssize(free_);
        free_.push_back(whole[k]);
        leaders_.push_back(k);
      }
      source_[k] = source_[leader[k]];
      constants_[k] = constants_[leader[k]];
    }
  }

  [[nodiscard]] const std::vector<parameter>& free() const { return free_; }
  /// Where each free parameter stands in the whole.
  [[nodiscard]] const std::vector<Index>& leaders() const { return leaders_; }
  /// Which free parameter entry k of the whole copies, or `fixed`.
  [[nodiscard]] Index source(Index k) const { return source_[k]; }

  [[nodiscard]] Eigen::VectorXd expand(const Eigen::VectorXd& theta) const {
    Eigen::VectorXd whole = constants_;
    for (Index k = 0; k < whole.size(); ++k) {
      whole[k] = source_[k] == fixed ? whole[k] : theta[source_[k]];
    }
    return whole;
  }

  /// A point of the submodel near `whole`: tied parameters meet at their mean.
  [[nodiscard]] Eigen::VectorXd project(const Eigen::VectorXd& whole) const {
    Eigen::VectorXd theta(std::ssize(free_));
    std::vector<int> count(free_.size(), 0);
    for (Index k = 0; k < whole.size(); ++k) {
      if (const Index j = source_[k]; j != fixed && count[j]++ == 0) {
        theta[j] = whole[k];
      } else if (j != fixed) {
        const double gap = whole[k] - theta[j];
        theta[j] += (free_[j].domain.is_angle() ? wrap_angle(gap) : gap) / count[j];
      }
    }
    return theta;
  }

 private:
  static void tie(const char* caller, const std::vector<parameter>& whole,
                  const std::vector<std::string>& names, std::vector<Index>& leader) {
    if (names.size() < 2) {
      refuse(caller, ": a group of tied parameters needs two names or more");
    }
    for (const std::string& name : names) {
      const Index a = leader[index_of(whole, names.front())];
      const Index b = leader[index_of(whole, name)];
      if (whole[a].domain != whole[b].domain) {
        refuse(caller, ": ", names.front(), " in ", whole[a].domain, " cannot be tied to ", name,
               " in ", whole[b].domain, "; their domains differ");
      }
      std::replace(leader.begin(), leader.end(), std::max(a, b), std::min(a, b));
    }
  }

  std::vector<Index> source_;
  Eigen::VectorXd constants_;
  std::vector<parameter> free_;
  std::vector<Index> leaders_;
};

class restricted_likelihood {
 public:
  restricted_likelihood(any_likelihood whole, embedding map)
      : whole_(std::move(whole)), map_(std::move(map)) {}

  [[nodiscard]] const std::vector<parameter>& parameters() const { return map_.free(); }
  [[nodiscard]] Index rows() const { return whole_.rows(); }

  [[nodiscard]] evaluation evaluate(const Eigen::VectorXd& theta, const request& wanted) const {
    check_size("evaluate", parameters(), theta);
    const auto d = std::ssize(whole_.parameters());
    const Index m = theta.size();
    wanted.check("evaluate", rows(), m);
    request inner{wanted.order, wanted.by_row, std::nullopt, wanted.with_first_step};
    if (wanted.directions) {
      inner.directions = Eigen::MatrixXd::Zero(rows(), d);
      for_each_free(
          [&](Index k, Index j) { add_column(*inner.directions, k, *wanted.directions, j); });
    }
    evaluation all = whole_.evaluate(map_.expand(theta), inner);
    if (wanted.order == 0) {
      return all;
    }
    evaluation result = evaluation::zero(wanted, rows(), m);
    result.value = all.value;
    result.row_values = std::move(all.row_values);
    for_each_free([&](Index k, Index j) {
      if (all.score.size() > 0) {
        result.score[j] += all.score[k];
      }
      add_column(result.row_scores, j, all.row_scores, k);
      add_column(result.row_products, j, all.row_products, k);
      for_each_free([&](Index l, Index i) {
        if (all.hessian.size() > 0) {
          result.hessian(i, j) += all.hessian(l, k);
        }
        add_column(result.row_hessians, i + m * j, all.row_hessians, l + d * k);
      });
    });
    return result;
  }

  [[nodiscard]] std::vector<Eigen::VectorXd> starts() const {
    std::vector<Eigen::VectorXd> distinct;
    for (const Eigen::VectorXd& start : whole_.starts()) {
      Eigen::VectorXd theta = map_.project(start);
      if (std::find(distinct.begin(), distinct.end(), theta) == distinct.end()) {
        distinct.push_back(std::move(theta));
      }
    }
    return distinct;
  }

  [[nodiscard]] std::vector<scalar_prior> default_prior() const {
    const std::vector<scalar_prior> all = whole_.default_prior();
    std::vector<scalar_prior> kept;
    for (const Index k : map_.leaders()) {
      if (k < std::ssize(all)) {
        kept.push_back(all[k]);
      }
    }
    return kept;
  }

  [[nodiscard]] bool admits(const Eigen::VectorXd& theta) const {
    check_size("admits", parameters(), theta);
    return whole_.admits(map_.expand(theta));
  }
  void check_data(const data_checks& checks) const { whole_.check_data(checks); }
  [[nodiscard]] std::vector<std::string> warnings() const { return whole_.warnings(); }
  [[nodiscard]] Index rows_used() const { return whole_.rows_used(); }
  [[nodiscard]] double weight() const { return whole_.weight(); }
  [[nodiscard]] Eigen::MatrixXd cell_weights() const { return whole_.cell_weights(); }
  [[nodiscard]] std::optional<complik::first_step> first_step() const {
    return whole_.first_step();
  }
  [[nodiscard]] const Eigen::MatrixXd& data() const { return whole_.data(); }
  [[nodiscard]] restricted_likelihood with_data(const Eigen::MatrixXd& y) const {
    return {whole_.with_data(y), map_};
  }
  [[nodiscard]] Eigen::MatrixXd simulate(const Eigen::VectorXd& theta, generator& random) const {
    check_size("simulate", parameters(), theta);
    return whole_.simulate(map_.expand(theta), random);
  }
  [[nodiscard]] restricted_likelihood involving(Index variable) const {
    return {whole_.involving(variable), map_};
  }

 private:
  /// Calls visit(k, j) for each entry k of the whole that copies the free parameter j.
  template <std::invocable<Index, Index> Visit>
  void for_each_free(const Visit& visit) const {
    for (Index k = 0; k < std::ssize(whole_.parameters()); ++k) {
      if (map_.source(k) != embedding::fixed) {
        visit(k, map_.source(k));
      }
    }
  }

  static void add_column(Eigen::MatrixXd& to, Index j, const Eigen::MatrixXd& from, Index k) {
    if (from.size() > 0) {
      add_multiple(to.col(j).data(), 1, from.col(k).data(), from.rows());
    }
  }

  any_likelihood whole_;
  embedding map_;
};

}  // namespace detail

/// The likelihood of a submodel. Its theta holds the parameters left free, in their old order.
template <deferred = void>
[[nodiscard]] any_likelihood restrict(const any_likelihood& likelihood,
                                      const restrictions& wanted) {
  return detail::restricted_likelihood(
      likelihood, detail::embedding("restrict", likelihood.parameters(), wanted));
}

}  // namespace complik
