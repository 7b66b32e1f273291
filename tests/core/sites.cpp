#include <algorithm>
#include <complik/core/neighbors.hpp>
#include <complik/core/random.hpp>
#include <numbers>

#include "support/catch.hpp"

namespace cl = complik;

namespace {

cl::sites scattered_sites(bool on_sphere) {
  cl::generator random = cl::make_generator(4);
  Eigen::MatrixXd at(150, 2);
  for (cl::Index i = 0; i < at.rows(); ++i) {
    at(i, 0) = 360 * cl::draw_uniform(random) - 180;
    at(i, 1) = 180 * cl::draw_uniform(random) - 90;
  }
  return on_sphere ? cl::sites::geographic(at) : cl::sites::planar(50 * at);
}

}  // namespace

TEST_CASE("great circles have their known lengths and directions") {
  const auto places = cl::sites::geographic(
      Eigen::MatrixXd{{0, 0}, {90, 0}, {0, 90}, {179.5, 0}, {-179.5, 0}, {0, 1e-6}});
  const double degree = cl::sites::earth_radius * std::numbers::pi / 180;
  CHECK_THAT(places.distance(0, 1), WithinRel(90 * degree, 1e-14));
  CHECK_THAT(places.distance(0, 5), WithinRel(1e-6 * degree, 1e-9));
  CHECK_THAT(places.lag(3, 4)[0], WithinRel(degree, 1e-12));
  CHECK_THAT(places.lag(3, 4)[1], WithinAbs(0, 1e-9));
  CHECK_THAT(places.lag(2, 1)[1], WithinRel(-90 * degree, 1e-14));
}

TEST_CASE("bad sites are refused by name") {
  CHECK_THROWS_WITH(cl::sites::planar(Eigen::MatrixXd{{1, 2}, {0, 0}, {1, 2}}, {"a", "b", "c"}),
                    Says("sites a and c are at one place"));
  CHECK_THROWS_WITH(cl::sites::geographic(Eigen::MatrixXd{{-10, 5}, {350, 5}}),
                    Says("1 and 2 are at one place"));
  CHECK_THROWS_WITH(cl::sites::geographic(Eigen::MatrixXd{{0, 0}, {661, 233}}),
                    Says("site 2 is at (661, 233)"));
  CHECK_THROWS_WITH(cl::sites::planar(Eigen::MatrixXd{{0, 0}, {std::nan(""), 1}}), Says("site 2"));
  CHECK_THROWS_WITH(cl::sites::planar(Eigen::MatrixXd::Zero(2, 5)), Says("2 x 5"));
}

TEST_CASE("the tree finds the pairs that a search of all of them does") {
  const cl::sites places = scattered_sites(GENERATE(false, true));
  cl::site_pairs within;
  cl::site_pairs nearest;
  for (cl::Index i = 0; i < places.size(); ++i) {
    std::vector<std::pair<double, cl::Index>> others;
    for (cl::Index j = 0; j < places.size(); ++j) {
      others.emplace_back(places.distance(i, j), j);
      if (i < j && places.distance(i, j) <= 2000) {
        within.emplace_back(i, j);
      }
    }
    std::sort(others.begin(), others.end());
    for (int k = 1; k <= 4; ++k) {
      nearest.emplace_back(std::min(i, others[k].second), std::max(i, others[k].second));
    }
  }
  std::sort(nearest.begin(), nearest.end());
  nearest.erase(std::unique(nearest.begin(), nearest.end()), nearest.end());
  CHECK(cl::pairs_within(places, 2000) == within);
  CHECK(cl::nearest_pairs(places, 4) == nearest);
  CHECK(cl::nearest_pairs(places, 1000).size() == 150 * 149 / 2);
  CHECK_THROWS_WITH(cl::pairs_within(places, 1e-3), Says("no two sites"));
}

TEST_CASE("distance weights follow the order of the pairs") {
  const auto line = cl::sites::planar(Eigen::MatrixXd{{0.0}, {1.0}, {4.0}});
  const auto twice = [](double h) { return 2 * h; };
  CHECK(cl::distance_weights(line, {}, twice) == std::vector{2.0, 8.0, 6.0});
  CHECK(cl::distance_weights(line, {{1, 2}}, twice) == std::vector{6.0});
}
