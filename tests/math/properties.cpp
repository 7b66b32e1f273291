// Every public function against Boost.Math in long double: at edges and at seeded random points, on
// doubles, integers, packs whose lanes all differ, and duals of both.

#include <array>
#include <boost/math/special_functions/bessel.hpp>
#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/erf.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <cmath>
#include <complik/core/random.hpp>
#include <complik/math/bessel.hpp>
#include <complik/math/gamma.hpp>
#include <complik/math/gev.hpp>
#include <complik/math/matern.hpp>
#include <complik/math/normal.hpp>
#include <format>
#include <functional>
#include <limits>
#include <numbers>
#include <vector>

#include "support/catch.hpp"

namespace cl = complik;

namespace properties {

using exact = long double;
using reference = std::function<exact(exact, exact)>;
/// A value, then its derivatives in the order of a dual's parts.
using jet = std::array<double, 6>;

constexpr double inf = std::numeric_limits<double>::infinity();
constexpr double nan = std::numeric_limits<double>::quiet_NaN();
constexpr double largest = std::numeric_limits<double>::max();
constexpr exact pi = std::numbers::pi_v<exact>;

struct point {
  double x;
  double y;
  bool random;  ///< and so not at a kink or an end of the domain
};

/// Every two edges, then random points of every size and sign. Neighbors share a pack.
std::vector<point> all_points() {
  std::vector<double> edges{nan};
  for (const double size :
       {0.0,        5e-324, 1e-305,  1e-200, 1e-9,      0.5,     1.0, 2.0,    3.0,
        12.0,       20.0,   38.0,    65.0,   709.5,     745.0,   1e5, 0x1p31, 0x1p52 + 1,
        0x1p53 + 2, 1e31,   1.5e154, 1e200,  2.555e305, largest, inf}) {
    edges.insert(edges.end(), {size, -size});
  }
  std::vector<point> points;
  for (const double x : edges) {
    for (const double y : edges) {
      points.push_back({x, y, false});
    }
  }
  cl::generator random = cl::make_generator(20);
  const auto draw = [&] {
    const double decades = std::array{1.0, 2.0, 10.0, 300.0}[random() % 4];
    const double size = std::pow(10.0, decades * (2 * cl::draw_uniform(random) - 1));
    return random() % 3 == 0 ? -size : size;
  };
  while (points.size() < 4096) {
    points.push_back({draw(), draw(), true});
  }
  for (std::size_t k = points.size(); k > 1; --k) {
    std::swap(points[k - 1], points[random() % k]);
  }
  return points;
}

const std::vector<point> points = all_points();

/// f at every point, evaluated on V's or on their duals.
template <cl::plain V, int Order>
std::vector<jet> evaluate(const auto& f) {
  using T = cl::detail::differentiated<V, 2, Order>;
  std::vector<jet> jets(points.size());
  for (std::size_t first = 0; first < points.size(); first += cl::lanes<V>) {
    T x = cl::detail::generate<V>([&](int lane) { return points[first + lane].x; });
    T y = cl::detail::generate<V>([&](int lane) { return points[first + lane].y; });
    if constexpr (Order > 0) {
      x.parts[1] = y.parts[2] = 1.0;
    }
    const T result = f(x, y);
    for (int k = 0; const V& part : cl::detail::parts_of(result)) {
      for (int lane = 0; lane < cl::lanes<V>; ++lane) {
        jets[first + lane][k] = cl::detail::to_lanes(part)[lane];
      }
      ++k;
    }
  }
  return jets;
}

/// A result may be off by `relative` times its size, plus `absolute`.
struct accuracy {
  double relative;
  double absolute = 1e-305;

  [[nodiscard]] bool holds(double found, exact expected) const {
    const auto rounded = static_cast<double>(expected);
    if (!std::isfinite(rounded)) {
      return std::isnan(rounded) ? std::isnan(found) : found == rounded;
    }
    return std::abs(found - expected) <= relative * std::abs(expected) + absolute;
  }
};

/// The derivative of f of these orders in x and y by central differences, with a bound on its error
/// from a change of step and from rounding.
std::pair<exact, exact> difference(const reference& f, const point& at, int in_x, int in_y,
                                   exact rounding) {
  const std::array<std::array<exact, 3>, 3> stencils{{{0, 1, 0}, {-0.5, 0, 0.5}, {1, -2, 1}}};
  const auto with_step = [&](exact share) {
    const exact h = share * std::exp2(std::ilogb(std::min(std::abs(at.x), 1.0)));
    const exact k = share * std::exp2(std::ilogb(std::min(std::abs(at.y), 1.0)));
    const exact unit = std::pow(h, in_x) * std::pow(k, in_y);
    exact sum = 0;
    for (int i = 0; i < 3; ++i) {
      for (int j = 0; j < 3; ++j) {
        if (const exact weight = stencils[in_x][i] * stencils[in_y][j]; weight != 0) {
          sum += weight * f(at.x + (i - 1) * h, at.y + (j - 1) * k);
        }
      }
    }
    return std::pair{sum / unit, 4 * rounding / unit};
  };
  const auto [fine, noise] = with_step(0x1p-14);
  return {fine, std::abs(fine - with_step(0x1p-13).first) + noise};
}

struct evaluations {
  const char* type;
  bool has_derivatives;
  std::vector<jet> jets;
};

void compare(const std::vector<evaluations>& found, const reference& f, accuracy allowed) {
  constexpr std::array<std::pair<int, int>, 6> orders{
      {{0, 0}, {1, 0}, {0, 1}, {2, 0}, {1, 1}, {0, 2}}};
  std::vector<std::string> faults;
  int derivatives = 0;
  for (std::size_t p = 0; p < points.size(); ++p) {
    const point& at = points[p];
    const exact value = f(at.x, at.y);
    const auto check = [&](int part, exact expected, accuracy within) {
      for (const auto& [type, has_derivatives, jets] : found) {
        if ((part == 0 || has_derivatives) && !within.holds(jets[p][part], expected) &&
            faults.size() < 8) {
          faults.push_back(std::format("\npart {} of {} at ({}, {}) is {}, not {}", part, type,
                                       at.x, at.y, jets[p][part], static_cast<double>(expected)));
        }
      }
    };
    check(0, value, allowed);
    // Differences need room for their steps, and doubles for the products in a second derivative.
    const auto moderate = [](exact x, exact limit) {
      return std::abs(x) < limit && std::abs(x) > 1 / limit;
    };
    const bool smooth =
        at.random && moderate(at.x, 1e10) && moderate(at.y, 1e10) && moderate(value, 1e200);
    for (int part = 1; smooth && part < 6; ++part) {
      const exact rounding = 1e-3 * (allowed.relative * std::abs(value) + allowed.absolute);
      const auto [slope, error] =
          difference(f, at, orders[part].first, orders[part].second, rounding);
      if (error < 1e-3 * std::abs(slope)) {
        check(part, slope, {1e-9, static_cast<double>(error)});
        ++derivatives;
      }
    }
  }
  CAPTURE(faults);
  CHECK(faults.empty());
  CHECK(derivatives > 200);
}

void check(const char* name, const auto& f, const reference& expected, accuracy allowed) {
  INFO(name);
  compare({{"a double", false, evaluate<double, 0>(f)},
           {"a pack", false, evaluate<cl::wide_pack, 0>(f)},
           {"a dual", true, evaluate<double, 2>(f)},
           {"a dual of packs", true, evaluate<cl::pack, 2>(f)}},
          expected, allowed);
  const auto on_integers = [&](auto x, auto y) {
    INFO("at the integers " << x << " and " << y);
    CHECK(allowed.holds(f(x, y), expected(x, y)));
  };
  for (const int x : {-3, 0, 1, 2, 100000}) {
    on_integers(x, 3);
    on_integers(x, std::size_t{5});
  }
}

namespace policies = boost::math::policies;
const auto quiet = policies::make_policy(policies::overflow_error<policies::ignore_error>(),
                                         policies::domain_error<policies::ignore_error>());

exact log_gamma(exact x) {
  if (!std::isfinite(x) || (x <= 0 && x == std::floor(x))) {
    return std::isnan(x) ? x : inf;
  }
  return boost::math::lgamma(x, quiet);
}

exact log_beta(exact a, exact b) {
  const auto [low, high] = std::minmax(a, b);
  if (!(a >= 0 && b >= 0) || low == 0 || high == inf) {
    return !(a >= 0 && b >= 0) ? nan : low == 0 ? inf : -inf;
  }
  if (high > 1e5) {  // the log gammas would cancel, so their difference is Stirling's
    return log_gamma(low) - (high - 0.5) * std::log1p(low / high) - low * std::log(low + high) +
           low + (1 / high - 1 / (low + high)) / 12;
  }
  return low < 100 ? std::log(boost::math::beta(a, b, quiet))
                   : log_gamma(a) + log_gamma(b) - log_gamma(a + b);
}

exact log_phi(exact x) { return -x * x / 2 - std::log(2 * pi) / 2; }

exact normal_cdf(exact x) {
  return std::isnan(x)
             ? x
             : boost::math::erfc(std::clamp<exact>(-x, -150, 150) / std::sqrt(2.0L), quiet) / 2;
}

exact mills_ratio(exact x) {
  const exact u = 1 / (x * x);  // Laplace's continued fraction, where phi underflows
  return x > 100 ? 1 / x / (1 + u / (1 + 2 * u / (1 + 3 * u / (1 + 4 * u / (1 + 5 * u)))))
                 : normal_cdf(-x) / std::exp(log_phi(x));
}

/// log I0(x) - x for x >= 0; by Hankel's expansion where I0 overflows.
exact scaled_bessel(exact x) {
  const exact u = 1 / (8 * x);
  return x < 1e4 ? std::log(boost::math::cyl_bessel_i(0, x, quiet) * std::exp(-x))
                 : std::log1p(u * (1 + u * (4.5 + u * (37.5 + u * 459.375)))) -
                       std::log(2 * pi * x) / 2;
}

exact bessel_excess(exact kappa, exact c) {
  const exact norm = std::sqrt(kappa * kappa + c * c);
  if (norm == inf) {
    return kappa > std::abs(c) ? -inf : inf;
  }
  return scaled_bessel(norm) + (kappa > 0 ? c * c / (norm + kappa) : norm - kappa);
}

exact matern_complement(exact log_x, exact nu) {
  if (!(nu > 0) || std::isnan(log_x)) {
    return nan;
  }
  if (log_x < -40) {  // the series' first term
    return nu >= 0.5 ? 0
                     : std::exp(log_gamma(1 - nu) - log_gamma(1 + nu) +
                                2 * nu * (log_x - std::log(2.0L)));
  }
  const exact x = std::exp(std::min<exact>(log_x, 8));
  return 1 - 2 * std::pow(x / 2, nu) * boost::math::cyl_bessel_k(nu, x, quiet) /
                 boost::math::tgamma(nu, quiet);
}

/// For location 0 and scale 2.
exact log_frechet(exact x, exact xi) {
  const exact t = x / 2;
  if (std::isinf(t) || xi * t <= -1) {
    return t * inf;
  }
  return xi == 0 ? t : std::log1p(xi * t) / xi;
}

exact gev_log_density(exact x, exact xi) {
  const exact log_z = log_frechet(x, xi);
  return std::isinf(log_z) ? -inf : -std::log(2.0L) - (1 + xi) * log_z - std::exp(-log_z);
}

/// Keeps an argument at most this large, where a reference or the function's meaning ends.
template <class T>
auto bounded(const T& x, double limit) {
  if constexpr (std::same_as<T, exact>) {
    return std::isnan(x) ? 1 : std::clamp<exact>(x, -limit, limit);
  } else {
    return cl::select(cl::square(x) >= 0.0, cl::max(cl::min(x, limit), -limit), 1.0);
  }
}

}  // namespace properties

// A function of x, or of x and y, beside its reference.
#define CHECK_FUNCTION(call, expected, ...)                        \
  properties::check(                                               \
      #call, [](auto x, [[maybe_unused]] auto y) { return call; }, \
      [](exact x, [[maybe_unused]] exact y) -> exact { return expected; }, {__VA_ARGS__})

TEST_CASE("every function agrees with Boost.Math for every kind of argument") {
  using properties::bounded;
  using properties::exact;
  namespace p = properties;
  static constexpr std::array cubic{1.0, 0.5, 3.0, 2.0};
  const double ulp = std::numeric_limits<double>::epsilon();
  CHECK_FUNCTION(cl::exp(x), std::exp(x), 4 * ulp);
  CHECK_FUNCTION(cl::expm1(x), std::expm1(x), 4 * ulp);
  CHECK_FUNCTION(cl::log(x), std::log(x), 4 * ulp);
  CHECK_FUNCTION(cl::log1p(x), std::log1p(x), 4 * ulp);
  CHECK_FUNCTION(cl::sqrt(x), std::sqrt(x), 4 * ulp);
  CHECK_FUNCTION(cl::inverse_sqrt(x), 1 / std::sqrt(x), 4 * ulp);
  CHECK_FUNCTION(cl::square(x), x * x, 4 * ulp);
  CHECK_FUNCTION(cl::abs(x), std::abs(x), 4 * ulp);
  CHECK_FUNCTION(cl::min(x, y), std::min(x, y), 4 * ulp);
  CHECK_FUNCTION(cl::max(x, y), std::max(x, y), 4 * ulp);
  CHECK_FUNCTION(cl::sin(x), std::sin(x), 4 * ulp);
  CHECK_FUNCTION(cl::cos(x), std::cos(x), 4 * ulp);
  CHECK_FUNCTION(cl::polynomial(cubic, cl::abs(x)),
                 1 + std::abs(x) * (0.5 + std::abs(x) * (3 + 2 * std::abs(x))), 4 * ulp);
  CHECK_FUNCTION(
      cl::log_add_exp(x, y),
      x == y ? x + std::log(2.0L) : std::max(x, y) + std::log1p(std::exp(-std::abs(x - y))),
      4 * ulp, 4 * ulp);
  // An exponent of up to 745 is itself rounded, in these powers and in the normal density.
  const double in_tails = 1500 * ulp;
  CHECK_FUNCTION(cl::pow(x, y), std::pow(x, y), in_tails);
  CHECK_FUNCTION(cl::pow(x, -3), std::pow(x, -3), 8 * ulp);
  CHECK_FUNCTION(cl::pow(x, 101U), std::pow(x, 101), in_tails);
  CHECK_FUNCTION(cl::log_normal_density(x), p::log_phi(x), 4 * ulp);
  CHECK_FUNCTION(cl::normal_cdf(x), p::normal_cdf(x), in_tails);
  CHECK_FUNCTION(cl::mills_ratio(x), p::mills_ratio(x), in_tails);
  CHECK_FUNCTION(
      cl::log_normal_cdf(x),
      x < 0 ? p::log_phi(x) + std::log(p::mills_ratio(-x)) : std::log1p(-p::normal_cdf(-x)),
      in_tails);
  // The accuracies that the headers state.
  CHECK_FUNCTION(cl::lgamma(x), p::log_gamma(x), 1e-14, 1e-14);
  CHECK_FUNCTION(cl::log_beta(x, y), p::log_beta(x, y), 1e-14, 1e-14);
  CHECK_FUNCTION(cl::log_scaled_bessel_i0(x), p::bessel_excess(x, 0), 1e-14, 1e-14);
  CHECK_FUNCTION(cl::log_bessel_excess(x, y), p::bessel_excess(x, y), 1e-14, 1e-14);
  CHECK_FUNCTION(cl::matern_complement(x, bounded(y, 50)), p::matern_complement(x, bounded(y, 50)),
                 1e-12, 1e-15);
  CHECK_FUNCTION(cl::gev_log_frechet(x, 0, 2, bounded(y, 1e3)), p::log_frechet(x, bounded(y, 1e3)),
                 1e-13);
  CHECK_FUNCTION(cl::gev_log_density(x, 0, 2, bounded(y, 1e3)),
                 p::gev_log_density(x, bounded(y, 1e3)), 1e-12, 1e-13);
}

#undef CHECK_FUNCTION

TEST_CASE("derivatives at an edge are their limits") {
  using number = cl::dual<cl::pack, 1, 2>;
  const auto at = [](double x) { return number::variable(x, 0); };
  const auto parts = [](const number& x) {
    const auto lane = [&](int k) { return cl::detail::to_lanes(x.parts[k]).back(); };
    return std::array{lane(0), lane(1), lane(2)};
  };
  using three = std::array<double, 3>;
  const double inf = properties::inf;
  CHECK(parts(cl::pow(at(0), 0.0)) == three{1, 0, 0});
  CHECK(parts(cl::pow(at(0), 1.0)) == three{0, 1, 0});
  CHECK(parts(cl::pow(at(0), 2.0)) == three{0, 0, 2});
  CHECK(parts(cl::pow(at(0), number(2.0))) == three{0, 0, 2});
  CHECK(parts(cl::pow(at(0), 2)) == three{0, 0, 2});
  CHECK(parts(cl::pow(at(1e-200), 2.0))[2] == 2);
  CHECK(parts(cl::pow(at(1), std::numeric_limits<int>::min()))[1] == -0x1p31);
  CHECK(parts(cl::sqrt(at(0)))[1] == inf);
  CHECK(parts(cl::log_scaled_bessel_i0(at(0))) == three{0, -1, 0.5});
  // A datum of 0, or an infinite limit, makes these constant in the parameter.
  CHECK(parts(cl::pow(0.0 / at(3), 0.5 * at(1))) == three{0, 0, 0});
  CHECK(parts(cl::sqrt(0.0 * at(3))) == three{0, 0, 0});
  CHECK(parts(cl::normal_cdf(inf / at(3))) == three{1, 0, 0});
  CHECK(parts(cl::normal_cdf(-inf / at(3))) == three{0, 0, 0});
  CHECK(parts(cl::log_normal_cdf(inf / at(3))) == three{0, 0, 0});
  CHECK_THAT(parts(cl::log_normal_cdf(at(-1e9)))[2], WithinRel(-1.0, 1e-14));
  CHECK(parts(at(5) - std::size_t{2}) == three{3, 1, 0});
  CHECK(cl::bessel_ratio(-inf) == Approx(-1));
}

TEST_CASE("chain adds a function to plain numbers and duals alike") {
  const auto cosh = [](const auto& x) {
    const auto up = cl::exp(cl::primal(x)) / 2;
    const auto down = cl::exp(-cl::primal(x)) / 2;
    return cl::chain(x, up + down, up - down, up + down);
  };
  CHECK_THAT(cosh(1), WithinRel(std::cosh(1.0), 1e-15));
  CHECK_THAT(cl::detail::to_lanes(cosh(cl::wide_pack(1.0)))[0], WithinRel(std::cosh(1.0), 1e-15));
  CHECK_THAT(cosh(cl::dual<double, 1, 1>::variable(1.0, 0)).parts[1],
             WithinRel(std::sinh(1.0), 1e-15));
}
