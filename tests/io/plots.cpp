#include <complik/io/draws_csv.hpp>
#include <complik/io/fit_plots.hpp>
#include <complik/io/posterior_plots.hpp>

#include "support/catch.hpp"

namespace cl = complik;

TEST_CASE("draws are numbered by chain and iteration") {
  const cl::draws sample({{"rho"}}, Eigen::VectorXd{{0.1, 0.2, 0.3, 0.4}}, 2);
  CHECK(
      cl::to_csv(sample) ==
      "\".chain\",\".iteration\",\".draw\",\"rho\"\n1,1,1,0.1\n1,2,2,0.2\n2,1,3,0.3\n2,2,4,0.4\n");
}

TEST_CASE(
    "an angle near pi is drawn in one piece, and a wide positive parameter by its logarithm") {
  const cl::draws sample({{"mu", cl::domain::angle()}, {"alpha", cl::domain::positive()}},
                         Eigen::MatrixXd{{3.0, 0.01}, {3.1, 1}, {-3.1, 100}});
  const cl::plot panel = cl::pair_plot(sample, "mu", "alpha");
  CHECK_THAT(panel.marks()[0].x[2], WithinAbs(2 * std::numbers::pi - 3.1, 1e-12));
  CHECK(panel.options().y_label == "log10 alpha");
  CHECK_THAT(panel.marks()[0].y[2], WithinAbs(2, 1e-12));
}

TEST_CASE("the dependence plot shows correlations over the rows that have both variables") {
  const Eigen::MatrixXd y{{1, 1}, {2, 3}, {3, 2}, {NAN, 9}};
  const auto observed = [](const Eigen::MatrixXd& data, cl::dependence_measure measure) {
    return cl::dependence_plot(data, {data}, measure, {"a", "b"}).marks().back().y[0];
  };
  CHECK_THAT(observed(y, cl::dependence_measure::correlation), WithinAbs(0.5, 1e-14));
  // The circular correlation does not depend on where the circle is cut.
  const Eigen::MatrixXd angles = y / 10;
  const Eigen::MatrixXd turned = angles.unaryExpr([](double x) { return cl::wrap_angle(x + 3); });
  CHECK_THAT(observed(turned, cl::dependence_measure::circular_correlation),
             WithinAbs(observed(angles, cl::dependence_measure::circular_correlation), 1e-12));
}
