// Files as users bring them. The tables are simulated, and the figures are SciPy's.

#include <algorithm>
#include <string>
#include <tuple>

#include "program.hpp"
#include "support/data.hpp"

namespace {

/// A user whose folder holds the tables.
struct table_user : shell {
  table_user() { (*this)("cp '" COMPLIK_TEST_DIR "'/cli/tables/* ."); }

  [[nodiscard]] std::string refused(const std::string& line) const {
    const std::string message = refusal("complik fit " + line);
    // The program's users cannot type the library's names.
    CHECK_THAT(message, !Says("_margins") && !Says(".checks") && !Says("max_iterations"));
    return message;
  }

  [[nodiscard]] nlohmann::json fit(const std::string& line) const {
    return json("complik fit " + line);
  }

  /// Checks an estimate against a figure of five digits or more.
  void expect(const std::string& line, const std::string& parameter, double value) const {
    const nlohmann::json result = fit(line);
    const std::vector<std::string> names = result["parameters"];
    INFO(line);
    CHECK_THAT(
        result["estimate"].at(std::ranges::find(names, parameter) - names.begin()).get<double>(),
        WithinRel(value, 4e-5));
  }
};

const std::string on_ranks = " --model logistic --margins ranks";
const std::string at_sites = " --model brown-resnick --margins ranks --sites ";

}  // namespace

TEST_CASE("data on another scale are refused, unless the user insists") {
  const table_user user;
  CHECK_THAT(user.refused("waves.csv --model logistic"), Says("v1") && Says("--margins ranks"));
  CHECK(user.fit("waves.csv --model logistic --skip-check scale")["rows"] == 40);
  user("complik sample waves.csv --model logistic --skip-check scale --draws 50");
  CHECK_THAT(user.refused("normal_sd_0_7.csv --model equicorrelated-normal"),
             Says("--free variance"));
  CHECK_THAT(user.refused("many_zeros.csv --model logistic --margins gev"),
             Says("minimum, 0, is tied") && Says("--margins ranks"));
}

TEST_CASE("the unit of angles is never taken on trust") {
  const table_user user;
  const std::string simulate = "complik simulate --model von-mises --parameters 2,3,1,0.5,-1";
  user(simulate + " >radians.csv; " + simulate + " --degrees >degrees.csv");
  user(
      "awk -F, 'NR > 1 { $0 = int($1 / 10 + 18) \",\" int($2 / 10 + 18) } 1' degrees.csv "
      ">tens.csv");
  CHECK_THAT(user.refused("radians.csv --model von-mises --degrees"), Says("Leave out --degrees"));
  CHECK_THAT(user.refused("tens.csv --model von-mises --degrees"), Says("tens of degrees"));
  CHECK_THAT(user.refused("tens.csv --model von-mises"), Says("not radians"));
  CHECK(user.fit("tens.csv --model von-mises --degrees --skip-check scale")["rows"] == 100);
}

TEST_CASE("a code for missing is named, and matches as a number once declared") {
  const table_user user;
  CHECK_THAT(user.refused("code_9999.csv" + on_ranks), Says("--missing -9999"));
  user.expect("code_9999.csv --missing -9999" + on_ranks, "alpha", 0.47063);
  user("sed s/-9999/999.9/g code_9999.csv >high.csv");
  CHECK_THAT(user.refused("high.csv --model logistic --margins gev"), Says("--missing 999.9"));
  CHECK(user.fit("high.csv --skip-check missing-codes" + on_ranks)["rows"] == 50);
  CHECK_THAT(
      user.refused("code_9999.csv --model logistic --margins gev --skip-check missing-codes"),
      Says("--margins ranks"));
  CHECK_THAT(user.refused("code_9999.csv --model logistic"), Says("--missing -9999"));
  user.expect("code_with_decimals.csv --missing -999" + on_ranks, "alpha", 0.460067);

  const std::string wind = "directions_with_codes.txt --model von-mises --degrees --columns D";
  CHECK_THAT(user.refused(wind + " --missing -999"), Says("line 9") && Says("--missing 990"));
  user.expect(wind + " --missing -999,990", "kappa_D", 1.62168);

  user("sed s/43.0858/-99.0/ gauges_latitude_first.csv >sites.csv");
  CHECK_THAT(user.refused("gauges.csv --missing -99" + at_sites + "sites.csv"),
             Says("'s1' needs a finite coordinate"));
}

TEST_CASE("repeated rows and constant or copied columns are refused by name") {
  const table_user user;
  CHECK_THAT(user.refused("pasted_four_times.csv --model logistic"), Says("line 52 is line 2"));
  CHECK(user.fit("pasted_four_times.csv --model logistic --skip-check repeated-rows")["rows"] ==
        200);
  CHECK_THAT(user.refused("constant_item.csv --model ising"), Says("--exclude q3"));
  CHECK_THAT(user.refused("constant_item.csv --model contingency-table"), Says("--exclude q3"));
  CHECK_THAT(
      user.fit("constant_item.csv --model ising --exclude q3")["log_likelihood"].get<double>(),
      WithinAbs(-386.812, 1e-3));
  user("awk -F, '{ print $0 \",\" (NR == 1 ? \"again\" : $2) }' waves.csv >copy.csv");
  for (const std::string& model : {on_ranks, std::string(" --model normal")}) {
    CHECK_THAT(user.refused("copy.csv" + model),
               Says("copy of column v2") && Says("--exclude again"));
  }
}

TEST_CASE("latitude and longitude are taken from names or options, never from their order") {
  const table_user user;
  const std::string line = "gauges.csv" + at_sites + "sites.csv";
  const auto with_header = [&](const std::string& names) {
    user("sed '1cname;" + names + ";elev' gauges_latitude_first.csv >sites.csv");
  };
  for (const std::string names : {"gauge_lat;gauge_lon", "decimalLatitude;decimalLongitude"}) {
    with_header(names);
    user.expect(line, "range", 65.8422);
  }
  with_header("Y;X");
  CHECK_THAT(user.refused(line), Says("could be degrees"));
  user.expect(line + " --distance great-circle", "range", 65.8422);
  with_header("breite;laenge");
  for (const std::string options : {"", " --coordinates breite,laenge",
                                    " --coordinates breite,laenge --distance great-circle"}) {
    CHECK_THAT(user.refused(line + options), Says("--latitude COLUMN --longitude COLUMN"));
  }
  user.expect(line + " --latitude breite --longitude laenge", "range", 65.8422);
}

TEST_CASE("coordinates are a plane unasked only if they cannot be degrees of any kind") {
  const table_user user;
  const auto moved = [&](const std::string& names, const std::string& cells) {
    user("awk -F';' -v OFS=, -v OFMT=%.10g 'NR == 1 { print \"name," + names +
         "\"; next } { print $1, " + cells + " }' gauges_latitude_first.csv >sites.csv");
    return "gauges.csv" + at_sites + "sites.csv";
  };
  const double range = user.fit(moved("x_km,y_km", "$3, $2"))["estimate"][0];
  user.expect(moved("lon,lat", "$3 + 750, $2 + 200"), "range", range);
  CHECK_THAT(user.refused(moved("easting,northing", "$3, $2")), Says("could be degrees"));
  CHECK_THAT(user.refused(moved("x,y", "60 * ($3 + 78), 30 * ($2 - 42)")),
             Says("could be degrees"));
  CHECK_THAT(user.refused(moved("lon,lat", "$3 / 57.3, $2 / 57.3")), Says("radians"));
  for (const char* packed : {"int($3 * 1e6), int($2 * 1e6)",
                             "100 * int($3) + $3 % 1 * 60, 100 * int($2) + $2 % 1 * 60"}) {
    CHECK_THAT(user.refused(moved("lon,lat", packed)), Says("decimal degrees"));
  }
}

TEST_CASE("station ids match without their zeros, if only one does") {
  const table_user user;
  const std::string options = " --exclude year" + at_sites + "ids_without_zeros.csv";
  user.expect("ids.csv" + options, "range", 101.108);
  user("sed '1s/,0/,X0/g' ids.csv >from_r.csv");
  user.expect("from_r.csv" + options, "range", 101.108);
  user("echo 001218375,40,-75 >>ids_without_zeros.csv");
  CHECK_THAT(user.refused("ids.csv" + options), Says("second time"));
}

TEST_CASE("tables of agencies, R, pandas and Excel are read, or the option is named") {
  const table_user user;
  user.expect("true_false.csv --model ising", "beta_q1_q2", 0.14214);
  user("sed 's/TRUE/yes/g; s/FALSE/No/g' true_false.csv >yes_no.csv");
  user.expect("yes_no.csv --model ising", "beta_q1_q2", 0.14214);
  user.expect("aligned.txt --model normal --columns tmax,tmin", "rho_tmax_tmin", 0.930279);

  const std::string peaks = "peaks.rdb --columns peak_va,gage_ht" + on_ranks;
  CHECK_THAT(user.refused(peaks), Says("--skip-lines 4"));
  user.expect(peaks + " --skip-lines 4", "alpha", 0.38076);

  for (const auto& [file, option] : {std::pair("windows_1252.csv", " --encoding windows-1252"),
                                     {"utf16.txt", " --encoding utf-16"}}) {
    const std::string line = file + on_ranks + " --exclude year";
    CHECK_THAT(user.refused(line), Says(option));
    user.expect(line + option, "alpha", 0.664657);
  }

  user("sed 1c0,1,2 waves.csv >pandas.csv");
  CHECK_THAT(user.refused("pandas.csv" + on_ranks), Says("--header-line 1") && !Says("line 0"));
  CHECK(user.fit("pandas.csv --header-line 1" + on_ranks)["rows"] == 40);
}

TEST_CASE("a long table is recognized, and read in any order of its rows") {
  const table_user user;
  const std::string option = " --long year,station,rain";
  CHECK_THAT(user.refused("long_format.csv" + on_ranks), Says(option));
  CHECK_THAT(user.refused("long_format.csv --exclude year,station" + on_ranks), Says(option));
  CHECK_THAT(user.refused("long_format.csv" + at_sites + "long_format.csv"), Says(option));
  user.expect("long_format.csv" + on_ranks + option, "alpha", 0.664657);
  user("(head -n 1 long_format.csv; tail -n +2 long_format.csv | sort -t, -k5) >mixed.csv");
  user.expect("mixed.csv" + on_ranks + option, "alpha", 0.664657);
  user("sed -i '7s/[^,]*$/-9999/' mixed.csv");
  CHECK_THAT(user.refused("mixed.csv" + on_ranks + option), Says("line 7, column 5 (rain)"));
}

TEST_CASE("a long table is recognized under station numbers, several times or several values") {
  const table_user user;
  const auto rewritten = [&](const std::string& header, const std::string& cells) {
    user("awk -F, -v OFS=, 'NR == 1 { print \"" + header + "\"; next } { print " + cells +
         " }' long_format.csv >long.csv");
    return "long.csv" + on_ranks;
  };
  for (const auto& [header, cells, columns] :
       {std::tuple("year,gauge,rain", "$1, 7 * substr($2, 2), $5", "year,gauge,rain"),
        {"year,month,site,rain", "1900 + int($1 / 4), $1 % 4, $2, $5", "year,month,site,rain"},
        {"year,site,rain,snow", "$1, $2, $5, NR * NR % 97 / 7", "year,site,rain"}}) {
    const std::string line = rewritten(header, cells);
    const std::string option = std::string(" --long ") + columns;
    CHECK_THAT(user.refused(line), Says(option));
    user.expect(line + option, "alpha", 0.664657);
  }
  CHECK(user.fit("long.csv --exclude year,site" + on_ranks)["rows"] == 160);
}

TEST_CASE("a table with a column a year is not fitted across its years") {
  const table_user user;
  user(
      "complik simulate --model logistic --parameters 0.5 --columns $(seq -s, -fX%g 1990 2001) "
      ">y.csv");
  CHECK_THAT(user.refused("y.csv" + on_ranks), Says("Transpose"));
}

TEST_CASE("a label that means missing, or is spelled in two ways, makes no level") {
  const table_user user;
  const std::string line = "labels.csv --model contingency-table";
  user("sed '3s/FALSE/?/' true_false.csv >labels.csv");
  CHECK_THAT(user.refused(line), Says("line 3") && Says("--missing '?'"));
  CHECK(user.fit(line + " --missing '?'")["parameters"].size() == 7);
  user("sed '3s/FALSE/False/' true_false.csv >labels.csv");
  CHECK_THAT(user.refused(line), Says("line 3") && Says("spell them alike"));
}

TEST_CASE("a table of counts keeps its labels, and is told apart from individuals") {
  const table_user user;
  const std::string model = " --model contingency-table";
  CHECK(user.fit("label_na.csv --counts n" + model)["parameters"].size() == 5);
  user.expect("label_na.csv --counts n" + model, "odds_EU_yes", 0.666667);
  user("tr -d '\"' <label_na.csv >bare.csv");
  CHECK_THAT(user.fit("bare.csv --counts n" + model)["warnings"].dump(),
             Says("2 of 6 rows of the file have no label in column 'continent'"));
  for (const std::string name : {"Freq", "people"}) {
    user("sed '1s/n$/" + name + "/' label_na.csv >cells.csv");
    CHECK_THAT(user.refused("cells.csv" + model), Says("--counts " + name) && !Says("--exclude"));
  }
}
