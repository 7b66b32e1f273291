// Fits of real data, against SpatialExtremes 2.1-0 and evd 2.3-6.1 and maxima refined in R.

#include <complik/inference/criteria.hpp>
#include <complik/inference/maximize.hpp>
#include <complik/inference/sandwich.hpp>
#include <complik/io/csv.hpp>
#include <complik/likelihood/joint_margins.hpp>
#include <complik/likelihood/pairwise.hpp>
#include <complik/margins/ranks.hpp>
#include <complik/models/brown_resnick.hpp>
#include <complik/models/censored.hpp>
#include <complik/models/coles_tawn.hpp>
#include <complik/models/extremal_t.hpp>
#include <complik/models/logistic.hpp>
#include <complik/models/schlather.hpp>
#include <complik/models/smith.hpp>

#include "support/catch.hpp"
#include "support/data.hpp"

namespace cl = complik;

namespace {

struct stations {
  Eigen::MatrixXd coordinates;
  Eigen::MatrixXd maxima;

  stations(const std::string& name, const std::vector<std::string>& axes) {
    const cl::table places = cl::read_csv(support::data_path(name + "_stations.csv"));
    coordinates = places.numbers(axes);
    maxima = cl::read_csv(support::data_path(name + "_maxima.csv")).numbers(places.text("station"));
  }

  [[nodiscard]] Eigen::MatrixXd frechet() const { return cl::rank_margins(maxima).frechet(); }
};

void check_entries(const Eigen::VectorXd& found, const Eigen::VectorXd& expected,
                   double tolerance) {
  REQUIRE(found.size() == expected.size());
  for (cl::Index k = 0; k < found.size(); ++k) {
    CHECK_THAT(found[k], WithinRel(expected[k], tolerance));
  }
}

/// R's derivatives are numerical, and good to three or four digits of the diagonal's size.
void check_information(const Eigen::MatrixXd& found, const Eigen::MatrixXd& expected) {
  const Eigen::VectorXd unit = expected.diagonal().cwiseSqrt().cwiseInverse();
  CHECK((unit.asDiagonal() * (found - expected) * unit.asDiagonal()).cwiseAbs().maxCoeff() < 1e-3);
}

struct swiss_maximum {
  Eigen::VectorXd estimate;
  double value;
  Eigen::MatrixXd sensitivity;
  Eigen::MatrixXd variability;
  Eigen::VectorXd standard_error;
  double tic;
};

void check_swiss(const cl::any_likelihood& likelihood, const swiss_maximum& expected) {
  const auto fit = cl::maximize(likelihood);
  REQUIRE(fit.converged());
  const auto info = cl::sandwich(likelihood, fit, {.variability = cl::variability::empirical});
  CHECK_THAT(fit.value, WithinAbs(expected.value, 1e-4));
  check_entries(fit.estimate, expected.estimate, 1e-4);
  check_information(info.sensitivity, expected.sensitivity);
  check_information(info.variability, expected.variability);
  check_entries(info.standard_error, expected.standard_error, 2e-3);
  CHECK_THAT(cl::clic(fit, info), WithinAbs(expected.tic, 0.5));  // 1e-3 of its penalty
}

Eigen::MatrixXd sea_levels(bool complete_rows) {
  const Eigen::MatrixXd all =
      cl::read_csv(support::data_path("evd_sealevel.csv")).numbers({"dover", "harwich"});
  std::vector<cl::Index> rows;
  for (cl::Index i = 0; i < all.rows(); ++i) {
    if (!complete_rows || !all.row(i).hasNaN()) {
      rows.push_back(i);
    }
  }
  return cl::detail::take_rows(all, rows);
}

}  // namespace

TEST_CASE("Swiss rain: all four models reach their maxima from the default start", "[data]") {
  const stations swiss("swiss_rain", {"x_km", "y_km"});
  const cl::sites places = cl::sites::planar(swiss.coordinates);
  const Eigen::MatrixXd z = swiss.frechet();
  using vector = Eigen::VectorXd;
  using matrix = Eigen::MatrixXd;
  check_swiss(cl::pairwise_marginal(cl::smith(places), z),
              {vector{{419.827471, 58.282946, 238.744206}}, -579358.845794,
               matrix{{0.0405182, -0.0215108, 0.0247782},
                      {-0.0215108, 0.0991134, -0.0368438},
                      {0.0247782, -0.0368438, 0.1189081}},
               matrix{{10.989438, -7.665004, 16.650212},
                      {-7.665004, 8.773531, -12.095072},
                      {16.650212, -12.095072, 29.224335}},
               vector{{66.25178, 22.51738, 35.71216}}, 1159593.585});
  check_swiss(cl::pairwise_marginal(cl::schlather(places), z),
              {vector{{38.464730, 0.8524228}}, -568437.581760,
               matrix{{5.103815, 57.27388}, {57.27388, 5095.625}},
               matrix{{1027.985, 419.0671}, {419.0671, 61037.92}}, vector{{7.182749, 0.09556465}},
               1137359.327});
  check_swiss(cl::pairwise_marginal(cl::brown_resnick(places), z),
              {vector{{35.916064, 0.6228808}}, -567084.787799,
               matrix{{9.216274, -2.551573}, {-2.551573, 12545.11}},
               matrix{{3284.177, -21799.58}, {-21799.58, 493255.6}}, vector{{6.210071, 0.05531202}},
               1134959.024});
  check_swiss(cl::pairwise_marginal(cl::extremal_t(places), z),
              {vector{{336.627892, 0.7122291, 4.419611}}, -566411.628060,
               matrix{{0.0991676, 104.8766, -10.10751},
                      {104.8766, 119673.1, -10597.17},
                      {-10.10751, -10597.17, 1071.131}},
               matrix{{29.09195, 28902.70, -2891.326},
                      {28902.70, 28905631.0, -2868747.0},
                      {-2891.326, -2868747.0, 290424.3}},
               vector{{216.1575, 0.06730439, 1.439374}}, 1133646.465});
}

TEST_CASE("Swiss rain: meters and kilometers give the same fit", "[data]") {
  const stations swiss("swiss_rain", {"x_km", "y_km"});
  const cl::sites kilometers = cl::sites::planar(swiss.coordinates);
  const cl::sites meters = cl::sites::planar(1000 * swiss.coordinates);
  const Eigen::MatrixXd z = swiss.frechet();
  const auto check = [&](const auto& in_km, const auto& in_m, const Eigen::VectorXd& factors) {
    const cl::pairwise_marginal coarse(in_km, z);
    const cl::pairwise_marginal fine(in_m, z);
    const auto first = cl::sandwich(coarse, cl::maximize(coarse));
    const auto second = cl::sandwich(fine, cl::maximize(fine));
    check_entries(second.estimate, first.estimate.cwiseProduct(factors), 1e-7);
    check_entries(second.standard_error, first.standard_error.cwiseProduct(factors), 1e-6);
    CHECK_THAT(second.lambda, WithinRel(first.lambda, 1e-6));
  };
  check(cl::smith(kilometers), cl::smith(meters), Eigen::VectorXd::Constant(3, 1e6));
  check(cl::brown_resnick(kilometers), cl::brown_resnick(meters), Eigen::VectorXd{{1e3, 1.0}});
  check(cl::extremal_t(kilometers), cl::extremal_t(meters), Eigen::VectorXd{{1e3, 1.0, 1.0}});
}

TEST_CASE("Swiss rain: joint margins converge with raw coordinates and calendar years", "[data]") {
  const stations swiss("swiss_rain", {"x_km", "y_km"});
  const cl::brown_resnick model(cl::sites::planar(swiss.coordinates));
  const auto fit_with = [&](double origin, double unit) {
    const cl::linear_predictor location{
        .sites = {{"x", swiss.coordinates.col(0).array() - origin},
                  {"y", swiss.coordinates.col(1)}},
        .times = {{"year", Eigen::VectorXd::LinSpaced(47, 1962 - 3 * origin, 2008 - 3 * origin)}}};
    return cl::maximize(cl::joint_margins(model, unit * swiss.maxima, {.location = location}));
  };
  const auto raw = fit_with(0, 1);
  const auto centered = fit_with(660, 1e-3);
  REQUIRE((raw.converged() && centered.converged()));
  check_entries(centered.estimate.head(2), raw.estimate.head(2), 1e-6);
  CHECK_THAT(centered["location_year"], WithinRel(1e-3 * raw["location_year"], 1e-5));
  CHECK_THAT(centered["shape"], WithinRel(raw["shape"], 1e-6));
}

TEST_CASE("Dutch gusts: Brown-Resnick finds the maximum despite gaps and ties", "[data]") {
  const stations dutch("nl_wind_gust", {"lon", "lat"});
  const auto fit = cl::maximize(cl::pairwise_marginal(
      cl::brown_resnick(cl::sites::planar(dutch.coordinates)), dutch.frechet()));
  CHECK(fit.converged());
  CHECK_THAT(fit.value, WithinAbs(-54258.093029, 1e-5));  // fitmaxstab's likelihood, by Nelder-Mead
}

TEST_CASE("sea levels: joint margins agree with evd's fbvevd", "[data]") {
  const cl::linear_predictor each{.by_site = true};
  const cl::joint_margins_options separate{.location = each, .log_scale = each, .shape = each};
  const auto fit = cl::maximize(cl::joint_margins(cl::logistic{}, sea_levels(true), separate));
  const Eigen::VectorXd expected{{0.6645671, 3.5957303, 2.5948865, std::log(0.1827028),
                                  std::log(0.1956956), 0.0160294, 0.0744119}};
  CHECK((fit.estimate - expected).cwiseAbs().maxCoeff() < 1e-5);
  CHECK_THAT(fit.value, WithinAbs(11.0466040, 1e-6));

  for (const bool complete : {true, false}) {
    CHECK_THROWS_WITH(cl::maximize(cl::joint_margins(cl::logistic{}, sea_levels(complete))),
                      Says(".by_site = true"));
  }

  // In a year with one port missing, fbvevd adds the other's GEV density; a pair has no term.
  const Eigen::MatrixXd x = sea_levels(false);
  const Eigen::VectorXd theta{{0.6322120, 3.5874563, 2.5538272, std::log(0.2046333),
                               std::log(0.2386458), -0.0765701, -0.0255886}};
  double total = cl::joint_margins(cl::logistic{}, x, separate).value(theta);
  for (cl::Index k = 0; k < x.size(); ++k) {
    const cl::Index j = k / x.rows();
    if (!std::isnan(x(k)) && std::isnan(x(k % x.rows(), 1 - j))) {
      total += cl::gev_log_density(x(k), theta[1 + j], std::exp(theta[3 + j]), theta[5 + j]);
    }
  }
  CHECK_THAT(total, WithinAbs(4.8381891, 1e-6));
}

TEST_CASE("sea levels: the censored likelihood agrees with evd's fbvpot", "[data]") {
  // fbvpot(x, c(3.7, 2.7), scale1 = 0.25, shape1 = 0.05, scale2 = 0.3, shape2 = -0.1), where 19 of
  // 45 years exceed at each port. Its likelihood is on the scale of meters, so it has Jacobians.
  const Eigen::MatrixXd x = sea_levels(true);
  const double rate = 19.0 / 46;
  const double threshold = cl::frechet_quantile(1 - rate);
  Eigen::MatrixXd z = Eigen::MatrixXd::Constant(x.rows(), 2, threshold / 2);
  double log_jacobians = 0;
  for (cl::Index k = 0; k < x.size(); ++k) {
    const auto [u, scale, shape] =
        k < x.rows() ? std::array{3.7, 0.25, 0.05} : std::array{2.7, 0.3, -0.1};
    if (x(k) > u) {
      const double tail = std::pow(1 + shape * (x(k) - u) / scale, -1 / shape);
      z(k) = cl::frechet_quantile(1 - rate * tail);
      log_jacobians +=
          std::log(z(k) * z(k) * rate * std::pow(tail, 1 + shape) / (scale * (1 - rate * tail)));
    }
  }
  const auto fit =
      cl::maximize(cl::pairwise_marginal(cl::censored(cl::coles_tawn{}, threshold), z));
  check_entries(fit.estimate, Eigen::VectorXd{{0.8941388, 0.8121530}}, 1e-4);
  CHECK_THAT(fit.value + log_jacobians, WithinAbs(-40.7699996, 1e-6));
}
