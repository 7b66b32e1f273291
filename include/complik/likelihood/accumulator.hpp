#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <complik/core/evaluation.hpp>
#include <complik/likelihood/table.hpp>
#include <initializer_list>
#include <numeric>
#include <span>

namespace complik::detail {

/// Where the second derivative in variables a >= b of `count` lies among a dual number's parts.
[[nodiscard]] constexpr Index second_part(Index count, Index a, Index b) {
  return 1 + count + a * (a + 1) / 2 + b;
}

[[nodiscard]] constexpr Index part_count(Index count, int order) {
  return order == 0 ? 1 : order == 1 ? 1 + count : second_part(count, count, 0);
}

/// How a component's locals depend on theta.
struct local_map {
  int locals = 0;
  /// The entries of theta that they depend on.
  std::span<const Index> touched = {};
  /// Each local's dual parts in the touched entries, `stride` apart. Null if local k is simply
  /// entry touched[k].
  const double* jets = nullptr;
  Index stride = 1;
  /// When the same terms are swept several times, what an earlier pass has already added: the
  /// value, and for each set bit k the derivatives in local k alone.
  bool repeats_value = false;
  unsigned repeats = 0;

  /// Dual part k of a local, when derivatives go up to this order.
  [[nodiscard]] double jet(Index local, Index k, int order) const {
    return jets[(local * part_count(std::ssize(touched), order) + k) * stride];
  }

  /// The derivative of a local in touched entry s.
  [[nodiscard]] double slope(Index local, Index s, int order) const {
    return jets == nullptr ? static_cast<double>(local == s) : jet(local, 1 + s, order);
  }
};

/// Sums of terms and of their derivatives in theta, either in total or for each of a range of
/// rows. A component's sums arrive as derivatives in its locals; the chain rule is applied here.
class accumulator {
 public:
  accumulator() = default;

  /// `source` lists the data's rows that a by-row request is to cover.
  accumulator(const request& wanted, Index parameters, std::span<const Index> source)
      : order_(wanted.order),
        by_row_(wanted.by_row),
        products_(wanted.by_row && wanted.order == 2 && wanted.directions.has_value()),
        d_(parameters),
        source_(source),
        length_(by_row_ ? padded(std::ssize(source)) : 1) {
    if (by_row_ || order_ > 0) {
      sums_.setZero(length_, width(wanted, parameters));
    }
    if (products_ && wanted.directions) {
      directions_.setZero(length_, d_);
      for (Index a = 0; a < d_; ++a) {
        for (Index i = 0; i < std::ssize(source_); ++i) {
          directions_(i, a) = (*wanted.directions)(source_[i], a);
        }
      }
    }
  }

  /// The numbers that a request takes, in total or for one row.
  [[nodiscard]] static Index width(const request& wanted, Index d) {
    const bool products = wanted.by_row && wanted.directions;
    return 1 + (wanted.order >= 1 ? d : 0) + (wanted.order < 2 ? 0 : products ? d : d * d);
  }

  [[nodiscard]] int order() const { return order_; }
  [[nodiscard]] bool by_row() const { return by_row_; }
  /// Whether second derivatives are wanted as products with `directions()`.
  [[nodiscard]] bool products() const { return products_; }
  /// The length of every column here: 1 for totals, else the rows padded to whole packs.
  [[nodiscard]] Index length() const { return length_; }
  [[nodiscard]] const Eigen::MatrixXd& directions() const { return directions_; }

  /// Columns to add to. Of the Hessian only entries with a >= b are read.
  [[nodiscard]] double* value() { return sums_.size() == 0 ? &value_ : sums_.data(); }
  [[nodiscard]] double* score(Index a) { return &sums_(0, 1 + a); }
  [[nodiscard]] double* hessian(Index a, Index b) { return &sums_(0, 1 + d_ + a + d_ * b); }
  [[nodiscard]] double* product(Index a) { return &sums_(0, 1 + d_ + a); }

  /// Room for one component's dual parts, a column each, to be filled before `add`.
  [[nodiscard]] double* parts(Index count) {
    if (!by_row_) {
      return total_parts_.data();
    }
    if (row_parts_.cols() < count) {
      row_parts_.setZero(length_, count);
    }
    return row_parts_.data();
  }

  /// Adds `weight` times the component in `parts`.
  void add(double weight, const local_map& map) {
    if (!map.repeats_value) {
      add_part(value(), weight, 0);
    }
    if (order_ > 0) {
      map.jets == nullptr ? add_directly(weight, map) : add_by_chain_rule(weight, map);
    }
  }

  /// Adds the padded rows' values of the derivative in no, one or two entries a >= b of theta.
  void add_column(std::initializer_list<Index> entries, std::span<const double> rows) {
    double* column = parts(1);
    if (by_row_) {
      std::copy(rows.begin(), rows.end(), column);
    } else {
      *column = std::accumulate(rows.begin(), rows.end(), 0.0);
    }
    if (entries.size() < 2) {
      add_part(entries.size() == 0 ? value() : score(*entries.begin()), 1, 0);
    } else {
      add_second({.touched = entries}, *entries.begin() == entries.begin()[1] ? 0 : 1, 0, 1, 0);
    }
  }

  accumulator& operator+=(const accumulator& other) {
    value_ += other.value_;
    sums_ += other.sums_;
    return *this;
  }

  /// Adds these sums to a result of the same request.
  void add_to(evaluation& result) const { by_row_ ? add_rows_to(result) : add_totals_to(result); }

  static constexpr int most_locals = 9;

 private:
  [[nodiscard]] const double* part(Index k) const {
    return by_row_ ? &row_parts_.coeffRef(0, k) : &total_parts_[k];
  }

  void add_part(double* to, double factor, Index k) const {
    const double* from = part(k);
    if (!by_row_) {
      *to += factor * *from;
      return;
    }
    for (Index i = 0; i < length_; i += lanes<wide_pack>) {
      store(to + i, load<wide_pack>(to + i) + factor * load<wide_pack>(from + i));
    }
  }

  void add_product(Index a, Index b, double factor, Index k) {
    double* to = product(a);
    for (Index i = 0; i < length_; i += lanes<wide_pack>) {
      store(to + i, load<wide_pack>(to + i) + factor * load<wide_pack>(part(k) + i) *
                                                  load<wide_pack>(&directions_(i, b)));
    }
  }

  /// Adds to the second derivative in touched entries s >= t, which may be one parameter.
  void add_second(const local_map& map, Index s, Index t, double factor, Index k) {
    const auto [b, a] = std::minmax(map.touched[s], map.touched[t]);
    if (!products_) {
      add_part(hessian(a, b), a == b && s != t ? 2 * factor : factor, k);
      return;
    }
    add_product(a, b, factor, k);
    if (s != t) {
      add_product(b, a, factor, k);
    }
  }

  void add_directly(double weight, const local_map& map) {
    for (Index a = 0; a < std::ssize(map.touched); ++a) {
      const bool fresh = ((map.repeats >> a) & 1U) == 0;
      if (fresh) {
        add_part(score(map.touched[a]), weight, 1 + a);
      }
      for (Index b = 0; order_ == 2 && b < (fresh ? a + 1 : a); ++b) {
        add_second(map, a, b, weight, second_part(map.locals, a, b));
      }
    }
  }

  void add_by_chain_rule(double weight, const local_map& map) {
    const Index m = std::ssize(map.touched);
    const auto jet = [&](Index local, Index k) { return map.jet(local, k, order_); };
    for (Index s = 0; s < m; ++s) {
      for (Index a = 0; a < map.locals; ++a) {
        add_part(score(map.touched[s]), weight * jet(a, 1 + s), 1 + a);
        for (Index t = 0; order_ == 2 && t <= s; ++t) {
          add_second(map, s, t, weight * jet(a, second_part(m, s, t)), 1 + a);
          for (Index b = 0; b <= a; ++b) {
            const double across = a == b ? 0 : jet(b, 1 + s) * jet(a, 1 + t);
            add_second(map, s, t, weight * (jet(a, 1 + s) * jet(b, 1 + t) + across),
                       second_part(map.locals, a, b));
          }
        }
      }
    }
  }

  [[nodiscard]] Index symmetric_column(Index a, Index b) const {
    return 1 + d_ + std::max(a, b) + d_ * std::min(a, b);
  }

  void add_totals_to(evaluation& result) const {
    result.value += order_ == 0 ? value_ : sums_(0, 0);
    for (Index a = 0; order_ >= 1 && a < d_; ++a) {
      result.score[a] += sums_(0, 1 + a);
      for (Index b = 0; order_ == 2 && b < d_; ++b) {
        result.hessian(b, a) += sums_(0, symmetric_column(a, b));
      }
    }
  }

  void add_rows_to(evaluation& result) const {
    const auto scatter = [&](double* to, Index column) {
      for (Index i = 0; i < std::ssize(source_); ++i) {
        to[source_[i]] += sums_(i, column);
      }
    };
    scatter(result.row_values.data(), 0);
    for (Index a = 0; order_ >= 1 && a < d_; ++a) {
      scatter(&result.row_scores(0, a), 1 + a);
      if (products_) {
        scatter(&result.row_products(0, a), 1 + d_ + a);
      }
      for (Index b = 0; order_ == 2 && !products_ && b < d_; ++b) {
        scatter(&result.row_hessians(0, a + d_ * b), symmetric_column(a, b));
      }
    }
  }

  int order_ = 0;
  bool by_row_ = false;
  bool products_ = false;
  Index d_ = 0;
  std::span<const Index> source_;
  Index length_ = 1;
  double value_ = 0;  // a total value alone, which then needs no allocation
  Eigen::MatrixXd sums_;
  Eigen::MatrixXd directions_;
  Eigen::MatrixXd row_parts_;
  std::array<double, part_count(most_locals, 2)> total_parts_{};
};

}  // namespace complik::detail
