#include <complik/io/csv.hpp>
#include <string>
#include <vector>

#include "support/catch.hpp"

TEST_CASE("pipes separate cells, and NumPy's comment sign is no name") {
  const complik::table file(GENERATE(as<std::string>(), "a|b\n1.5|2\n3|4\n",
                                     "# saved by NumPy\n# a b\n1.5e0 2e0\n3e0 4e0\n",
                                     "# two words\na b\n1.5 2\n3 4\n"));
  REQUIRE(file.names() == std::vector<std::string>{"a", "b"});
  CHECK(file.numbers({"a", "b"}) == Eigen::MatrixXd{{1.5, 2}, {3, 4}});
}

TEST_CASE("a header that stands again in joined files is no row") {
  const std::string text = "hair,eye\nred,blue\nhair,eye\nblack,brown\n";
  CHECK_THROWS_WITH(complik::table(text), Says("line 3") && Says(".skip_lines"));
  CHECK(complik::table(text, {.skip_lines = {3}}).rows() == 2);
  CHECK(complik::table("A,B\nA,A\nA,B\n").rows() == 2);
}

TEST_CASE("only text that holds no number may be declared missing") {
  const auto read = [](const std::string& cell) {
    return complik::table("a,b\n1,2\n3," + cell).column("b");
  };
  CHECK_THROWS_WITH(read("#DIV/0!"), Says(".missing"));
  CHECK_THROWS_WITH(read("\uFF11\uFF12"), Says("write digits") && !Says(".missing"));
}

TEST_CASE("a summary under the years is refused, and a person of that name is not") {
  CHECK_THROWS_WITH(complik::table("year,a\n1990,1\n1991,2\nMax,2\n"), Says("summary"));
  CHECK_THROWS_WITH(complik::table(",a\n1990,1\n1991,2\nmean,1.5\nstd,0.7\n"), Says("line 5"));
  CHECK(complik::table("name,a\nAnn,1\nMax,2\n").rows() == 2);
}
