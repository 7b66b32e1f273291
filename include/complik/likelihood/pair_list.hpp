#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <complik/core/errors.hpp>
#include <complik/core/stages.hpp>
#include <complik/likelihood/table.hpp>
#include <span>
#include <utility>
#include <vector>

namespace complik::detail {

struct weighted_pair {
  Index first;  ///< below `second`
  Index second;
  double weight;
};

/// Pairs of variables, with what a model's stages say of each before any theta is known.
class pair_list {
 public:
  template <model_type Model>
  pair_list(const Model& model, std::vector<weighted_pair> pairs, Index parameters)
      : pairs_(std::move(pairs)),
        covariates_(size() + lanes<wide_pack>, pair_stages<Model>::covariates),
        chosen_(pair_stages<Model>::chosen) {
    if (chosen_ == 0) {
      touched_ = index_range(parameters);
    }
    for (Index c = 0; c < covariates_.rows() && size() > 0; ++c) {
      const auto [i, j, weight] = pairs_[std::min(c, size() - 1)];
      const auto at = pair_covariates(model, i, j);
      for (Index k = 0; k < std::ssize(at); ++k) {
        covariates_(c, k) = at[k];
      }
      if constexpr (pair_stages<Model>::chosen > 0) {
        for (const Index entry : model.pair_parameters(i, j)) {
          touched_.push_back(checked_entry(entry, parameters, "pair_parameters(", i, ", ", j, ")"));
        }
      }
    }
  }

  [[nodiscard]] Index size() const { return std::ssize(pairs_); }
  [[nodiscard]] const weighted_pair& operator[](Index c) const { return pairs_[c]; }

  [[nodiscard]] double largest_weight() const {
    return std::ranges::max(pairs_, {}, &weighted_pair::weight).weight;
  }

  // These two may be read up to a pack past the end, where the last pair repeats.
  [[nodiscard]] const double* covariate(Index c, int k) const {
    return &covariates_.coeffRef(c, k);
  }
  [[nodiscard]] std::span<const Index> touched(Index c) const {
    return chosen_ == 0 ? touched_ : std::span(touched_).subspan(c * chosen_, chosen_);
  }

 private:
  std::vector<weighted_pair> pairs_;
  Eigen::MatrixXd covariates_;
  Index chosen_;
  std::vector<Index> touched_;
};

}  // namespace complik::detail
