// Each analysis is one command. The figures are those of evd, SpatialExtremes and BAMBI's formulas.

#include "program.hpp"
#include "support/data.hpp"

namespace {

std::string data_file(const std::string& name) { return " '" + support::data_path(name) + "' "; }

}  // namespace

TEST_CASE("the program reaches the Leeds fit, and samples from the raw maxima", "[data]") {
  const std::string file = data_file("leeds_winter_frechet_62.csv");
  const std::string raw = data_file("leeds_winter_monthly_max_1993_2009.csv");
  const shell user;
  const auto fit = user.json("complik fit" + file +
                             "--model coles-tawn --exclude year,month --variability empirical");
  CHECK_THAT(fit["log_likelihood"].get<double>(), WithinAbs(-2630.62505, 1e-4));
  CHECK_THAT(fit["lambda"].get<double>(), WithinAbs(1.5235, 1e-3));
  CHECK(user.json("complik sample" + raw +
                  "--model coles-tawn --columns no,no2,o3,so2,pm10 --margins gev --trend year")
            ["converged"] == true);
}

TEST_CASE("the program reaches the Brown-Resnick fit of Swiss rain", "[data]") {
  const std::string files =
      data_file("swiss_rain_maxima.csv") + "--sites" + data_file("swiss_rain_stations.csv");
  const auto fit = shell().json("complik fit" + files + "--model brown-resnick --margins ranks");
  CHECK_THAT(fit["log_likelihood"].get<double>(), WithinAbs(-567084.7878, 1e-3));
  CHECK_THAT(fit["warnings"].dump(), Says("'year' was left out"));
}

TEST_CASE("the program fits tim8 and a table, and finds the House votes separated", "[data]") {
  const std::string angles = data_file("tim8_dihedrals.csv");
  const shell user;
  const auto fit = user.json("complik fit" + angles + "--model von-mises --likelihood full");
  CHECK_THAT(fit["log_likelihood"].get<double>(), WithinAbs(-1293.41713, 1e-4));

  const auto table = user.json("complik fit" + data_file("table_haireyecolor.csv") +
                               "--model contingency-table --counts Freq");
  CHECK(table["rows"] == 592);
  CHECK(table["parameters"].size() == 31);

  const shell::outcome votes = user.run("complik fit" + data_file("house_votes_1984.csv") +
                                        "--model ising --exclude republican");
  CHECK(votes.status == 1);
  CHECK_THAT(votes.error, Says("V4"));
}
