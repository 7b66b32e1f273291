#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <cmath>
#include <complik/core/errors.hpp>
#include <complik/core/model.hpp>
#include <memory>
#include <numbers>
#include <numeric>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

namespace complik {

/// Where the data's columns were observed: one distinct place a column. Cheap to copy.
class sites {
 public:
  using point = std::array<double, 3>;

  /// The mean radius of the Earth, in kilometers.
  static constexpr double earth_radius = 6371.0088;

  /// From q x 2 coordinates in a plane, or q x 1 on a line, in any one unit.
  [[nodiscard]] static sites planar(const Eigen::MatrixXd& coordinates,
                                    const variable_names& names = {}) {
    return {coordinates, names, false};
  }

  /// From q x 2 longitudes and latitudes in degrees. Distances are great circles, in kilometers.
  [[nodiscard]] static sites geographic(const Eigen::MatrixXd& longitude_latitude,
                                        const variable_names& names = {}) {
    return {longitude_latitude, names, true};
  }

  [[nodiscard]] Index size() const { return std::ssize(*points_); }

  [[nodiscard]] double distance(Index i, Index j) const {
    const double straight = std::sqrt(squared_chord((*this)[i], (*this)[j]));
    return on_sphere_ ? 2 * earth_radius * std::asin(std::min(straight / (2 * earth_radius), 1.0))
                      : straight;
  }

  /// The displacement from i to j: along the two axes, or east and north at the midpoint.
  [[nodiscard]] std::array<double, 2> lag(Index i, Index j) const {
    const point& a = (*this)[i];
    const point& b = (*this)[j];
    const point step{b[0] - a[0], b[1] - a[1], b[2] - a[2]};
    if (!on_sphere_) {
      return {step[0], step[1]};
    }
    const point middle{a[0] + b[0], a[1] + b[1], a[2] + b[2]};
    const double length = std::sqrt(squared_chord(middle, {}));
    const double east = middle[0] * step[1] - middle[1] * step[0];
    const double north = length * step[2];  // the step is perpendicular to the midpoint
    const double norm = std::sqrt(east * east + north * north);
    const double arc = distance(i, j);
    return norm > 0 ? std::array{arc * east / norm, arc * north / norm} : std::array{0.0, arc};
  }

  /// A site in three-dimensional space, where straight lines order pairs as `distance` does.
  [[nodiscard]] const point& operator[](Index i) const { return (*points_)[i]; }

  [[nodiscard]] static double squared_chord(const point& a, const point& b) {
    return (a[0] - b[0]) * (a[0] - b[0]) + (a[1] - b[1]) * (a[1] - b[1]) +
           (a[2] - b[2]) * (a[2] - b[2]);
  }

  /// Throws unless there is one site for each of the data's columns.
  void check_columns(const char* caller, Index columns) const {
    if (columns != size()) {
      detail::refuse(caller, ": there are ", size(), " sites but the data have ", columns,
                     " columns");
    }
  }

 private:
  sites(const Eigen::MatrixXd& coordinates, const variable_names& names, bool on_sphere)
      : on_sphere_(on_sphere) {
    const Index q = coordinates.rows();
    if (q < 2 || coordinates.cols() > 2 || coordinates.cols() < (on_sphere ? 2 : 1)) {
      detail::refuse("sites: the coordinates are ", q, " x ", coordinates.cols(),
                     "; give two or more sites, a row a site and a column a coordinate");
    }
    if (!names.empty() && std::ssize(names) != q) {
      detail::refuse("sites: there are ", names.size(), " names for ", q, " sites");
    }
    const auto name = [&](Index i) { return names.empty() ? std::to_string(i + 1) : names[i]; };
    std::vector<point> points;
    for (Index i = 0; i < q; ++i) {
      const double x = coordinates(i, 0);
      const double y = coordinates.cols() == 2 ? coordinates(i, 1) : 0;
      if (!std::isfinite(x + y) || (on_sphere && (std::abs(x) > 360 || std::abs(y) > 90))) {
        detail::refuse("sites: site ", name(i), " is at (", x, ", ", y, "), which is not ",
                       on_sphere ? "a longitude and a latitude in degrees" : "a finite place");
      }
      points.push_back(on_sphere ? on_earth(x, y) : point{x, y, 0});
    }

    std::vector<Index> order(q);
    std::iota(order.begin(), order.end(), 0);
    std::sort(order.begin(), order.end(),
              [&](Index i, Index j) { return std::tie(points[i], i) < std::tie(points[j], j); });
    for (Index k = 1; k < q; ++k) {
      if (points[order[k - 1]] == points[order[k]]) {
        detail::refuse("sites: sites ", name(order[k - 1]), " and ", name(order[k]),
                       " are at one place, where a pair has no density; drop or move one");
      }
    }
    points_ = std::make_shared<const std::vector<point>>(std::move(points));
  }

  /// Every spelling of one place gives the same point.
  [[nodiscard]] static point on_earth(double longitude, double latitude) {
    constexpr double degree = std::numbers::pi / 180;
    const double turned = std::remainder(longitude, 360);
    const double around = std::abs(latitude) == 90 ? 0 : (turned == -180 ? 180 : turned) * degree;
    const double ring = earth_radius * std::cos(latitude * degree);
    return {ring * std::cos(around), ring * std::sin(around),
            earth_radius * std::sin(latitude * degree)};
  }

  bool on_sphere_;
  std::shared_ptr<const std::vector<point>> points_;
};

}  // namespace complik
