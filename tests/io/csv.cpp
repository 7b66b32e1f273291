#include <cmath>
#include <complik/io/csv.hpp>
#include <complik/io/long_table.hpp>
#include <complik/io/write_csv.hpp>
#include <fstream>
#include <random>

#include "support/catch.hpp"
#include "support/scratch.hpp"

namespace cl = complik;

namespace {

using names = std::vector<std::string>;

Eigen::MatrixXd all_numbers(const std::string& text, const cl::csv_options& options = {}) {
  const cl::table read(text, options);
  return read.numbers(read.names());
}

}  // namespace

TEST_CASE("every way of saving a table gives the same numbers") {
  const std::string text = GENERATE(
      as<std::string>{},  //
      "a,b,c\n1.5,2,\n-3,4.25,5\n", "a,b,c\n1.5,2,NA\n-3,4.25,5", "a,b,c\r1.5,2,NaN\r-3,4.25,5\r",
      "\xEF\xBB\xBF"
      "a,b,c\r\n1.5,2,\r\n-3,4.25,5\r\n",
      "a;b;c\n1,5;2;\n-3;4,25;5\n", "a;b;c\n1.5;2;\n-3;4.25;5\n",
      "sep=;\na;b;c\n1,5;2;\n-3;4,25;5\n", "a\tb\tc\n1,5\t2\t\n-3\t4,25\t5\n",
      "a,b,c\n\"1,5\",2,\n-3,\"4,25\",5\n",
      "\"a\",\"b\",\"c\"\n\"1.5\",\"2\",\"\"\n\"-3\",\"4.25\",\"5\"\n",
      " a , \"b\" ,c \n 1.5 ,\t2\xC2\xA0, \n\xE2\x88\x92"
      "3, +4.25 , 5e0\n",
      "\n\na,b,c\n\n1.5,2,\n,,\n-3,4.25,5\n\n,,\n", "Maxima\na,b,c\n1.5,2,\n-3,4.25,5\n",
      "Maxima,,\nYear:,2020,\n,,\na,b,c\n1.5,2,\n-3,4.25,5\n",
      "Maxima, Leeds\na,b,c\n1.5,2,\n-3,4.25,5\n",
      "Maxima, Leeds, winter\n\na,b,c\n1.5,2,\n-3,4.25,5\n",
      "Maxima, Leeds, winter\na;b;c\n1,5;2;\n-3;4,25;5\n",
      "# one\n# two\n# three\n# four\na,b,c\n1.5,2,\n-3,4.25,5\n",
      "\"\",\"a\",\"b\",\"c\"\n\"1\",1.5,2,NA\n\"2\",-3,4.25,5\n",
      "\"a\"\t\"b\"\t\"c\"\n\"7\"\t1.5\t2\tNA\n\"9\"\t-3\t4.25\t5\n",
      "\"a\";\"b\";\"c\"\n\"7\";1,5;2;NA\n\"9\";-3;4,25;5\n", "a,b,c,,\n1.5,2,,,\n-3,4.25,5,,\n",
      "  a     b   c\n 1.5    2  NA \n  -3 4.25   5\n", "Maxima\na b c\n1,5 2 NA\n-3 4,25 5\n",
      "\"a\" \"b\" \"c\"\n\"r 1\" 1.5 2 NA\n\"r 2\" -3 4.25 5\n",
      "Monthly maxima here\na, b, c\n1.5, 2, NA\n-3, 4.25, 5\n", "a,b,c\n1.5,2,,\n-3,4.25,5,\n",
      ",a,,b,c\n,1.5,,2,\n,-3,,4.25,5\n");
  CAPTURE(text);
  const cl::table read(text);
  REQUIRE(read.names() == names{"a", "b", "c"});
  CHECK(cl::to_csv(read.names(), read.numbers(read.names())) ==
        "\"a\",\"b\",\"c\"\n1.5,2,NA\n-3,4.25,5\n");
}

TEST_CASE("text is never read as a number or as missing") {
  const std::string cell =
      GENERATE(as<std::string>{}, "<0.5", "12 mm", "1 234", "1.2.3", "n/a", "-", "0x10", "5%", "1e",
               "--1", "1e999", "infinity", "nan(1)", "\"7");
  CHECK_THROWS_WITH(all_numbers("a,b\n1,2\n\n3," + cell + "\n"),
                    Says("line 4, column 2 (b): '" + cell + "' is not a number"));
}

TEST_CASE("what can be read in two ways is refused until an option settles it") {
  CHECK_THROWS_WITH(all_numbers("a;b\n1,234;2\n"), Says("thousands"));
  CHECK_THROWS_WITH(all_numbers("a;b\n1.234;2\n"), Says("thousands"));
  CHECK_THROWS_WITH(all_numbers("a;b\n1.234;2,5\n"), Says("thousands"));
  CHECK_THROWS_WITH(all_numbers("a,b\n\"1,234\",2\n"), Says("thousands"));
  CHECK(all_numbers("a;b\n1,234;2\n", {.decimal = ','})(0, 0) == 1.234);
  CHECK(all_numbers("a;b\n1,234;0,234\n")(0, 0) == 1.234);
  CHECK_THROWS_WITH(all_numbers("a;b\n1,5;2,5\n1.5;2\n"), Says("line 3, column 1"));

  CHECK_THROWS_WITH(all_numbers("1,2\n3,4\n"), Says("line 1: these 2 cells look like data"));
  CHECK_THROWS_WITH(all_numbers("1,,\n3,4,5\n6,7,8\n"), Says("look like data"));
  CHECK_THROWS_WITH(all_numbers("a,b\n7,1,2\n5,3,4\n"), Says("look like data"));
  CHECK_THROWS_WITH(all_numbers("a\n1,5\n2,5\n"), Says("look like data"));
  CHECK(all_numbers("a\n1,5\n2,5\n", {.separator = ';'})(1, 0) == 2.5);
  CHECK(all_numbers("1,2\n3,4\n", {.header_line = 0}).rows() == 2);
  CHECK(cl::table("1,2\n3,4\n", {.header_line = 1}).names() == names{"1", "2"});
  CHECK(cl::table("year,101,102\n1990,3,4\n").names() == names{"year", "101", "102"});
  CHECK(std::isnan(all_numbers("a,b\n-999,2\n", {.missing = {"-999"}})(0, 0)));
}

TEST_CASE("a damaged table is refused with its place") {
  CHECK_THROWS_WITH(cl::table(""), Says("empty"));
  CHECK_THROWS_WITH(cl::table("a,b\n"), Says("no rows"));
  CHECK_THROWS_WITH(cl::table("a,b\n1,2\n3\n"), Says("line 3: 1 cell where the table has 2"));
  CHECK_THROWS_WITH(cl::table("a,b\n1,2\n3,4,5\n"), Says("line 3: 3 cells"));
  CHECK_THROWS_WITH(cl::table("a,b\n\"x\r\ny\",2\n3\n"), Says("line 4"));
  CHECK_THROWS_WITH(cl::table("a,,c\n1,2,3\n"), Says("line 2, column 2"));
  CHECK_THROWS_WITH(cl::table("a,b\n1,2\n3,4\nTotal,6\n"), Says("line 4: 'Total'"));
  CHECK_THROWS_WITH(cl::table("a,b\nZ\xFCrich,2\n"), Says("line 2: this is not UTF-8"));
  CHECK_THROWS_WITH(all_numbers("a,a\n1,2\n"), Says("columns 1 and 2 are both named 'a'"));
  CHECK_THROWS_WITH(cl::read_csv("no/such/file.csv"), Says("cannot read no/such/file.csv"));
  CHECK_THROWS_WITH(cl::read_csv("."), Says("cannot read"));
  CHECK_THROWS_WITH(cl::table(std::string(cl::table::most_columns, ',') + "a\n"), Says("limit"));
}

TEST_CASE("a file past the size limit is refused unread") {
  const support::scratch_folder folder;
  std::ofstream(folder.path / "large.csv") << "a\n";
  std::filesystem::resize_file(folder.path / "large.csv", cl::table::most_bytes + 1);
  CHECK_THROWS_WITH(cl::read_csv(folder.path / "large.csv"), Says("limit of 1024 MiB"));
}

TEST_CASE("names match exactly, or else in any letter case") {
  const cl::table read("Zürich,no,NO\n1,2,3\n");
  CHECK(read.column("ZÜRICH")[0] == 1);
  CHECK(read.column("no")[0] == 2);
  CHECK(read.column("NO")[0] == 3);
  CHECK_THROWS_WITH(read.column("No"), Says("both named"));
  CHECK_THROWS_WITH(read.column("Bern"), Says("the columns are Zürich, no, NO"));
}

TEST_CASE("labels are kept as text") {
  const cl::table read(",site,n\nr1,\"a \"\"b\"\", c\",1;2\nr2,007,3;4\nr3,NA,5;6\nr4,007,7;8\n");
  CHECK(read.row_names() == names{"r1", "r2", "r3", "r4"});
  const cl::factor_column site = read.factor("site");
  CHECK(site.levels == names{"a \"b\", c", "007"});
  CHECK(cl::to_csv({"code"}, site.codes) == "\"code\"\n0\n1\nNA\n1\n");
}

TEST_CASE("a quoted NA is a label among words, and missing among numbers") {
  const std::string text = "where,x\n\"NA\",\"NA\"\nNA,\"1\"\n\"EU\",\"2\"\n";
  CHECK(cl::table(text).factor("where").levels == names{"NA", "EU"});
  CHECK(cl::table(text).factor("x").levels == names{"1", "2"});
  CHECK(cl::table(text, {.missing = {"NA"}}).factor("where").levels == names{"EU"});
}

TEST_CASE("codes for missing match as numbers, alone or in a list") {
  const auto missing = [](const std::string& text, const std::string& codes) {
    return all_numbers(text, {.missing = {codes}}).array().isNaN().count();
  };
  CHECK(missing("a,b\n-999.0,9\n-9.99e2,n/a\n", "-999,n/a") == 3);
  CHECK(missing("a;b\n-99,90;9\n1,5;-99\n", "-99,9") == 1);
  CHECK(missing("a;b\n-99,90;9\n1,5;-99\n", "-99.9") == 1);
}

TEST_CASE("logical words are 1 and 0, but only in a column of them") {
  CHECK(all_numbers("a,b,c\nTRUE,no,T\nFalse,Yes,F\n") == Eigen::MatrixXd{{1, 0, 1}, {0, 1, 0}});
  CHECK_THROWS_WITH(all_numbers("rain,b\n0.5,1\nT,2\n"), Says("'T' is not a number"));
  CHECK_THROWS_WITH(all_numbers("a,b\ny,1\nn,2\n?,3\n"), Says("'?' is neither true nor false"));
  CHECK_FALSE(cl::table("sex,b\nF,1\nF,2\nM,3\n").is_logical("sex"));
}

TEST_CASE("a row of units is named, and can be skipped") {
  const std::string text = GENERATE(as<std::string>{}, "a,b\nmm,m3/s\n1,2\n3,4\n",
                                    "a  b\n   mm\n1  2\n3  4\n", "#a b\n#mm m\n1 2\n3 4\n");
  CHECK_THROWS_WITH(all_numbers(text), Says("line 2") && Says("units") && Says("skip_lines"));
  CHECK(all_numbers(text, {.skip_lines = {2}}) == Eigen::MatrixXd{{1, 2}, {3, 4}});
}

TEST_CASE("another encoding is read when it is named") {
  CHECK(cl::table("Z\xFCrich,\x80\n1,2\n", {.encoding = "windows-1252"}).names() ==
        names{"Zürich", "€"});
  CHECK_THROWS_WITH(cl::table("a\n1\n", {.encoding = "runes"}), Says("no encoding is named"));
  CHECK_THROWS_WITH(cl::table("a\n1", {.encoding = "utf-16"}), Says("byte 3 is not utf-16"));
}

TEST_CASE("a long table is widened in the order of time, with its gaps") {
  const std::string text = "year,site,x,warm\n2001,b,1,0.3\n2001,a,2,0.3\n1999,a,3,0.1\n";
  const cl::long_layout layout{.rows = {"year"}, .variable = "site", .value = "x"};
  const cl::table wide = cl::widen(cl::table(text), layout);
  CHECK(cl::to_csv(wide.names(), wide.numbers(wide.names())) ==
        "\"year\",\"warm\",\"b\",\"a\"\n1999,0.1,NA,3\n2001,0.3,1,2\n");
  CHECK(wide.place(1, "a") == "table, line 3, column 3 (x)");
  CHECK_THROWS_WITH(cl::widen(cl::table(text + "2001,a,4,0.3\n"), layout),
                    Says("line 5") && Says("second value"));
}

TEST_CASE("of two unnamed leading columns, only the first holds row names") {
  CHECK(cl::table(",,a,b\nr1,,1,2\nr2,,3,4\n").row_names() == names{"r1", "r2"});
  CHECK_THROWS_WITH(cl::table(",,a,b\n,7,1,2\n,8,3,4\n"),
                    Says("line 2, column 2: this cell's column has no name"));
}

TEST_CASE("what is written reads back exactly, and no name becomes a formula") {
  std::mt19937_64 random(1);
  Eigen::MatrixXd y(200, 4);
  for (double& x : y.reshaped()) {
    x = std::ldexp(static_cast<double>(random()) - 9e18, static_cast<int>(random() % 2000) - 1120);
  }
  const names header{"=1+1", "a,\"b\";\nc", "12", "Genève"};
  CHECK_THAT(cl::to_csv(header, y), Says("\"'=1+1\""));
  const support::scratch_folder folder;
  cl::write_csv(folder.path / "new" / "y.csv", header, y);
  const cl::table read = cl::read_csv(folder.path / "new" / "y.csv");
  REQUIRE(read.names() == header);
  CHECK((read.numbers(header) == y));
}

TEST_CASE("any text is read or refused, never worse") {
  std::mt19937_64 random(2);
  const names pieces{",", ";", "\t",  "\n", "\n", "\r", "\"",
                     " ", "1", "2.5", "a",  "NA", "#",  "sep="};
  int tables = 0;
  for (int trial = 0; trial < 5000; ++trial) {
    std::string text;
    for (auto k = random() % 16; k > 0; --k) {
      text += pieces[random() % pieces.size()];
    }
    cl::csv_options options;
    if (trial % 4 == 0) {
      options.header_line = random() % 3;
    }
    try {
      const cl::table read(text, options);
      REQUIRE(std::ssize(read.text(read.names().back())) == read.rows());
      ++tables;
    } catch (const std::invalid_argument& error) {
      REQUIRE_THAT(error.what(), Says("table"));
    }
  }
  CHECK(tables > 100);
}
