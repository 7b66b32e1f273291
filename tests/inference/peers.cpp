#include <complik/inference/criteria.hpp>
#include <complik/inference/hypothesis.hpp>
#include <complik/inference/profile.hpp>
#include <complik/inference/sandwich.hpp>
#include <complik/io/csv.hpp>
#include <complik/likelihood/full_conditional.hpp>
#include <complik/likelihood/pairwise.hpp>
#include <complik/math/gev.hpp>
#include <complik/models/bivariate_von_mises.hpp>
#include <complik/models/coles_tawn.hpp>
#include <numbers>

#include "inference/toys.hpp"
#include "support/catch.hpp"
#include "support/data.hpp"

// Real data against fits made in R with evd 2.3-6.1, BAMBI 2.3.7 and chandwich 1.1.6. R's
// derivatives are numerical, so H, J and what follows from them agree to three or four digits.

namespace peer_tests {

using namespace toys;
using cl::calibration;

const cl::sandwich_options empirical{.variability = cl::variability::empirical};

MatrixXd read(const std::string& file, const std::vector<std::string>& columns) {
  return cl::read_csv(support::data_path(file)).numbers(columns);
}

const std::vector<std::string> pollutants{"NO", "NO2", "O3", "SO2", "PM10"};

TEST_CASE("Leeds: the Coles-Tawn fit from all ones, its H, J and lambda", "[data]") {
  const cl::pairwise_marginal likelihood{cl::coles_tawn{},
                                         read("leeds_winter_frechet_62.csv", pollutants)};
  const cl::fit_result fit = cl::maximize(likelihood, {.start = VectorXd::Ones(5)});
  REQUIRE(fit.converged());
  CHECK(fit.warnings.empty());
  CHECK_THAT(fit.value, WithinAbs(-2630.62504644939, 1e-7));
  CHECK(relative_error(fit.estimate, VectorXd{{0.96176961, 0.29663077, 0.00177482, 0.09428660,
                                               0.87239203}}) < 1e-4);

  const cl::sandwich_result info = cl::sandwich(likelihood, fit, empirical);
  const MatrixXd h{{7.2065678, -3.1672104, -22.146728, 2.4327653, 3.0834132},
                   {-3.1672104, 94.442266, 9.1547751, 39.226464, 2.8982069},
                   {-22.146728, 9.1547751, 187856.91, 605.58829, -21.820628},
                   {2.4327653, 39.226464, 605.58829, 338.25569, 5.0220284},
                   {3.0834132, 2.8982069, -21.820628, 5.0220284, 7.0721558}};
  const MatrixXd j{{8.2399162, 17.166847, -33.184284, 14.607798, 6.2386469},
                   {17.166847, 118.24075, -2311.2768, 90.197557, 15.390995},
                   {-33.184284, -2311.2768, 344033.61, -4582.9884, -266.68464},
                   {14.607798, 90.197557, -4582.9884, 699.95646, 14.728626},
                   {6.2386469, 15.390995, -266.68464, 14.728626, 10.504459}};
  CHECK(distance(info.sensitivity, h) < 1e-3);
  CHECK(distance(info.variability, j) < 1e-3);
  CHECK(relative_error(info.eigenvalues,
                       VectorXd{{2.882115, 1.983732, 1.340150, 1.048278, 0.363156}}) < 1e-3);
  CHECK_THAT(info.lambda, WithinAbs(1.523486, 1e-4));
  CHECK_THAT(cl::clic(fit, info), WithinAbs(5276.484955, 1e-3));

  cl::sandwich_options by_winter = empirical;
  const MatrixXd dates = read("leeds_winter_frechet_62.csv", {"year", "month"});
  for (Index i = 0; i < dates.rows(); ++i) {
    by_winter.clusters.push_back(static_cast<Index>(dates(i, 0)) + (dates(i, 1) > 6 ? 1 : 0));
  }
  CHECK_THAT(cl::sandwich(likelihood, fit, by_winter).lambda, WithinAbs(1.371839, 1e-4));
}

TEST_CASE("Leeds: with rank margins alpha_O3 is on the boundary", "[data]") {
  const MatrixXd z = read("leeds_winter_frechet_62.csv", pollutants);
  MatrixXd ranked = z;
  for (Index j = 0; j < z.cols(); ++j) {
    for (Index i = 0; i < z.rows(); ++i) {
      const auto twice =
          (z.col(j).array() < z(i, j)).count() + (z.col(j).array() <= z(i, j)).count();
      ranked(i, j) = -1 / std::log(static_cast<double>(twice + 1) / 2 / 63);
    }
  }
  const cl::pairwise_marginal likelihood{cl::coles_tawn{}, ranked, {.names = pollutants}};
  const cl::fit_result fit = cl::maximize(likelihood);
  REQUIRE(fit.converged());
  CHECK(fit.boundary == std::vector<Index>{2});
  CHECK_THAT(joined(fit.warnings), Says("alpha_O3 is on the boundary"));
  const cl::sandwich_result info = cl::sandwich(likelihood, fit);
  CHECK(cl::profile_interval(likelihood, fit, info, "alpha_O3").lower == 0);
}

TEST_CASE("tim8: both von Mises fits, under any rotation", "[data]") {
  const MatrixXd angles = read("tim8_dihedrals.csv", {"phi", "psi"});
  const auto check = [](const cl::any_likelihood& likelihood, double turn, double value,
                        const VectorXd& estimate, const VectorXd& error, double lambda) {
    const cl::fit_result fit = cl::maximize(likelihood);
    REQUIRE(fit.converged());
    CHECK_THAT(fit.value, WithinAbs(value, 1e-7));
    CHECK(relative_error(fit.estimate.head(3), estimate.head(3)) < 1e-5);
    CHECK_THAT(cl::wrap_angle(fit["mu1"] - estimate[3] - turn), WithinAbs(0, 1e-5));
    CHECK_THAT(cl::wrap_angle(fit["mu2"] - estimate[4] - turn), WithinAbs(0, 1e-5));
    const cl::sandwich_result info = cl::sandwich(likelihood, fit, empirical);
    CHECK(relative_error(info.standard_error, error) < 1e-4);
    CHECK_THAT(info.lambda, WithinRel(lambda, 1e-4));
  };
  for (const double turn : {0.0, 0.7, 1.6, 2.9, 4.0, 5.5}) {
    CAPTURE(turn);
    const MatrixXd y = angles.unaryExpr([turn](double x) { return cl::wrap_angle(x + turn); });
    check(cl::full_likelihood{cl::bivariate_von_mises{}, y}, turn, -1293.41713206099,
          VectorXd{{3.4572006, 0.1858734, -2.3289277, 4.7210988, 0.8001614}},
          VectorXd{{0.3942110, 0.0573235, 0.2576557, 0.0271810, 0.0439303}}, 1.360917);
    check(cl::full_conditional{cl::bivariate_von_mises{}, y}, turn, -1183.45957031094,
          VectorXd{{3.6385223, 0.2082240, -2.1626320, 4.7068913, 0.7320010}},
          VectorXd{{0.4000011, 0.0636452, 0.2081288, 0.0274393, 0.0723318}}, 1.822697);
  }
}

TEST_CASE("New York wind: the kernel J is that of weekly clusters", "[data]") {
  const MatrixXd y = read("nyc_wind_direction_2013.csv", {"JFK", "LGA"}) * (std::numbers::pi / 180);
  const cl::full_conditional likelihood{cl::bivariate_von_mises{}, y};
  const cl::fit_result fit = cl::maximize(likelihood);
  REQUIRE(fit.converged());
  const cl::sandwich_result kernel = cl::sandwich(likelihood, fit);
  CHECK(kernel.method == cl::variability::kernel);
  CHECK(kernel.lambda ==
        cl::sandwich(likelihood, fit, {.variability = cl::variability::kernel}).lambda);

  cl::sandwich_options weekly;
  for (Index i = 0; i < y.rows(); ++i) {
    weekly.clusters.push_back(i / 168);
  }
  // 52 clusters give a standard error to about 10%.
  CHECK(relative_error(kernel.standard_error,
                       cl::sandwich(likelihood, fit, weekly).standard_error) < 0.25);
  const cl::sandwich_result naive = cl::sandwich(likelihood, fit, empirical);
  CHECK(kernel.lambda > 4 * naive.lambda);
  CHECK_FALSE(naive.reliable);
}

/// chandwich interpolates its profiles on a grid, to about a thousandth of the interval.
void check_intervals(const cl::calibrated_likelihood& calibrated, const MatrixXd& expected) {
  for (Index k = 0; k < expected.rows(); ++k) {
    CAPTURE(to_string(calibrated.method()), k);
    const auto interval = cl::profile_interval(calibrated, calibrated.parameters()[k].name);
    const double tolerance = 2e-3 * (expected(k, 1) - expected(k, 0));
    CHECK_THAT(interval.lower, WithinAbs(expected(k, 0), tolerance));
    CHECK_THAT(interval.upper, WithinAbs(expected(k, 1), tolerance));
    CHECK(interval.warnings.empty());
  }
}

TEST_CASE("chandwich: the rats' tumors", "[data]") {
  const auto likelihood = plain(
      {{"p", cl::domain::interval(0, 1)}}, read("rats.csv", {"y", "n"}), [](numbers y, numbers p) {
        return std::lgamma(y[1] + 1) - std::lgamma(y[0] + 1) - std::lgamma(y[1] - y[0] + 1) +
               y[0] * std::log(p[0]) + (y[1] - y[0]) * std::log1p(-p[0]);
      });
  const cl::fit_result fit = cl::maximize(likelihood);
  const cl::sandwich_result info = cl::sandwich(likelihood, fit, empirical);
  CHECK_THAT(fit["p"], WithinRel(0.153536515, 1e-7));
  CHECK_THAT(fit.value, WithinAbs(-171.904628475, 1e-8));
  CHECK_THAT(info.standard_error[0], WithinRel(0.01304715, 1e-5));
  const auto with = [&](calibration method) {
    return cl::calibrate(likelihood, fit, info, method);
  };
  check_intervals(with(calibration::none), MatrixXd{{0.1371617, 0.1709635}});
  check_intervals(with(calibration::vertical), MatrixXd{{0.1292236, 0.1802395}});
  check_intervals(with(calibration::curvature_cholesky), MatrixXd{{0.1288233, 0.1798359}});
  check_intervals(with(calibration::curvature_spectral), MatrixXd{{0.1288233, 0.1798359}});
  // The file is sorted by the share of tumors, which the default must not take for a time series.
  CHECK(cl::sandwich(likelihood, fit).method == cl::variability::jackknife);
}

/// Independent GEV laws, whose parameters are a mean plus or minus half a difference.
struct two_sites {
  static constexpr bool generic = true;

  [[nodiscard]] static std::array<cl::parameter, 6> parameters() {
    return {{{"mu0"}, {"mu1"}, {"sigma0", cl::domain::positive()}, {"sigma1"}, {"xi0"}, {"xi1"}}};
  }
  [[nodiscard]] static bool admits(const VectorXd& t) { return std::abs(t[3]) < t[2]; }
  [[nodiscard]] static auto joint(const auto& y, const auto& t) {
    return cl::gev_log_density(y[0], t[0] + t[1], t[2] + t[3], t[4] + t[5]) +
           cl::gev_log_density(y[1], t[0] - t[1], t[2] - t[3], t[4] - t[5]);
  }
};

TEST_CASE("chandwich: temperatures at Oxford and Worthing", "[data]") {
  const cl::full_likelihood likelihood{two_sites{}, read("owtemps.csv", {"Oxford", "Worthing"})};
  const cl::fit_result fit = cl::maximize(likelihood);
  REQUIRE(fit.converged());
  const cl::sandwich_result info = cl::sandwich(likelihood, fit, empirical);
  CHECK_THAT(fit.value, WithinAbs(-442.910561379, 1e-7));
  CHECK(relative_error(fit.estimate, VectorXd{{81.170109, 2.6684365, 3.7290515, 0.5310005,
                                               -0.1989373, -0.0883287}}) < 1e-5);
  CHECK(relative_error(info.standard_error, VectorXd{{0.4036092, 0.2128230, 0.2425665, 0.1910981,
                                                      0.0394382, 0.0362489}}) < 1e-4);

  const auto with = [&](calibration method) {
    return cl::calibrate(likelihood, fit, info, method);
  };
  // clang-format off
  check_intervals(with(calibration::none), MatrixXd{
      {80.52439, 81.81315}, {2.019701, 3.308357}, {3.324375, 4.236272},
      {0.091003, 1.020140}, {-0.289574, -0.094328}, {-0.188502, 0.008628}});
  check_intervals(with(calibration::vertical), MatrixXd{
      {80.37291, 81.96021}, {2.243572, 3.082871}, {3.299223, 4.259976},
      {0.161182, 0.943377}, {-0.274099, -0.115716}, {-0.165186, -0.020016}});
  check_intervals(with(calibration::curvature_cholesky), MatrixXd{
      {80.37508, 81.96103}, {2.245376, 3.082826}, {3.299903, 4.263390},
      {0.161806, 0.936654}, {-0.271064, -0.115198}, {-0.161879, -0.017149}});
  check_intervals(with(calibration::curvature_spectral), MatrixXd{
      {80.37562, 81.96070}, {2.246265, 3.082970}, {3.299843, 4.263466},
      {0.165045, 0.941793}, {-0.269201, -0.113447}, {-0.162949, -0.019238}});
  // clang-format on

  const cl::restrictions same_shape{.fixed = {{"xi1", 0.0}}};
  const cl::test_result exact = cl::test(with(calibration::vertical), same_shape);
  CHECK_THAT(exact.statistic, WithinRel(6.356243, 2e-3));
  CHECK_THAT(exact.p_value, WithinRel(0.0116969, 1e-2));
  CHECK_THAT(cl::test(likelihood, fit, info, same_shape, cl::test_kind::chandler_bate).statistic,
             WithinRel(5.245471, 2e-3));

  const cl::any_likelihood smaller = cl::restrict(likelihood, same_shape);
  const cl::fit_result second = cl::maximize(smaller);
  const auto vertical = cl::calibrate(smaller, second, cl::sandwich(smaller, second, empirical),
                                      calibration::vertical);
  CHECK_THAT(cl::test(vertical, {.fixed = {{"sigma1", 0.0}}}).statistic, WithinRel(4.250609, 2e-3));
}

}  // namespace peer_tests
