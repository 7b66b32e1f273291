#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <complik/likelihood/gev_regression.hpp>
#include <complik/likelihood/loop.hpp>
#include <complik/math/gev.hpp>
#include <vector>

namespace complik::detail {

/// Some rows of raw data on the log Frechet scale, L(beta). Pairs read L and leave here their
/// derivatives in it; the chain rule to beta is then applied once a cell and not once a pair.
template <plain V, int Order>
class margin_cells {
  using T = differentiated<V, 3, Order>;  // in the location, log scale and shape

 public:
  /// One pack of rows at one site.
  struct cell {
    T log_frechet;
    T log_jacobian;  ///< log dz/dx
    V frechet;
    V inverse;
    V weight = 0.0;     ///< of the pairs that read it
    V slope = 0.0;      ///< their first derivative in L
    V curvature = 0.0;  ///< and their second
  };

  /// `leading` entries of theta come before beta.
  margin_cells(const gev_regression& margins, const data_table& x, const Eigen::VectorXd& theta,
               Index leading, const chunk& rows)
      : margins_(margins),
        leading_(leading),
        first_row_(rows.first_row),
        packs_(padded(rows.last_row - rows.first_row) / lanes<V>),
        sites_(margins.terms()[0].sites.size()),
        times_(packs_ * margins.size()),
        gradients_(Order == 0 ? 0 : packs_ * sites_ * margins.size()),
        crosses_(Order < 2 ? 0 : packs_ * sites_ * theta.size(), V(0.0)) {
    for (Index k = 0; k < std::ssize(times_); ++k) {
      const gev_regression::term& term = margins.terms()[k % margins.size()];
      const Index row = first_row_ + k / margins.size() * lanes<V>;
      times_[k] =
          generate<V>([&](int lane) { return term.time(std::min(row + lane, x.rows() - 1)); });
    }
    cells_.reserve(sites_ * packs_);
    for (Index j = 0; j < sites_; ++j) {
      for (Index p = 0; p < packs_; ++p) {
        transform(x, theta, j, p);
      }
    }
  }

  [[nodiscard]] Index place(Index site, Index row) const {
    return site * packs_ + (row - first_row_) / lanes<V>;
  }
  [[nodiscard]] cell& operator[](Index place) { return cells_[place]; }

  /// Records a second derivative in the L at `place` and an entry of the dependence's theta.
  void add_cross(Index place, Index entry, const V& second) { cross(place, entry) += second; }

  /// Records a second derivative in the L's of two sites.
  void add_between(Index place, Index other, const V& second) {
    for (Index c = 0; c < margins_.size(); ++c) {
      cross(place, leading_ + c) += second * gradient(other, c);
    }
  }

  /// Adds the Jacobians, and every derivative that involves beta.
  void add_to(accumulator& sums) {
    emit(sums, {}, [&](Index at, Index /*site*/, Index /*pack*/) {
      return weighted(primal(cells_[at].log_jacobian), cells_[at].weight);
    });
    if constexpr (Order > 0) {
      for (cell& entry : cells_) {  // from here on, all that a cell adds by itself
        entry.log_jacobian = chain(entry.log_frechet, V(0.0), entry.slope, entry.curvature) +
                             entry.weight * entry.log_jacobian;
      }
      for (Index c = 0; c < margins_.size(); ++c) {
        add_derivatives(sums, c);
      }
    }
  }

 private:
  [[nodiscard]] V covariate_at(Index c, Index site, Index pack) const {
    return times_[pack * margins_.size() + c] * margins_.terms()[c].sites[site];
  }
  [[nodiscard]] V& gradient(Index place, Index c) {
    return gradients_[place * margins_.size() + c];
  }
  [[nodiscard]] V& cross(Index place, Index entry) {
    return crosses_[place * (leading_ + margins_.size()) + entry];
  }

  void transform(const data_table& x, const Eigen::VectorXd& theta, Index site, Index pack) {
    std::array<T, 3> eta{T(0.0), T(0.0), T(0.0)};
    for (Index c = 0; c < margins_.size(); ++c) {
      eta[margins_.terms()[c].predictor] += theta[leading_ + c] * covariate_at(c, site, pack);
    }
    if constexpr (Order > 0) {
      for (int k = 0; k < 3; ++k) {
        eta[k].parts[1 + k] = 1.0;
      }
    }
    const V value = load<V>(x.column(site, 0) + first_row_ + pack * lanes<V>);
    const T exact = gev_log_frechet(value, eta[0], exp(eta[1]), eta[2]);
    // Outside the support the Jacobian is zero, and the pairs get a harmless datum.
    const auto inside = abs(primal(exact)) < 150.0;
    const T log_frechet = select(inside, exact, 0.0);
    const V frechet = exp(primal(log_frechet));
    cells_.push_back({log_frechet, select(inside, (1.0 - eta[2]) * exact - eta[1], -infinity),
                      frechet, 1.0 / frechet});
    if constexpr (Order > 0) {
      for (Index c = 0; c < margins_.size(); ++c) {
        gradient(site * packs_ + pack, c) =
            log_frechet.parts[1 + margins_.terms()[c].predictor] * covariate_at(c, site, pack);
      }
    }
  }

  void add_derivatives(accumulator& sums, Index c) {
    const int k = margins_.terms()[c].predictor;
    const Index a = leading_ + c;
    emit(sums, {a}, [&](Index at, Index site, Index pack) {
      return cells_[at].log_jacobian.parts[1 + k] * covariate_at(c, site, pack);
    });
    for (Index b = 0; Order == 2 && b <= a; ++b) {
      emit(sums, {a, b}, [&](Index at, Index site, Index pack) {
        V second = gradient(at, c) * cross(at, b);
        if (const Index e = b - leading_; e >= 0) {
          const V own = cells_[at].log_jacobian.parts[T::second(k, margins_.terms()[e].predictor)];
          second += gradient(at, e) * cross(at, a) +
                    own * covariate_at(c, site, pack) * covariate_at(e, site, pack);
        }
        return second;
      });
    }
  }

  /// Adds the sum over sites of share(place, site, pack) to the derivative in these entries.
  template <std::invocable<Index, Index, Index> Share>
  void emit(accumulator& sums, std::initializer_list<Index> entries, const Share& share) {
    column_.resize(packs_ * lanes<V>);
    for (Index p = 0; p < packs_; ++p) {
      V sum = 0.0;
      for (Index j = 0; j < sites_; ++j) {
        sum += share(j * packs_ + p, j, p);
      }
      store(&column_[p * lanes<V>], sum);
    }
    sums.add_column(entries, column_);
  }

  const gev_regression& margins_;
  Index leading_;
  Index first_row_;
  Index packs_;
  Index sites_;
  std::vector<V> times_;
  std::vector<V> gradients_;  // of each L in beta
  std::vector<V> crosses_;    // second derivatives in each L and theta, through other L's for beta
  std::vector<cell> cells_;
  std::vector<double> column_;
};

}  // namespace complik::detail
