#include <complik/math/gev.hpp>

#include "support/reference_table.hpp"

namespace {

/// Holds f(x, mu, sigma, xi) to a table's value and gradient, on doubles and on packs.
template <class T, class Function>
void check_gev(const support::reference_row& row, const std::string& value,
               const std::string& slope, const Function& f) {
  using dual = complik::dual<T, 3, 2>;
  const auto first = [](const T& x) { return complik::detail::to_lanes(x)[0]; };
  const T x = row["x"];
  support::check_value(first(f(x, row["mu"], row["sigma"], row["xi"])), row[value]);
  const dual found = f(x, dual::variable(row["mu"], 0), dual::variable(row["sigma"], 1),
                       dual::variable(row["xi"], 2));
  support::check_value(first(found.parts[0]), row[value]);
  support::check_slope(first(found.parts[1]), row[slope + "mu"]);
  support::check_slope(first(found.parts[2]), row[slope + "sigma"]);
  support::check_slope(first(found.parts[3]), row[slope + "xi"]);
}

}  // namespace

TEMPLATE_TEST_CASE("the GEV density matches its table", "", double, complik::pack) {
  support::for_each_row("gev.csv", [](const support::reference_row& row) {
    check_gev<TestType>(row, "logpdf", "d_",
                        [](const auto&... a) { return complik::gev_log_density(a...); });
  });
}

TEMPLATE_TEST_CASE("the GEV's map to unit Frechet matches its table", "", double, complik::pack) {
  support::for_each_row("gev_to_frechet.csv", [](const support::reference_row& row) {
    check_gev<TestType>(row, "log_z", "dlogz_",
                        [](const auto&... a) { return complik::gev_log_frechet(a...); });
    check_gev<TestType>(row, "log_jacobian", "dlogjac_",
                        [](const auto& x, const auto& mu, const auto& sigma, const auto& xi) {
                          return (1.0 - xi) * complik::gev_log_frechet(x, mu, sigma, xi) -
                                 complik::log(sigma);
                        });
    support::check_value(
        complik::gev_from_log_frechet(row["log_z"], row["mu"], row["sigma"], row["xi"]), row["x"]);
  });
}

TEST_CASE("a GEV shape of 1e-15 is the Gumbel limit") {
  CHECK_THAT(complik::gev_log_density(1.3, 0.0, 1.0, 1e-15),
             WithinAbs(-1.3 - std::exp(-1.3), 1e-14));
  CHECK_THAT(complik::gev_log_density(1.3, 0.0, 1.0, 0.0), WithinAbs(-1.572532, 1e-6));
}
