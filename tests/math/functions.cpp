#include <cmath>
#include <complik/math/beta_fraction.hpp>
#include <complik/math/gamma.hpp>
#include <complik/math/matern.hpp>
#include <complik/math/normal.hpp>
#include <limits>

#include "support/catch.hpp"

namespace cl = complik;

namespace {

template <class Pack>
double last_lane(const Pack& x) {
  return cl::detail::to_lanes(x).back();
}

/// One shared check of a function's first and second derivatives, on packs, against differences of
/// its values on doubles.
template <class Function>
void check_function(const Function& f, double x, double y) {
  using number = cl::dual<cl::pack, 2, 2>;
  using slopes = cl::dual<double, 2, 1>;
  const number found = f(number::variable(x, 0), number::variable(y, 1));
  const auto gradient = [&](double a, double b) {
    return slopes(f(slopes::variable(a, 0), slopes::variable(b, 1)));
  };
  const double h = 1e-5;
  const std::array expected{f(x, y),
                            (f(x + h, y) - f(x - h, y)) / (2 * h),
                            (f(x, y + h) - f(x, y - h)) / (2 * h),
                            (gradient(x + h, y).parts[1] - gradient(x - h, y).parts[1]) / (2 * h),
                            (gradient(x, y + h).parts[1] - gradient(x, y - h).parts[1]) / (2 * h),
                            (gradient(x, y + h).parts[2] - gradient(x, y - h).parts[2]) / (2 * h)};
  for (int k = 0; k < number::size; ++k) {
    INFO("part " << k);
    CHECK_THAT(last_lane(found.parts[k]),
               WithinAbs(expected[k], 1e-7 * (1 + std::abs(expected[k]))));
  }
}

}  // namespace

TEST_CASE("exp and log on packs are within a few ulp over the whole range") {
  const double ulp = std::numeric_limits<double>::epsilon();
  double worst = 0;
  for (int k = -50000; k <= 50000; ++k) {
    const double x = k * 0.01413;
    const auto error = [](double found, double exact) {
      return exact == 0 ? std::abs(found) : std::abs(found / exact - 1);
    };
    worst = std::max({worst, error(last_lane(cl::exp(cl::wide_pack(x))), std::exp(x)),
                      error(last_lane(cl::log(cl::wide_pack(std::exp(x)))), std::log(std::exp(x))),
                      error(last_lane(cl::log(cl::pack(1 + x / 800))), std::log(1 + x / 800)),
                      error(last_lane(cl::expm1(cl::pack(x / 300))), std::expm1(x / 300)),
                      error(last_lane(cl::log1p(cl::pack(x / 1e3))), std::log1p(x / 1e3))});
  }
  CHECK(worst < 4 * ulp);
}

TEST_CASE("functions on packs treat special values as the standard ones do") {
  const double inf = std::numeric_limits<double>::infinity();
  CHECK(last_lane(cl::exp(cl::pack(-inf))) == 0);
  CHECK(last_lane(cl::exp(cl::pack(710))) == inf);
  CHECK(last_lane(cl::expm1(cl::pack(-inf))) == -1);
  CHECK(std::isnan(last_lane(cl::exp(cl::pack(std::nan(""))))));
  CHECK_THAT(last_lane(cl::exp(cl::pack(709.7))), WithinRel(std::exp(709.7), 1e-15));
  CHECK_THAT(last_lane(cl::exp(cl::pack(-730))), WithinAbs(std::exp(-730), 1e-323));
  CHECK(last_lane(cl::log(cl::pack(0))) == -inf);
  CHECK(last_lane(cl::log(cl::pack(inf))) == inf);
  CHECK(last_lane(cl::log1p(cl::pack(-1))) == -inf);
  CHECK(std::isnan(last_lane(cl::log(cl::pack(-1)))));
  CHECK_THAT(last_lane(cl::log(cl::pack(3e-320))), WithinRel(std::log(3e-320), 1e-15));
  CHECK(last_lane(cl::pow(cl::pack(0), cl::pack(0))) == 1);
  CHECK(last_lane(cl::pow(cl::pack(0), 2.5)) == 0);
  CHECK(last_lane(cl::pow(cl::pack(-2), 3)) == -8);
  CHECK(last_lane(cl::pow(cl::pack(-3), 2.0)) == Approx(9));
  CHECK(cl::log_add_exp(-inf, -inf) == -inf);
}

TEST_CASE("duals carry exact derivatives through every function") {
  const double x = GENERATE(0.3, 2.7);
  const double y = 1.9;
  check_function([](auto a, auto b) { return (2 - a * b) / (a + 3 * b) - 1 / a; }, x, y);
  check_function([](auto a, auto b) { return cl::exp(a) * cl::log(b) + cl::sqrt(a * b); }, x, y);
  check_function([](auto a, auto b) { return cl::inverse_sqrt(a + b * b) * a; }, x, y);
  check_function([](auto a, auto b) { return cl::expm1(a / b) * cl::log1p(a * b); }, x, y);
  check_function([](auto a, auto b) { return cl::sin(a * b) + cl::cos(a - b) * cl::pow(a, b); }, x,
                 y);
  check_function(
      [](auto a, auto b) { return cl::log_add_exp(a, b) * cl::abs(a - b) + cl::max(a, b); }, x, y);
  check_function([](auto a, auto b) { return cl::lgamma(a * b) + cl::log_beta(a, b); }, x, y);
  check_function([](auto a, auto b) { return cl::log_normal_cdf(a - b) + cl::normal_cdf(b - a); },
                 x, y);
  check_function([](auto a, auto b) { return cl::matern_complement(a - 1, b); }, x, y);
}

TEST_CASE("special functions match the standard library's") {
  for (const double x : {1e-9, 0.01, 0.5, 1.0, 3.7, 25.0, 1e3, 1e12}) {
    INFO(x);
    CHECK_THAT(cl::lgamma(x),
               WithinAbs(std::lgamma(x), 1e-14 * std::max(1.0, std::abs(std::lgamma(x)))));
    CHECK_THAT(cl::log_beta(x, 2.0), WithinAbs(-std::log(x) - std::log1p(x), 1e-13));
  }
  for (const double x : {-35.0, -9.0, -1.2, 0.0, 0.4, 6.0}) {
    INFO(x);
    const double exact = std::erfc(-x / std::sqrt(2.0)) / 2;
    CHECK_THAT(cl::normal_cdf(x), WithinRel(exact, 1e-15 * (4 + x * x)));  // x itself is rounded
    CHECK_THAT(cl::log_normal_cdf(x), WithinAbs(std::log(exact), 1e-15 * (4 + x * x)));
  }
  for (const double x : {1e-7, 0.02, 1.0, 30.0}) {
    INFO(x);
    CHECK_THAT(cl::matern_complement(std::log(x), 0.5), WithinRel(-std::expm1(-x), 1e-12));
  }
  CHECK_THAT(cl::matern_complement(std::log(20.0), 60.0),
             WithinRel(1 - 2 * std::pow(10, 60) * std::cyl_bessel_k(60.0, 20.0) / std::tgamma(60.0),
                       1e-11));
}

TEST_CASE("the incomplete beta's fraction is deep enough at its slowest point") {
  const double a = GENERATE(1e-3, 0.7, 2.0, 40.0, 3e3);
  const double b = GENERATE(1e-3, 0.5, 3.0, 1e3, 1e9);
  const cl::beta_fraction<double> fraction(a, b, 1.0);
  const long double odds = fraction.switch_point();
  const long double v = odds / (1 + odds);
  // The hypergeometric series, whose terms are all positive.
  long double expected = 0;
  long double term = 1 / (1 + odds);
  for (int k = 0; term > 1e-20L * expected; ++k) {
    expected += term;
    term *= v * (a + static_cast<long double>(b) + k) / (a + 1.0L + k);
  }
  INFO(a << ", " << b);
  CHECK_THAT(fraction(false, fraction.switch_point()),
             WithinRel(static_cast<double>(expected), 1e-12));
}
