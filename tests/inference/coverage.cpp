// The default intervals on simulated data that J alone does not cover, and on two real tables.

#include <complik/inference/profile.hpp>
#include <complik/io/csv.hpp>
#include <complik/likelihood/pairwise.hpp>
#include <complik/margins/gev_margins.hpp>
#include <complik/margins/ranks.hpp>
#include <complik/margins/two_step.hpp>
#include <complik/models/brown_resnick.hpp>
#include <complik/models/censored.hpp>
#include <complik/models/logistic.hpp>

#include "inference/analysis.hpp"
#include "support/catch.hpp"
#include "support/data.hpp"

namespace coverage_tests {

using namespace toys;

/// Checks that each parameter's printed interval covers 93% to 97%, give or take two standard
/// errors.
void check_coverage(const VectorXd& truth, int sets,
                    const std::function<cl::sandwich_result(std::uint64_t)>& analyze) {
  VectorXd covered = VectorXd::Zero(truth.size());
  for (int set = 1; set <= sets; ++set) {
    const cl::sandwich_result info = analyze(set);
    for (Index k = 0; k < truth.size(); ++k) {
      covered[k] += info.lower[k] < truth[k] && truth[k] < info.upper[k] ? 1 : 0;
    }
  }
  for (const double count : covered) {
    CHECK_THAT(count / sets, WithinAbs(0.95, 0.02 + 2 * std::sqrt(0.95 * 0.05 / sets)));
  }
}

TEST_CASE("Brown-Resnick intervals cover on margins estimated from tens of rows") {
  cl::generator random = cl::make_generator(3);
  const cl::brown_resnick model{cl::sites::planar(
      MatrixXd::NullaryExpr(20, 2, [&] { return 100 * cl::draw_uniform(random); }))};
  const bool by_ranks = GENERATE(true, false);
  CAPTURE(by_ranks);
  const VectorXd truth = by_ranks ? VectorXd{{80, 1.3}} : VectorXd{{35, 0.7}};
  check_coverage(truth, 150, [&](std::uint64_t seed) {
    const MatrixXd z =
        cl::simulate(model, truth, {.rows = by_ranks ? 30 : 45, .variables = 20, .seed = seed});
    return analysis{by_ranks ? cl::two_step(model, cl::rank_margins(z))
                             : cl::two_step(model, cl::gev_margins(z.array().log().matrix()))}
        .info;
  });
}

/// A Gaussian field on a line with exponential covariance, by its pairs of neighbors.
struct exponential_field {
  static std::vector<cl::parameter> parameters() {
    return {{"sill", cl::domain::positive()}, {"range", cl::domain::positive()}};
  }

  static double joint(numbers y, numbers theta) {
    const double rho = std::exp(-1 / theta[1]);
    double form = 0;
    for (std::size_t j = 1; j < y.size(); ++j) {
      form += y[j - 1] * y[j - 1] - 2 * rho * y[j - 1] * y[j] + y[j] * y[j];
    }
    return -static_cast<double>(y.size() - 1) * std::log(theta[0] * std::sqrt(1 - rho * rho)) -
           form / (2 * theta[0] * (1 - rho * rho));
  }

  static MatrixXd simulate(const VectorXd& theta, Index rows, Index sites, cl::generator& random) {
    const double rho = std::exp(-1 / theta[1]);
    MatrixXd y = MatrixXd::NullaryExpr(rows, sites, [&] { return cl::draw_normal(random); });
    for (Index j = 1; j < sites; ++j) {
      y.col(j) = rho * y.col(j - 1) + std::sqrt(1 - rho * rho) * y.col(j);
    }
    return std::sqrt(theta[0]) * y;
  }
};

TEST_CASE("intervals for the sill and the range cover from one realization of a field") {
  const VectorXd truth{{2.0, 6.0}};
  check_coverage(truth, 300, [&](std::uint64_t seed) {
    const cl::any_likelihood likelihood = cl::full_likelihood(
        exponential_field{},
        cl::simulate(exponential_field{}, truth, {.rows = 1, .variables = 200, .seed = seed}));
    return cl::sandwich(likelihood, cl::maximize(likelihood, {.start = truth}),
                        {.variability = cl::variability::simulated, .simulations = 60});
  });
}

TEST_CASE("the profile interval of the Swiss rain's range agrees with its standard error",
          "[data]") {
  const cl::table stations = cl::read_csv(support::data_path("swiss_rain_stations.csv"));
  const cl::table rain = cl::read_csv(support::data_path("swiss_rain_maxima.csv"));
  const analysis a{
      cl::two_step(cl::brown_resnick(cl::sites::planar(stations.numbers({"x_km", "y_km"}))),
                   cl::rank_margins(rain.numbers(stations.text("station"))))};
  const cl::confidence_interval range = cl::profile_interval(a.likelihood, a.fit, a.info, "range");
  CHECK_THAT(range.lower, WithinRel(a.info.lower[0], 0.1));
  CHECK_THAT(range.upper, WithinRel(a.info.upper[0], 0.1));
  CHECK_THAT(range.upper, WithinRel(56, 0.1));
}

TEST_CASE("a group of ties at the threshold does not swell a standard error", "[data]") {
  const cl::rank_margins margins(
      cl::read_csv(support::data_path("leeds_daily_1993_2024.csv")).numbers({"NO", "PM10"}));
  for (const double p : {0.89, 0.90, 0.91, 0.92, 0.93}) {
    CAPTURE(p);
    const analysis a{cl::two_step(cl::censored(cl::logistic{}, cl::frechet_quantile(p)), margins)};
    CHECK_THAT(a.info.standard_error[0], WithinAbs(0.025, 0.01));
  }
}

}  // namespace coverage_tests
