#include <algorithm>
#include <cmath>
#include <vector>

#include "program.hpp"

namespace {

const char* const stations =
    "name,x,y,height\nZürich Nord,0,0,5\nb,10,0,6\nc,0,12,7\nd,20,25,8\ne,35,5,9\nf,8,30,1\n";
const std::string extremes =
    "complik simulate --model logistic --parameters 0.5 --columns a,b,c --rows 60";

}  // namespace

TEST_CASE("fit recovers the parameters that simulate was given, for every model") {
  struct trial {
    std::string model, shape, values, likelihood;
  };
  const shell user;
  user.write("sites.csv", stations);
  for (const auto& [model, shape, values, likelihood] : std::vector<trial>{
           {"coles-tawn", "--variables 3", "2,1,0.5", "pairwise"},
           {"logistic", "--variables 4", "0.4", "pairwise-conditional"},
           {"logistic", "--variables 4", "0.4", "full-conditional"},
           {"logistic", "--variables 4", "0.4", "full"},
           {"husler-reiss", "", "1.2", "pairwise"},
           {"brown-resnick --sites sites.csv", "", "20,1", "pairwise"},
           {"smith --sites sites.csv", "", "300,50,200", "pairwise"},
           {"schlather --sites sites.csv --correlation cauchy", "", "15,1", "pairwise"},
           {"extremal-t --sites sites.csv", "", "40,1,3", "pairwise"},
           {"equicorrelated-normal --free variance,mean", "--variables 5", "0.3,4,10", "full"},
           {"normal", "", "-2,0.5,1,3,-0.4", "full-conditional"},
           {"von-mises --degrees", "", "2,3,1,0.5,-1", "full"},
           {"von-mises", "--variables 3", "2,3,4,1,0,-1,0.5,1,2", "full-conditional"},
           {"ising", "--variables 3", "0.1,0,-0.2,0.3,0.2,-0.1", "full-conditional"},
           {"contingency-table", "", "0.5,0.3,0.2", "full"}}) {
    user("complik simulate --rows 2000 --model " + model + ' ' + shape + " --parameters " + values +
         " >y.csv");
    const auto fit =
        user.json("complik fit y.csv --model " + model + " --likelihood " + likelihood);
    const std::vector<double> truth = nlohmann::json::parse('[' + values + ']');
    INFO(fit.dump());
    CHECK(fit["converged"] == true);
    REQUIRE(fit["parameters"].size() == truth.size());
    for (std::size_t k = 0; k < truth.size(); ++k) {
      CHECK_THAT(fit["estimate"][k].get<double>(),
                 WithinAbs(truth[k], 4 * fit["standard_error"][k].get<double>()));
    }
  }
}

TEST_CASE(
    "sample obeys its options, repeats itself on any number of threads, and writes its files") {
  const shell user;
  user(extremes + " --output y.csv");
  const std::string line =
      "complik sample y.csv --model coles-tawn --fix alpha_c=1 --tie alpha_a=alpha_b "
      "--prior 'uniform(0,50)' --draws 700 --chains 2 --seed 7";
  const auto result = user.json(line + " --threads 1 --output new/folder");
  CHECK(result == user.json(line));
  CHECK(result["parameters"] == nlohmann::json{"alpha_a"});
  CHECK(result["priors"] == nlohmann::json{"alpha_a ~ uniform(0, 50)"});
  CHECK(result["posterior"]["lower"][0] < result["estimate"][0]);
  CHECK(result["posterior"]["upper"][0] > result["estimate"][0]);
  CHECK(user("wc -l <new/folder/draws.csv") == "1401\n");
  CHECK_THAT(user.read("new/folder/report.html"),
             Says("--seed 7") && Says("uncalibrated") && Says("Goodness of fit"));

  const std::string earlier = user("ls -A new/folder; cksum new/folder/*");
  const shell::outcome full =
      user.run("ulimit -f 20; " + line + " --calibration none --output new/folder");
  CHECK(full.status == 1);
  CHECK_THAT(full.error, Says("cannot write"));
  CHECK(user("ls -A new/folder; cksum new/folder/*") == earlier);
}

TEST_CASE("a wide table is simulated without listing its pairs") {
  // The 50 million pairs would take 1.2 GB.
  const shell user;
  user(
      "ulimit -v 600000; complik simulate --model logistic --parameters 0.5 --variables 10000 "
      "--rows 3 >y.csv");
  CHECK(user("awk -F, 'END { print NR, NF }' y.csv") == "4 10000\n");
}

TEST_CASE("years and row numbers never enter a model unnoticed") {
  const shell user;
  user(extremes + " >y.csv");
  const auto clean = user.json("complik fit y.csv --model logistic");
  for (const auto& [name, value] : {std::pair("year", "1/NR"),
                                    {"jahr", "1950+NR*7%61"},
                                    {"t", "NR*7%60"},
                                    {"t", "1990+NR/12"},
                                    {"mois", "NR%12+1"},
                                    {"code", "NR*NR"},
                                    {"when", "\"d\" NR"}}) {
    user(std::string("awk '{ print (NR == 1 ? \"") + name + "\" : " + value +
         ") \",\" $0 }' y.csv >z.csv");
    CHECK_THAT(user.refusal("complik fit z.csv --model logistic"),
               Says(std::string("--exclude ") + name));
    CHECK(user.json(std::string("complik fit z.csv --model logistic --exclude ") + name) == clean);
    CHECK(user.json("complik fit z.csv --model logistic --columns A,b,C") == clean);
  }
  user("sed '1s/$/,remarks/; 2,$s/$/,fine/' y.csv >z.csv");
  CHECK(user.json("complik fit z.csv --model logistic")["warnings"] ==
        nlohmann::json{"column 'remarks' was left out: it holds words"});
  user("sed 1s/a/year/ y.csv >z.csv");
  CHECK_THAT(user.json("complik fit z.csv --model logistic --columns year,b")["warnings"].dump(),
             Says("'year'"));
}

TEST_CASE("sites are matched to columns by name") {
  const shell user;
  user.write("sites.csv", stations);
  user(
      "complik simulate --model brown-resnick --sites sites.csv --parameters range=20,smooth=1 "
      ">y.csv");
  const std::string line = "complik fit y.csv --model brown-resnick --sites sites.csv";
  const auto clean = user.json(line);
  user("complik sample y.csv --model brown-resnick --sites sites.csv --fix smooth=1 --output out");
  CHECK_THAT(user.read("out/report.html"), Says("binned F-madogram"));
  user.write("sites.csv",
             "Stations\nX;Y;name\n8;30;F\n9;9,5;spare\n35;5;e\n20;25;d\n0;12;c\n10;0;b\n0;0;ZÜRICH."
             "NORD\n");
  CHECK(user.json(line) == clean);
  user("sed -i /^10/d sites.csv");
  CHECK_THAT(user.refusal(line), Says("no site is named 'b'"));
  user("echo ';1;b' >>sites.csv");
  CHECK_THAT(user.refusal(line), Says("line 9, column 1 (X)"));
  user("echo '2;1;b' >>sites.csv");
  CHECK_THAT(user.refusal(line), Says("second time"));
}

TEST_CASE("longitude and latitude give great circles, and are never taken for a grid unasked") {
  const shell user;
  user.write("sites.csv", stations);
  user("complik simulate --model smith --sites sites.csv --parameters 300,0,300 >y.csv");
  const std::string line = "complik fit y.csv --model brown-resnick --sites sites.csv";
  user("sed -i 1s/x,y/lat,lon/ sites.csv");
  CHECK_THAT(user(line), Says("great-circle, in km, from lon,lat"));
  CHECK_THAT(user(line + " --distance planar"), Says("planar"));
  user("awk -F, -v OFS=, 'NR > 1 { $2 += 600 } 1' sites.csv >grid.csv && mv grid.csv sites.csv");
  CHECK_THAT(user.refusal(line), Says("--distance planar"));
  CHECK_THAT(user(line + " --distance planar"), Says("planar"));
}

TEST_CASE("bad input is refused with its cause and place") {
  const shell user;
  user(extremes + " >y.csv");
  const std::string fit = "complik fit y.csv --model logistic ";
  CHECK_THAT(user.refusal("complik fit none.csv --model logistic"), Says("cannot read none.csv"));
  CHECK_THAT(user.refusal("complik fit y.csv --model gumbel"), Says("coles-tawn"));
  CHECK_THAT(user.refusal("complik fit y.csv --model coles-tawn --likelihood full"),
             Says("it has pairwise"));
  CHECK_THAT(user.refusal("complik fit y.csv --model smith"), Says("needs --sites"));
  CHECK_THAT(user.refusal(fit + "--degrees"), Says("does not apply"));
  CHECK_THAT(user.refusal(fit + "--trend a"), Says("--margins gev"));
  CHECK_THAT(user.refusal(fit + "--columns a,d"), Says("no column is named 'd'"));
  CHECK_THAT(user.refusal(fit + "--fix beta=1"), Says("the parameters are alpha"));
  CHECK_THAT(user.refusal(fit + "--seed -1"), Says("whole number"));
  CHECK_THAT(user.refusal("complik sample y.csv --model logistic --prior 'beta(1)'"),
             Says("beta(a,b)"));
  CHECK_THAT(user.refusal("complik sample y.csv --model logistic --output y.csv"),
             Says("not a folder"));
  CHECK_THAT(user.refusal("complik simulate --model normal --variables 101"), Says("limit of 100"));
  CHECK_THAT(user.refusal("head -n 4 y.csv | complik fit /dev/stdin --model coles-tawn"),
             Says("3 rows"));
  CHECK_THAT(user.refusal("complik simulate --model logistic"), Says("no value for alpha"));
  user("awk -F, 'NR > 1 { $0 = $1 + 50 \",\" $2 \",\" $3 } 1' y.csv >raw.csv");
  CHECK_THAT(user.refusal("complik fit raw.csv --model logistic"), Says("--margins gev"));
  user("printf '\\n1,-2,3\\n' >>y.csv");
  CHECK_THAT(user.refusal(fit), Says("y.csv, line 63, column 2 (b)"));
  user.write("degrees.csv", "a,b\n350,10\n355,20\n0,340\n5,15\n10,0\n");
  CHECK_THAT(user.refusal("complik fit degrees.csv --model von-mises"), Says("--degrees"));
}

TEST_CASE("a fit that fails has status 1 and still prints what it found") {
  const shell user;
  user("echo a,b >y.csv; for k in 1 2 3 4 5 6; do printf '1,1\\n0,0\\n' >>y.csv; done");
  const std::string command = GENERATE("fit", "sample");
  const shell::outcome result = user.run("complik " + command + " y.csv --model ising --json");
  CHECK(result.status == 1);
  CHECK(nlohmann::json::parse(result.out)["converged"] == false);
  CHECK_THAT(result.error, Says("beta_a_b"));
}

TEST_CASE("column names stay text in JSON, HTML and CSV") {
  const shell user;
  user(extremes + R"( | sed '1c"<i>""x""</i>",=1+1,é\\' >y.csv)");
  const auto result = user.json("complik sample y.csv --model coles-tawn --draws 100 --output out");
  CHECK(result["parameters"] == nlohmann::json{"alpha_<i>\"x\"</i>", "alpha_=1+1", "alpha_é\\"});
  CHECK_THAT(user.read("out/report.html"), !Says("<i>") && Says("alpha_&#60;i&#62;"));
  CHECK_THAT(user.read("out/draws.csv"), Says(R"("alpha_<i>""x""</i>","alpha_=1+1")"));
}
