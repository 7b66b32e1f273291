#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <cmath>
#include <complik/core/stages.hpp>
#include <complik/math/dual.hpp>
#include <concepts>
#include <memory>
#include <numeric>
#include <type_traits>
#include <utility>
#include <vector>

namespace complik::detail {

/// The number types that a model's terms run on, for derivatives and for values.
template <model_type Model>
using narrow_lanes = std::conditional_t<generic_model<Model>, pack, double>;
template <model_type Model>
using wide_lanes = std::conditional_t<generic_model<Model>, wide_pack, double>;

/// The datum whose number k is part(k).
template <model_type Model, number V, std::invocable<int> Part>
[[nodiscard]] inline datum<Model, V> make_datum(const Part& part) {
  if constexpr (prepared_size<Model> == 0) {
    return part(0);
  } else {
    datum<Model, V> x;
#pragma GCC unroll 8
    for (int k = 0; k < prepared_size<Model>; ++k) {
      x[k] = part(k);
    }
    return x;
  }
}

[[nodiscard]] inline Index padded(Index count) {
  return (count + lanes<wide_pack> - 1) / lanes<wide_pack> * lanes<wide_pack>;
}

/// Some rows of the data, prepared for a model: column-major and padded to whole packs. Padding
/// and missing cells repeat an observed value, so that a density meets only real data, and are
/// marked by zeros in `weight` and `observed`.
class data_table {
 public:
  template <model_type Model>
  data_table(const Model& model, const weighted_rows& data, std::vector<Index> source)
      : source_(std::move(source)),
        width_(std::max(prepared_size<Model>, 1)),
        values_(padded(rows()), width_ * data.y.cols()),
        weight_(Eigen::VectorXd::Zero(values_.rows())) {
    mark_cells(data);
    for (Index j = 0; j < data.y.cols(); ++j) {
      const double filler = any_observed(data.y, j);
      for (Index i = 0; i < values_.rows(); ++i) {
        const bool real = i < rows() && observed(j)[i] != 0;
        const auto numbers = prepare(model, real ? data.y(source_[i], j) : filler, j);
        if constexpr (prepared_size<Model> == 0) {
          values_(i, j) = numbers;
        } else {
          for (int k = 0; k < width_; ++k) {
            values_(i, width_ * j + k) = numbers[k];
          }
        }
      }
    }
  }

  [[nodiscard]] Index rows() const { return std::ssize(source_); }
  /// Which row of the data each row is.
  [[nodiscard]] const std::vector<Index>& source() const { return source_; }
  [[nodiscard]] bool complete() const { return complete_; }

  /// The prepared number k of a variable, for every row.
  [[nodiscard]] const double* column(Index variable, int k) const {
    return &values_.coeffRef(0, width_ * variable + k);
  }
  [[nodiscard]] const double* weight() const { return weight_.data(); }
  [[nodiscard]] const double* observed(Index variable) const {
    return &observed_.coeffRef(0, complete_ ? 0 : variable);
  }

  /// Gives a variable's data from a row on, a row a lane. It holds plain pointers, which a loop can
  /// keep in registers.
  template <model_type Model, plain V>
  [[nodiscard]] auto reader(Index variable) const {
    return [first = column(variable, 0), stride = values_.rows()](Index row) {
      return make_datum<Model, V>([&](int k) { return load<V>(first + k * stride + row); });
    };
  }

  template <model_type Model, plain V>
  [[nodiscard]] datum<Model, V> at(Index row, Index variable) const {
    return reader<Model, V>(variable)(row);
  }

 private:
  void mark_cells(const weighted_rows& data) {
    observed_.setOnes(values_.rows(), data.y.cols());
    for (Index i = 0; i < rows(); ++i) {
      weight_[i] = data.weights[source_[i]];
    }
    for (Index j = 0; j < data.y.cols(); ++j) {
      for (Index i = 0; i < rows(); ++i) {
        if (std::isnan(data.y(source_[i], j))) {
          observed_(i, j) = 0;
          complete_ = false;
        }
      }
    }
    if (complete_) {
      observed_.setOnes(values_.rows(), 1);
    }
  }

  /// A column with no value at all is in no term, so anything will do for it.
  [[nodiscard]] double any_observed(const Eigen::MatrixXd& y, Index variable) const {
    for (const Index row : source_) {
      if (!std::isnan(y(row, variable))) {
        return y(row, variable);
      }
    }
    return 1;
  }

  std::vector<Index> source_;
  int width_;
  Eigen::MatrixXd values_;
  Eigen::VectorXd weight_;
  Eigen::MatrixXd observed_;
  bool complete_ = true;
};

[[nodiscard]] inline std::vector<Index> index_range(Index count) {
  std::vector<Index> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

/// The table of every row.
template <model_type Model>
[[nodiscard]] std::shared_ptr<const data_table> whole_table(const Model& model,
                                                            const weighted_rows& data) {
  return std::make_shared<const data_table>(model, data, index_range(data.y.rows()));
}

}  // namespace complik::detail
