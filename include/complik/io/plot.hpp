#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <complik/core/errors.hpp>
#include <complik/io/sample_shape.hpp>
#include <optional>
#include <string>
#include <utility>
#include <vector>

// What a picture shows. svg.hpp draws it:
//
//   cl::plot panel({.title = "Posterior", .x_label = "rho"});
//   panel.density(draws, {.label = "calibrated"}).vertical(0.5, {.dash = cl::dash::dotted});
//   cl::write_svg("posterior.svg", {panel});

namespace complik {

enum class dash { solid, dashed, dotted };

struct plot_style {
  std::string label = {};  ///< its entry in the legend, if any
  /// A place in the palette, where 0 is black. By default 1, 2, ... as marks are added.
  std::optional<unsigned> color = {};
  complik::dash dash = complik::dash::solid;
  double size = 1;  ///< scales a line's width or a point's radius
  double opacity = 1;
};

struct plot_options {
  std::string title = {};
  std::string x_label = {};
  std::string y_label = {};
  std::optional<std::pair<double, double>> x_range = {};  ///< by default that of the marks
  std::optional<std::pair<double, double>> y_range = {};
  bool log_x = false;
  bool log_y = false;
  /// Places on the x axis and their labels, in place of numbers.
  std::vector<std::pair<double, std::string>> x_ticks = {};
};

/// One panel. Points that are not finite are left out, and break a line.
class plot {
 public:
  enum class shape { line, points, band, box, horizontal, vertical };

  /// A band is its outline. A box has x = its sides, y = whisker, quartiles, whisker, outliers.
  struct mark {
    plot::shape shape;
    std::vector<double> x;
    std::vector<double> y;
    plot_style style;
  };

  explicit plot(plot_options options = {}) : options_(std::move(options)) {
    check_range(options_.x_range, options_.log_x);
    check_range(options_.y_range, options_.log_y);
  }

  plot& line(const Eigen::VectorXd& x, const Eigen::VectorXd& y, plot_style style = {}) {
    check_sizes(x, y);
    return add(shape::line, listed(x), listed(y), std::move(style));
  }

  plot& points(const Eigen::VectorXd& x, const Eigen::VectorXd& y, plot_style style = {}) {
    check_sizes(x, y);
    return add(shape::points, listed(x), listed(y), std::move(style));
  }

  plot& band(const Eigen::VectorXd& x, const Eigen::VectorXd& lower, const Eigen::VectorXd& upper,
             plot_style style = {}) {
    check_sizes(x, lower);
    check_sizes(x, upper);
    std::vector<double> xs = listed(x);
    std::vector<double> ys = listed(lower);
    for (Eigen::Index i = x.size(); i-- > 0;) {
      xs.push_back(x[i]);
      ys.push_back(upper[i]);
    }
    return add(shape::band, std::move(xs), std::move(ys), std::move(style));
  }

  /// The sample's `kernel_density` as a line.
  plot& density(const Eigen::VectorXd& sample, plot_style style = {},
                const density_options& options = {}) {
    const curve estimate = kernel_density(sample, options);
    return line(estimate.x, estimate.y, std::move(style));
  }

  /// Tukey's box plot of a sample, centered at x and `width` wide on that axis.
  plot& box(double x, const Eigen::VectorXd& sample, plot_style style = {}, double width = 0.6) {
    const box_summary s = summarize_box(sample);
    std::vector<double> y{s.lower_whisker, s.lower_quartile, s.median, s.upper_quartile,
                          s.upper_whisker};
    y.insert(y.end(), s.outliers.begin(), s.outliers.end());
    style.color = style.color.value_or(1);
    return add(shape::box, {x - width / 2, x + width / 2}, std::move(y), std::move(style));
  }

  /// A reference line across the panel, black by default.
  plot& horizontal(double y, plot_style style = {}) {
    style.color = style.color.value_or(0);
    return add(shape::horizontal, {}, {y}, std::move(style));
  }
  plot& vertical(double x, plot_style style = {}) {
    style.color = style.color.value_or(0);
    return add(shape::vertical, {x}, {}, std::move(style));
  }

  [[nodiscard]] const plot_options& options() const { return options_; }
  [[nodiscard]] const std::vector<mark>& marks() const { return marks_; }

 private:
  static std::vector<double> listed(const Eigen::VectorXd& x) {
    return {x.data(), x.data() + x.size()};
  }

  static void check_sizes(const Eigen::VectorXd& x, const Eigen::VectorXd& y) {
    if (x.size() != y.size()) {
      detail::refuse("plot: x has ", x.size(), " entries but y has ", y.size());
    }
  }

  static void check_range(const std::optional<std::pair<double, double>>& range, bool log) {
    const auto [from, to] = range.value_or(std::pair(1.0, 2.0));
    if (!(from < to) || !std::isfinite(to - from) || (log && from <= 0)) {
      detail::refuse("plot: the range from ", from, " to ", to,
                     " must be finite and increasing, and positive on a log axis");
    }
  }

  plot& add(shape kind, std::vector<double> x, std::vector<double> y, plot_style style) {
    if (!style.color) {
      style.color = ++colors_used_;
    }
    marks_.push_back({kind, std::move(x), std::move(y), std::move(style)});
    return *this;
  }

  plot_options options_;
  std::vector<mark> marks_;
  unsigned colors_used_ = 0;
};

}  // namespace complik
