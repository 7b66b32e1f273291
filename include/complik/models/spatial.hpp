#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <bit>
#include <complik/core/priors.hpp>
#include <complik/core/sites.hpp>
#include <complik/math/elementary.hpp>
#include <complik/models/max_stable.hpp>
#include <concepts>
#include <span>
#include <utility>
#include <vector>

// What the spatial models share: their geometry and their starting values.

namespace complik {

/// The ellipse of equal dependence under geometric anisotropy.
struct ellipse {
  double ratio;  ///< of the long axis to the short one
  double angle;  ///< of the long axis, in radians counterclockwise from the first axis or from east
};

/// The ellipse that the parameters anisotropy1 and anisotropy2 describe. They are
/// (ratio - 1/ratio)/2 times the cosine and sine of twice the angle, which unlike a ratio and an
/// angle stay identified at isotropy. The ellipse's area is that of a circle with radius `range`.
[[nodiscard]] inline ellipse ellipse_of(double anisotropy1, double anisotropy2) {
  const double size = std::hypot(anisotropy1, anisotropy2);
  return {size + std::hypot(1.0, size), std::atan2(anisotropy2, anisotropy1) / 2};
}

namespace detail {

/// A parameter with its starting value and default prior, which a model lists once.
struct described_parameter {
  complik::parameter parameter;
  double start;
  scalar_prior prior;
};

/// dependence = (h/range)^power
struct power_law {
  double range = 1;
  double power = 1;
};

/// A base for a model of sites that describes its parameters in one list.
class spatial_dependence {
 public:
  [[nodiscard]] const complik::sites& sites() const { return sites_; }

  /// log h, and the cosine and sine of twice the pair's direction.
  [[nodiscard]] std::array<double, 3> pair_covariates(Index i, Index j) const {
    const auto [x, y] = sites_.lag(i, j);
    const double squared = x * x + y * y;
    return {0.5 * log(squared), (x * x - y * y) / squared, 2 * x * y / squared};
  }

 protected:
  spatial_dependence(complik::sites places, bool anisotropic)
      : sites_(std::move(places)), anisotropic_(anisotropic) {}

  /// log(h/range), for a theta that starts with range, smooth and any anisotropy.
  template <number S, plain V>
  [[nodiscard]] S log_scaled_distance(std::span<const S> theta,
                                      const std::array<V, 3>& pair) const {
    S log_h = pair[0] - log(theta[0]);
    if (anisotropic_) {
      const S mean = sqrt(1.0 + square(theta[2]) + square(theta[3]));
      log_h += 0.5 * log(mean - theta[2] * pair[1] - theta[3] * pair[2]);
    }
    return min(max(log_h, -300.0), 300.0);  // a sampler's wildest theta must not make 0/0
  }

  /// Those first parameters.
  [[nodiscard]] std::vector<described_parameter> geometry(double range,
                                                          described_parameter smooth) const {
    std::vector<described_parameter> list{
        {{"range", domain::positive()}, range, priors::log_normal(log(typical_distance()), 3.0)},
        std::move(smooth)};
    for (int k = 1; anisotropic_ && k <= 2; ++k) {
      list.push_back(
          {{text("anisotropy", k), domain::real()}, 0, priors::student_t(3.0, 0.0, 2.0)});
    }
    return list;
  }

  [[nodiscard]] static described_parameter power_up_to_two(double start) {
    return {{"smooth", domain::interval(0, 2).with_upper_end()}, start, priors::uniform(0.0, 2.0)};
  }

  /// The root mean square distance of the sites from their center, whatever their order.
  [[nodiscard]] double typical_distance() const {
    const auto q = static_cast<double>(sites_.size());
    complik::sites::point center{};
    double sum = 0;
    for (Index i = 0; i < sites_.size(); ++i) {
      for (int axis = 0; axis < 3; ++axis) {
        center[axis] += sites_[i][axis] / q;
      }
    }
    for (Index i = 0; i < sites_.size(); ++i) {
      sum += complik::sites::squared_chord(sites_[i], center);
    }
    return sqrt(sum / q);
  }

  /// A power law through `dependence` of the empirical extremal coefficient, with its power within
  /// bounds. The coefficients are those of some sites with their 1st, 2nd, 4th, ... neighbors, as
  /// far out as they stay under `limit`.
  template <std::invocable<double> Dependence>
  [[nodiscard]] power_law rough_power_law(const Eigen::MatrixXd& y, double limit,
                                          std::pair<double, double> powers,
                                          const Dependence& dependence) const {
    std::vector<std::array<double, 2>> points;
    for (const auto& [log_h, coefficient] : neighbor_coefficients(y)) {
      if (coefficient < limit || points.empty()) {
        points.push_back({log_h, log(dependence(std::min(coefficient, limit)))});
      }
    }
    std::array<double, 2> mean{};
    for (const auto& point : points) {
      mean = {mean[0] + point[0] / static_cast<double>(points.size()),
              mean[1] + point[1] / static_cast<double>(points.size())};
    }
    double spread = 0.01;  // as if a little was seen of a power of 1
    double rise = 0.01;
    for (const auto& point : points) {
      spread += square(point[0] - mean[0]);
      rise += (point[0] - mean[0]) * (point[1] - mean[1]);
    }
    const double power = std::clamp(rise / spread, powers.first, powers.second);
    return {exp(mean[0] - mean[1] / power), power};
  }

  template <std::copyable Member>
  [[nodiscard]] static std::vector<Member> each(const std::vector<described_parameter>& list,
                                                Member described_parameter::* member) {
    std::vector<Member> members;
    members.reserve(list.size());
    for (const described_parameter& entry : list) {
      members.push_back(entry.*member);
    }
    return members;
  }

  [[nodiscard]] static std::vector<Eigen::VectorXd> start_of(
      const std::vector<described_parameter>& list) {
    const std::vector<double> start = each(list, &described_parameter::start);
    return {Eigen::Map<const Eigen::VectorXd>(start.data(), std::ssize(start))};
  }

 private:
  /// Mean log distance and mean extremal coefficient, for each rank of neighbor.
  [[nodiscard]] std::vector<std::array<double, 2>> neighbor_coefficients(
      const Eigen::MatrixXd& y) const {
    const Index q = sites_.size();
    const Index sampled = std::min<Index>(q, y.rows() < 10 ? 64 : 16);
    std::vector<std::array<double, 2>> ranks(std::bit_width(static_cast<std::size_t>(q - 1)));
    std::vector<std::pair<double, Index>> others(q);
    for (Index s = 0; s < sampled; ++s) {
      const Index i = s * q / sampled;
      for (Index j = 0; j < q; ++j) {
        others[j] = {complik::sites::squared_chord(sites_[i], sites_[j]), j};
      }
      auto end = others.end();
      for (std::size_t k = ranks.size(); k-- > 0;) {
        const auto neighbor = others.begin() + (Index{1} << k);
        std::nth_element(others.begin(), neighbor, end);
        end = neighbor;
        ranks[k][0] += log(sites_.distance(i, neighbor->second)) / static_cast<double>(sampled);
        ranks[k][1] +=
            rough_extremal_coefficient(y, i, neighbor->second) / static_cast<double>(sampled);
      }
    }
    return ranks;
  }

  complik::sites sites_;
  bool anisotropic_;
};

}  // namespace detail

}  // namespace complik
