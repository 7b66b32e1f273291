#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <complik/core/field.hpp>
#include <complik/likelihood/accumulator.hpp>
#include <complik/math/linear_algebra.hpp>
#include <span>
#include <vector>

// The chain rule for a Markov field. A term g(own_j, c_j) is differentiated in its own parameters
// and its predictor c_j = sum_k coupling_jk s_k alone. With D the Jacobian of c_j in theta, a row a
// data row, its score is D' g_c and the bulk of its Hessian the matrix product D' diag(g_cc) D.

namespace complik::detail {

/// Which entries of theta each variable of a field owns, and which couple it to others.
struct field_layout {
  field_graph graph;
  Index own_count = 0;
  std::vector<Index> own_entries;  ///< variable by variable

  [[nodiscard]] Index variables() const { return std::ssize(graph); }
  [[nodiscard]] Index own(Index j, Index a) const { return own_entries[j * own_count + a]; }
};

/// Dual parts, a column each, of every variable's statistic and of one variable's term over a strip
/// of rows. The duals' variables are the own parameters and then the predictor.
class field_strip {
 public:
  static constexpr Index most_rows = 256;

  /// `varying` says whether a statistic has derivatives.
  field_strip(const field_layout& layout, const Eigen::VectorXd& theta, Index rows, bool varying,
              accumulator& sums)
      : layout_(layout),
        theta_(theta),
        sums_(sums),
        own_(layout.own_count),
        term_parts_(part_count(own_ + 1, sums.order())),
        statistic_parts_(varying ? term_parts_ : 1),
        columns_(padded(std::min(rows, most_rows)),
                 term_parts_ + layout.variables() * statistic_parts_) {}

  /// Moves to `rows` rows that start `offset` rows into the accumulator's.
  void move_to(Index offset, Index rows) {
    offset_ = offset;
    length_ = padded(rows);
  }

  [[nodiscard]] Index length() const { return length_; }
  [[nodiscard]] Index stride() const { return columns_.rows(); }
  [[nodiscard]] double* term(Index part) { return &columns_(0, part); }
  [[nodiscard]] double* statistic(Index k, Index part) {
    return &columns_(0, term_parts_ + k * statistic_parts_ + part);
  }

  /// Leaves c_j where the value of j's term is to go.
  void find_predictor(Index j) {
    double* const out = term(0);
    const double* const statistics = statistic(0, 0);
    const Index apart = statistic_parts_ * stride();
    for (Index i = 0; i < length_; i += lanes<wide_pack>) {
      wide_pack sum = 0.0;
      for (const auto& [k, entry] : layout_.graph[j]) {
        sum += theta_[entry] * load<wide_pack>(statistics + k * apart + i);
      }
      store(out + i, sum);
    }
  }

  /// Notes which derivatives of the statistics are zero throughout, as most are.
  void mark_zeros() {
    live_.assign(layout_.variables() * statistic_parts_, false);
    for (Index k = 0; k < layout_.variables(); ++k) {
      for (Index part = 1; part < statistic_parts_; ++part) {
        live_[k * statistic_parts_ + part] = !is_zero(statistic(k, part));
      }
    }
  }

  /// Adds the derivatives of variable j's term.
  template <int Order>
  void add_derivatives(Index j) {
    const double* slope = term(1 + own_);
    for (Index a = 0; a < own_; ++a) {
      add_column(sums_.score(layout_.own(j, a)), term(1 + a));
    }
    visit_jacobian(j, [&](Index entry, double factor, const double* column) {
      add_products(sums_.score(entry), factor, slope, column);
    });
    if constexpr (Order == 2) {
      add_through_jacobian(j);
      add_predictor_curvature(j);
    }
  }

  /// Adds a column's sum to a total, or the column to the rows' sums.
  void add_column(double* to, const double* x) const {
    if (sums_.by_row()) {
      add_multiple(to + offset_, 1, x, length_);
    } else {
      *to += Eigen::Map<const Eigen::VectorXd>(x, length_).sum();
    }
  }

 private:
  [[nodiscard]] bool is_zero(const double* x) const {
    for (Index i = 0; i < length_; i += lanes<wide_pack>) {
      if (any(load<wide_pack>(x + i) != 0.0)) {
        return false;
      }
    }
    return true;
  }

  [[nodiscard]] bool is_live(Index k, Index part) const {
    return part < statistic_parts_ && live_[k * statistic_parts_ + part];
  }

  [[nodiscard]] Index second(Index a, Index b) const { return second_part(own_ + 1, a, b); }

  /// Calls visit(entry, factor, column) for each summand of a derivative of c_j.
  template <std::invocable<Index, double, const double*> Visit>
  void visit_jacobian(Index j, const Visit& visit) {
    for (const auto& [k, entry] : layout_.graph[j]) {
      visit(entry, 1, statistic(k, 0));
      for (Index a = 0; a < own_; ++a) {
        if (is_live(k, 1 + a)) {
          visit(layout_.own(k, a), theta_[entry], statistic(k, 1 + a));
        }
      }
    }
  }

  /// to += factor x y, entry by entry.
  void add_entrywise(double* to, double factor, const double* x, const double* y) const {
    for (Index i = 0; i < length_; i += lanes<wide_pack>) {
      store(to + i,
            load<wide_pack>(to + i) + factor * load<wide_pack>(x + i) * load<wide_pack>(y + i));
    }
  }

  void add_products(double* to, double factor, const double* x, const double* y) const {
    if (sums_.by_row()) {
      add_entrywise(to + offset_, factor, x, y);
    } else {
      *to += factor * dot(x, y, length_);
    }
  }

  [[nodiscard]] const double* direction(Index entry) const {
    return sums_.directions().col(entry).data() + offset_;
  }

  /// Where a Hessian holds both (a, b) and (b, a).
  [[nodiscard]] double* hessian(Index a, Index b) const {
    return sums_.hessian(std::max(a, b), std::min(a, b));
  }

  /// Adds factor x y to the second derivatives (a, b) and (b, a), and so twice if a = b.
  void add_second(Index a, Index b, double factor, const double* x, const double* y) {
    if (!sums_.products()) {
      add_products(hessian(a, b), a == b ? 2 * factor : factor, x, y);
      return;
    }
    double* to_a = sums_.product(a) + offset_;
    double* to_b = sums_.product(b) + offset_;
    const double* along_a = direction(a);
    const double* along_b = direction(b);
    for (Index i = 0; i < length_; i += lanes<wide_pack>) {
      const wide_pack bend = factor * load<wide_pack>(x + i) * load<wide_pack>(y + i);
      store(to_a + i, load<wide_pack>(to_a + i) + bend * load<wide_pack>(along_b + i));
      store(to_b + i, load<wide_pack>(to_b + i) + bend * load<wide_pack>(along_a + i));
    }
  }

  /// Sets `jacobian_` to D, with one column for each of `entries_`.
  void find_jacobian(Index j) {
    slots_.resize(theta_.size(), -1);
    for (const Index entry : entries_) {
      slots_[entry] = -1;
    }
    entries_.clear();
    visit_jacobian(j, [&](Index entry, double /*factor*/, const double* /*column*/) {
      if (slots_[entry] < 0) {
        slots_[entry] = std::ssize(entries_);
        entries_.push_back(entry);
      }
    });
    jacobian_.setZero(length_, std::ssize(entries_));
    visit_jacobian(j, [&](Index entry, double factor, const double* column) {
      add_multiple(&jacobian_(0, slots_[entry]), factor, column, length_);
    });
  }

  /// The term's own second derivatives, carried to theta.
  template <deferred = void>
  void add_through_jacobian(Index j) {
    find_jacobian(j);
    const Index m = std::ssize(entries_);
    ones_.setOnes(length_);
    for (Index a = 0; a < own_; ++a) {
      for (Index b = 0; b <= a; ++b) {
        add_second(layout_.own(j, a), layout_.own(j, b), a == b ? 0.5 : 1, term(second(a, b)),
                   ones_.data());
      }
      const double* across = term(second(own_, a));
      for (Index s = is_zero(across) ? m : 0; s < m; ++s) {
        add_second(layout_.own(j, a), entries_[s], 1, across, &jacobian_(0, s));
      }
    }

    // diag(g_cc) D, or diag(g_cc) times each row's D v.
    const double* curvature = term(second(own_, own_));
    bent_.setZero(length_, sums_.products() ? 2 : m);
    if (sums_.products()) {
      for (Index s = 0; s < m; ++s) {
        add_entrywise(&bent_(0, 1), 1, &jacobian_(0, s), direction(entries_[s]));
      }
      add_entrywise(bent_.data(), 1, curvature, &bent_(0, 1));
      for (Index s = 0; s < m; ++s) {
        add_products(sums_.product(entries_[s]), 1, bent_.data(), &jacobian_(0, s));
      }
      return;
    }
    for (Index s = 0; s < m; ++s) {
      add_entrywise(&bent_(0, s), 1, curvature, &jacobian_(0, s));
    }
    const Eigen::MatrixXd total =
        sums_.by_row() ? Eigen::MatrixXd() : linear_algebra::cross_product(jacobian_, bent_);
    for (Index t = 0; t < m; ++t) {
      for (Index s = t; s < m; ++s) {
        if (sums_.by_row()) {
          add_products(hessian(entries_[s], entries_[t]), 1, &jacobian_(0, s), &bent_(0, t));
        } else {
          *hessian(entries_[s], entries_[t]) += total(s, t);
        }
      }
    }
  }

  /// g_c times the second derivatives of c_j.
  void add_predictor_curvature(Index j) {
    const double* slope = term(1 + own_);
    for (const auto& [k, entry] : layout_.graph[j]) {
      for (Index a = 0; a < own_; ++a) {
        if (is_live(k, 1 + a)) {
          add_second(entry, layout_.own(k, a), 1, slope, statistic(k, 1 + a));
        }
        for (Index b = 0; b <= a; ++b) {
          if (is_live(k, second(a, b))) {
            add_second(layout_.own(k, a), layout_.own(k, b), (a == b ? 0.5 : 1) * theta_[entry],
                       slope, statistic(k, second(a, b)));
          }
        }
      }
    }
  }

  const field_layout& layout_;
  const Eigen::VectorXd& theta_;
  accumulator& sums_;
  Index own_;
  Index term_parts_;
  Index statistic_parts_;
  Eigen::MatrixXd columns_;
  Index offset_ = 0;
  Index length_ = 0;
  boost::container::small_vector<bool, 128> live_;
  std::vector<Index> entries_;
  std::vector<Index> slots_;  ///< each entry's column of `jacobian_`, or -1
  Eigen::MatrixXd jacobian_;
  Eigen::MatrixXd bent_;
  Eigen::VectorXd ones_;
};

}  // namespace complik::detail
