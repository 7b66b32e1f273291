#include <complik/core/parameter.hpp>
#include <numbers>

#include "support/catch.hpp"

namespace cl = complik;

TEST_CASE("each domain's map inverts, and has the derivatives that it reports") {
  const cl::domain values =
      GENERATE(cl::domain::real(), cl::domain::positive(), cl::domain::interval(-2, 5),
               cl::domain::interval(-cl::infinity, 3), cl::domain::angle());
  const double phi = GENERATE(-4.0, 0.0, 2.5);
  const double h = 1e-5;  // central differences are then good to 1e-9
  const cl::constrained_value at = values.constrain(phi);
  const cl::constrained_value up = values.constrain(phi + h);
  const cl::constrained_value down = values.constrain(phi - h);
  CHECK(values.contains(at.value));
  CHECK_THAT(values.unconstrain(at.value), WithinAbs(phi, 1e-12));
  CHECK_THAT(at.slope, WithinRel((up.value - down.value) / (2 * h), 1e-7));
  CHECK_THAT(at.curvature, WithinAbs((up.slope - down.slope) / (2 * h), 1e-7));
  CHECK_THAT(at.log_jacobian, WithinAbs(std::log(at.slope), 1e-13));
}

TEST_CASE("a domain has an end only when it says so") {
  const cl::domain unit = cl::domain::interval(0, 1).with_upper_end();
  CHECK(unit.contains(1));
  CHECK_FALSE(unit.contains(0));
  CHECK_FALSE(unit.contains(std::nan("")));
  CHECK_FALSE(cl::domain::real().with_upper_end().contains(cl::infinity));
  CHECK(cl::detail::text(unit) == "(0, 1]");
  CHECK_THROWS_WITH(cl::domain::interval(1, 1), Says("must be below"));
  CHECK(cl::wrap_angle(-std::numbers::pi) == std::numbers::pi);
}
