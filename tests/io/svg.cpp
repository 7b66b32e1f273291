#include <boost/math/distributions/normal.hpp>
#include <complik/io/svg.hpp>

#include "support/catch.hpp"

namespace cl = complik;

TEST_CASE("a kernel estimate recovers the normal and, by reflection, the uniform density") {
  const boost::math::normal normal;
  const Eigen::VectorXd uniform = Eigen::VectorXd::LinSpaced(10000, 0.00005, 0.99995);
  const cl::curve bell =
      cl::kernel_density(uniform.unaryExpr([&](double p) { return quantile(normal, p); }));
  const cl::curve flat = cl::kernel_density(uniform, {.lower = 0, .upper = 1});
  for (Eigen::Index k = 0; k < bell.x.size(); ++k) {
    // The bias at the mode is h^2 / 2 times the density there: 0.006.
    CHECK_THAT(bell.y[k], WithinAbs(pdf(normal, bell.x[k]), 0.007));
    CHECK_THAT(flat.y[k], WithinAbs(1, 1e-4));
  }
}

TEST_CASE("a box plot has R's quartiles and Tukey's whiskers") {
  const cl::box_summary box = cl::summarize_box(Eigen::VectorXd{{30, 1, 2, NAN, 3, 4, 5}});
  CHECK(box.lower_whisker == 1);
  CHECK(box.lower_quartile == 2.25);
  CHECK(box.median == 3.5);
  CHECK(box.upper_quartile == 4.75);
  CHECK(box.upper_whisker == 5);
  CHECK(box.outliers == std::vector{30.0});
}

TEST_CASE("ticks are round numbers") {
  const auto labels = [](double from, double to, bool logarithmic) {
    std::string all;
    for (const auto& tick : cl::detail::axis({}, std::pair(from, to), logarithmic).ticks(6)) {
      all += tick.second + ' ';
    }
    return all;
  };
  CHECK(labels(-0.3, 0.3, false) == "-0.3 -0.2 -0.1 0 0.1 0.2 0.3 ");
  CHECK(labels(1990, 2011, false) == "1990 1995 2000 2005 2010 ");
  CHECK(labels(0.05, 2000, true) == "0.1 1 10 100 1000 ");
}

TEST_CASE("a line lands where the axes put it, and breaks at a missing value") {
  cl::plot panel({.x_range = {{0, 4}}, .y_range = {{1, 100}}, .log_y = true});
  panel.line(Eigen::VectorXd{{0, 1, 2, 4}}, Eigen::VectorXd{{1, 10, NAN, 100}});
  // The margins leave 400 by 200 pixels.
  CHECK_THAT(cl::to_svg({panel}, {.panel_width = 476, .panel_height = 236}),
             Says("d='M0 200L100 100M400 0'"));
  CHECK_THROWS_WITH(panel.line(Eigen::VectorXd(2), Eigen::VectorXd(3)), Says("x has 2 entries"));
  CHECK_THROWS_WITH(cl::plot({.x_range = {{0, 1}}, .log_x = true}), Says("positive"));
}

TEST_CASE("labels stay text, and flat or empty marks still give a picture") {
  const std::string name = "<b a='1'>&";
  cl::plot panel({.title = name, .x_label = name, .y_label = name, .x_ticks = {{2.0, name}}});
  panel.density(Eigen::VectorXd::Constant(5, 2), {.label = name}).horizontal(NAN).points({}, {});
  const std::string picture = cl::to_svg({panel, cl::plot()}, {.title = name});
  CHECK_THAT(picture, !Says("<b") && Says("&#60;b a=&#39;1&#39;&#62;&#38;"));
  CHECK_THAT(picture, !Says("NA") && !Says("Inf"));
}
