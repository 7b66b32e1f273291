// Intervals where the likelihood is far from quadratic. The tables are simulated, but for the last
// cases.

#include <algorithm>
#include <string>
#include <vector>

#include "program.hpp"
#include "support/data.hpp"

namespace interval_tests {

/// The result of a command on the tables, with or without a posterior.
class answer {
 public:
  explicit answer(const std::string& line) {
    const shell user;
    user("cp '" COMPLIK_TEST_DIR "'/cli/tables/* .");
    json_ = nlohmann::json::parse(user.run("complik " + line + " --json").out);
  }

  [[nodiscard]] double operator()(const std::string& column, const std::string& parameter) const {
    const std::vector<std::string> names = json_["parameters"];
    const nlohmann::json& table = json_.contains("posterior") ? json_["posterior"] : json_;
    return table.at(column).at(std::ranges::find(names, parameter) - names.begin());
  }

  [[nodiscard]] bool holds(const std::string& parameter, double value) const {
    return (*this)("lower", parameter) < value && value < (*this)("upper", parameter);
  }

  [[nodiscard]] const nlohmann::json& operator[](const std::string& key) const {
    return json_.at(key);
  }

 private:
  nlohmann::json json_;
};

std::string real(const std::string& name) { return " '" + support::data_path(name) + "' "; }

TEST_CASE("where the likelihood is flat the prior speaks, and the result is in doubt") {
  const std::string weak = "sample husler_reiss_weak.csv --model husler-reiss";
  const answer pairs(weak);
  for (const std::string name : pairs["parameters"]) {
    CHECK(pairs("upper", name) - pairs("lower", name) > 1);
  }
  CHECK_THAT(pairs("lower", "a_v3_v4"),
             WithinRel(answer(weak + " --columns v3,v4")("lower", "a_v3_v4"), 0.1));

  const answer field("sample schlather_weak.csv --model schlather --sites sites12.csv");
  CHECK(field("upper", "range") > 50 * field("lower", "range"));
  CHECK(field["lambda"] >= 1);
  CHECK(field["trustworthy"] == false);

  const answer opposed("sample negative_dependence.csv --model husler-reiss");
  CHECK(opposed("lower", "a_v1_v2") > 3);
  CHECK(opposed("upper", "a_v1_v2") < 20);
  CHECK(opposed["trustworthy"] == false);
}

TEST_CASE("an estimate that runs away is on the boundary") {
  const answer fit("fit gaussian_copula.csv --model extremal-t --sites sites12.csv");
  CHECK(fit["standard_error"][0].is_null());
  CHECK_THAT(fit["warnings"].dump(), Says("boundary in range"));
}

TEST_CASE("the posterior has both signs of a coupling that the data leave open") {
  const answer result("sample two_modes.csv --model von-mises");
  CHECK(result.holds("lambda", -3));
  CHECK(result.holds("lambda", 3));
  // With modes near -3.2 and 3.2, 35% at the second puts the mean at -1.
  CHECK_THAT(result("mean", "lambda"), WithinAbs(-1, 0.5));
}

TEST_CASE("the highest maximum is found among 21 nearly independent variables") {
  CHECK(answer("fit coles_tawn_21.csv --model coles-tawn")["log_likelihood"] > -34738.87);
}

TEST_CASE("intervals hold the truth under weak dependence, heavy ties and few rows") {
  CHECK(answer("sample logistic_weak.csv --model logistic").holds("alpha", 0.9));
  CHECK(answer("sample three_values.csv --model logistic --margins ranks").holds("alpha", 0.6));
  CHECK(answer("fit three_values.csv --model logistic --margins ranks").holds("alpha", 0.6));
  const answer few("sample four_shared_rows.csv --model logistic");
  CHECK(few.holds("alpha", 0.6));
  CHECK(few("upper", "alpha") - few("lower", "alpha") > 0.4);
  CHECK(few["trustworthy"] == false);
}

TEST_CASE("independent rows of labels are not called autocorrelated, sorted or not") {
  CHECK(answer("fit independent_labels.csv --model contingency-table")["warnings"].empty());
  const answer sorted("fit sorted_items.csv --model ising");
  CHECK(sorted["warnings"].empty());
  CHECK_THAT(sorted("standard_error", "field_q1"), WithinRel(0.064, 0.1));
}

TEST_CASE("nearly independent pairs leave the other Leeds pairs alone", "[data]") {
  const std::string line = "sample" + real("leeds_winter_frechet_62.csv") + "--model husler-reiss";
  const answer all(line + " --exclude year,month");
  const answer alone(line + " --columns NO,NO2");
  for (const char* end : {"lower", "upper"}) {
    CHECK_THAT(all(end, "a_NO_NO2"), WithinRel(alone(end, "a_NO_NO2"), 0.1));
  }
  CHECK(all("lower", "a_NO_O3") > 2);
}

TEST_CASE("CLIC prefers the Dutch gusts' margins with their trend", "[data]") {
  const std::string line = "fit" + real("nl_wind_gust_maxima.csv") + "--model logistic --margins ";
  const answer steady(line + "gev --exclude year");
  const answer trend(line + "gev --trend year");
  CHECK(trend["log_likelihood"] > steady["log_likelihood"]);
  CHECK(trend["clic"] < steady["clic"]);
  CHECK(answer(line + "ranks --exclude year")["likelihood_of"] == "ranks");
}

}  // namespace interval_tests
