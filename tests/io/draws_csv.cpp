#include <complik/io/draws_csv.hpp>
#include <numbers>

#include "support/catch.hpp"

TEST_CASE("an angle's draws are written around their circular mean") {
  const complik::draws sample({{"mu", complik::domain::angle()}, {"x"}},
                              Eigen::MatrixXd{{-3.0, -3.0}, {-3.1, -3.1}, {3.1, 3.1}});
  const std::string text = complik::to_csv(sample);
  const std::string last = text.substr(text.rfind("1,3,3,") + 6);
  CHECK_THAT(std::stod(last), WithinAbs(3.1 - 2 * std::numbers::pi, 1e-14));
  CHECK(last.ends_with(",3.1\n"));
}
