#include <complik/bayes/extremes.hpp>
#include <complik/io/extremal_plot.hpp>
#include <complik/likelihood/with_gev_margins.hpp>
#include <complik/models/extremal_t.hpp>

#include "support/catch.hpp"

namespace cl = complik;

TEST_CASE("the extremal plot takes draws of all of its model's parameters, and no others") {
  const cl::variable_names stations{"a", "b", "c"};
  const cl::extremal_t model{cl::sites::planar(Eigen::MatrixXd{{0, 0}, {1, 0}, {0, 3}})};
  const Eigen::VectorXd theta{{2, 1, 3}};
  const Eigen::MatrixXd x = cl::simulate(model, theta, {.rows = 30, .variables = 3});
  const cl::draws own(cl::parameters_of(model, stations), theta.transpose());
  const std::vector<double> fitted = cl::extremal_coefficient_plot(model, x, own).marks()[0].y;
  CHECK_THAT(fitted[0], WithinRel(model.exponent(theta, 0, 1, 1, 1), 1e-14));

  // The last parameter is the GEV shape here, and the degrees of freedom in the model alone.
  const cl::with_gev_margins raw(model, std::make_shared<const cl::detail::gev_regression>(
                                            std::array<cl::linear_predictor, 3>{}, 30, stations));
  const cl::draws joint(raw.parameters(stations), Eigen::MatrixXd{{2, 1, 3, 20, 1.5, 0.1}});
  CHECK(cl::extremal_coefficient_plot(raw, x, joint).marks()[0].y == fitted);
  CHECK(cl::extremal_coefficients(raw, joint, {stations}).matrix() ==
        cl::extremal_coefficients(model, own, {stations}).matrix());
  CHECK(cl::joint_exceedances(raw, joint, {stations}, 10, 5).matrix() ==
        cl::joint_exceedances(model, own, {stations}, 10, 5).matrix());

  CHECK_THROWS_WITH(cl::extremal_coefficient_plot(model, x, joint),
                    Says("6 parameters but the model has 3") && Says("model()"));
  CHECK_THROWS_WITH(
      cl::extremal_coefficient_plot(model, x, cl::draws({{"range"}}, Eigen::MatrixXd{{2.0}})),
      Says("fixed parameters"));
}
