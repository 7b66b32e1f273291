#pragma once

#include <Eigen/Core>
#include <cmath>
#include <complik/core/any_likelihood.hpp>
#include <complik/core/errors.hpp>
#include <complik/core/model.hpp>
#include <complik/core/parallel.hpp>
#include <complik/likelihood/checks.hpp>
#include <complik/likelihood/pairwise.hpp>
#include <complik/margins/margins.hpp>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

// Margins first, then the dependence, with the first step's uncertainty carried into J:
//
//     auto likelihood = complik::two_step(complik::coles_tawn{}, complik::gev_margins(x));
//     std::cout << complik::infer(likelihood);

namespace complik {

namespace detail {

template <margins_type Margins>
class two_step_likelihood {
 public:
  two_step_likelihood(any_likelihood dependence, Margins margins)
      : dependence_(std::move(dependence)),
        margins_(std::make_shared<const Margins>(std::move(margins))) {
    const Eigen::MatrixXd& z = margins_->frechet();
    if (!same_data(data(), z)) {
      refuse("two_step: the likelihood's data (", data().rows(), " x ", data().cols(),
             ") are not the margins' (", z.rows(), " x ", z.cols(),
             "); build it on margins.frechet()");
    }
  }

  [[nodiscard]] const std::vector<parameter>& parameters() const {
    return dependence_.parameters();
  }
  [[nodiscard]] Index rows() const { return dependence_.rows(); }
  [[nodiscard]] Index rows_used() const { return dependence_.rows_used(); }
  [[nodiscard]] const Eigen::MatrixXd& data() const { return dependence_.data(); }
  [[nodiscard]] std::vector<Eigen::VectorXd> starts() const { return dependence_.starts(); }
  [[nodiscard]] std::vector<scalar_prior> default_prior() const {
    return dependence_.default_prior();
  }

  [[nodiscard]] bool admits(const Eigen::VectorXd& theta) const {
    return dependence_.admits(theta);
  }
  [[nodiscard]] double weight() const { return dependence_.weight(); }
  [[nodiscard]] Eigen::MatrixXd cell_weights() const { return dependence_.cell_weights(); }

  [[nodiscard]] std::optional<complik::first_step> first_step() const {
    if constexpr (requires { margins_->first_step(cell_weights()); }) {
      return margins_->first_step(cell_weights());
    }
    return complik::first_step{};
  }

  /// The margins have made the other checks, on the raw data.
  void check_data(const data_checks& checks) const {
    data_checks left = data_checks::none();
    left.scale = checks.scale;
    dependence_.check_data(left);
  }

  [[nodiscard]] std::vector<std::string> warnings() const {
    return followed_by(margins_->warnings(), dependence_.warnings());
  }

  [[nodiscard]] evaluation evaluate(const Eigen::VectorXd& theta, const request& wanted) const {
    evaluation result = dependence_.evaluate(theta, wanted);
    if (wanted.by_row && wanted.order > 0 && wanted.with_first_step &&
        std::isfinite(result.value)) {
      result.row_scores += parallel_sum(0, data().cols(), [&](Index j) -> Eigen::MatrixXd {
        return margins_->influence(j, score_changes(theta, j));
      });
    }
    return result;
  }

  [[nodiscard]] Eigen::MatrixXd simulate(const Eigen::VectorXd& theta, generator& random) const {
    Eigen::MatrixXd z = dependence_.simulate(theta, random);
    if constexpr (requires { margins_->rounded(z); }) {
      return margins_->rounded(std::move(z));
    }
    return z;
  }

  [[nodiscard]] two_step_likelihood with_data(const Eigen::MatrixXd& z) const {
    Margins margins = margins_->refitted(z);
    any_likelihood dependence = dependence_.with_data(margins.frechet());
    return {std::move(dependence), std::move(margins)};
  }

 private:
  /// A row's score reads that row alone, so a whole column can be moved at once.
  [[nodiscard]] Eigen::MatrixXd score_changes(const Eigen::VectorXd& theta, Index j) const {
    const any_likelihood terms = dependence_.involving(j);
    const bracket ends = margins_->around(j);
    Eigen::MatrixXd z = data();
    z.col(j) = ends.above;
    Eigen::MatrixXd changes = terms.with_data(z).row_scores(theta);
    z.col(j) = ends.below;
    changes -= terms.with_data(z).row_scores(theta);
    return changes;
  }

  any_likelihood dependence_;
  std::shared_ptr<const Margins> margins_;
};

}  // namespace detail

/// A likelihood that was built on `margins.frechet()`, made aware that the margins were estimated.
/// Its values and totals are unchanged. Each row's score also holds the row's effect through the
/// margins, as stacked estimating equations give it, so every kind of J carries their uncertainty;
/// those effects sum to zero. `with_data` takes unit Frechet data and estimates their margins anew.
template <margins_type Margins>
[[nodiscard]] any_likelihood two_step(any_likelihood likelihood, Margins margins) {
  return detail::two_step_likelihood<Margins>(std::move(likelihood), std::move(margins));
}

/// The same for a model's `pairwise_marginal` likelihood.
template <model_type Model, margins_type Margins>
  requires(!likelihood_type<Model>)
[[nodiscard]] any_likelihood two_step(const Model& model, Margins margins,
                                      pairwise_options options = {}) {
  if (options.names.empty()) {
    options.names = margins.names();
  }
  any_likelihood pairs = pairwise_marginal<Model>(model, margins.frechet(), options);
  return two_step(std::move(pairs), std::move(margins));
}

}  // namespace complik
