#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <complik/core/errors.hpp>
#include <complik/io/axis.hpp>
#include <complik/io/file.hpp>
#include <complik/io/plot.hpp>
#include <complik/io/text.hpp>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace complik {

struct figure_options {
  std::string title = {};
  int columns = 3;  ///< the most panels side by side
  int panel_width = 360;
  int panel_height = 280;
};

namespace detail::svg {

[[nodiscard]] inline std::string pixels(double x) { return exact_text(std::round(10 * x) / 10); }

[[nodiscard]] inline std::string at(double x, double y) { return pixels(x) + ' ' + pixels(y); }

/// About how wide text is at 12 pixels.
[[nodiscard]] inline double text_width(std::string_view words) {
  return 6.6 * static_cast<double>(std::count_if(words.begin(), words.end(),
                                                 [](char c) { return (c & 0xC0) != 0x80; }));
}

[[nodiscard]] inline std::string label(double x, double y, std::string_view words,
                                       std::string_view attributes = "") {
  return words.empty() ? ""
                       : "<text x='" + pixels(x) + "' y='" + pixels(y) + "' " +
                             std::string(attributes) + '>' + escape_markup(words) + "</text>\n";
}

/// A path in a mark's style. Points are dots of a round pen, which keeps thousands of them small.
[[nodiscard]] inline std::string path(const std::string& steps, plot::shape shape,
                                      const plot_style& style) {
  // Okabe and Ito's colors, which readers with color blindness can tell apart.
  constexpr std::array palette{"#222222", "#0072b2", "#d55e00", "#009e73",
                               "#cc79a7", "#e69f00", "#56b4e9", "#888888"};
  constexpr std::array dashes{"", " stroke-dasharray='6 4'", " stroke-dasharray='1.5 3'"};
  const std::string color = palette[style.color.value_or(0) % palette.size()];
  const bool dots = shape == plot::shape::points;
  const bool filled = shape == plot::shape::band || shape == plot::shape::box;
  const double width = dots ? 5 : shape == plot::shape::line ? 1.8 : 1;
  return "<path d='" + steps + "' fill='" + (filled ? color + "' fill-opacity='0.22" : "none") +
         "' stroke='" + (shape == plot::shape::band ? "none" : color) + "' stroke-width='" +
         pixels(width * style.size) + "' stroke-opacity='" + rounded_text(style.opacity, 2) + "'" +
         (dots ? " stroke-linecap='round'" : dashes[static_cast<int>(style.dash)]) + "/>\n";
}

/// The area inside a panel's axes, in which marks are drawn from its top left corner.
struct canvas {
  axis x;
  axis y;
  double width = 0;
  double height = 0;

  // Far beyond the panel a place matters little, and viewers overflow.
  [[nodiscard]] double across(double value) const {
    return width * std::clamp(x.share(value), -1e3, 1e3);
  }
  [[nodiscard]] double down(double value) const {
    return height * (1 - std::clamp(y.share(value), -1e3, 1e3));
  }

  [[nodiscard]] std::string steps(const plot::mark& mark) const {
    std::string d;
    bool joined = false;
    for (std::size_t i = 0; i < mark.x.size(); ++i) {
      const bool placed = std::isfinite(x.share(mark.x[i])) && std::isfinite(y.share(mark.y[i]));
      if (placed) {
        d += (joined ? 'L' : 'M') + at(across(mark.x[i]), down(mark.y[i]));
        d += mark.shape == plot::shape::points ? "h.01" : "";
      }
      joined =
          mark.shape == plot::shape::band ? !d.empty() : placed && mark.shape == plot::shape::line;
    }
    return d;
  }

  [[nodiscard]] std::string box(const plot::mark& mark) const {
    const double middle = (mark.x[0] + mark.x[1]) / 2;
    const std::vector<double>& v = mark.y;
    const auto stroke = [&](std::vector<double> xs, std::vector<double> ys) {
      return steps({plot::shape::line, std::move(xs), std::move(ys), {}});
    };
    const double left = mark.x[0];
    const double right = mark.x[1];
    plot_style small = mark.style;
    small.size *= 0.5;
    return path(stroke({left, right, right, left, left}, {v[1], v[1], v[3], v[3], v[1]}) +
                    stroke({middle, middle}, {v[0], v[1]}) + stroke({middle, middle}, {v[3], v[4]}),
                plot::shape::box, mark.style) +
           path(stroke(mark.x, {v[2], v[2]}), plot::shape::line, mark.style) +
           path(steps({plot::shape::points,
                       std::vector(v.size() - 5, middle),
                       {v.begin() + 5, v.end()},
                       {}}),
                plot::shape::points, small);
  }

  [[nodiscard]] std::string draw(const plot::mark& mark) const {
    switch (mark.shape) {
      case plot::shape::box:
        return box(mark);
      case plot::shape::horizontal:
        return std::isnan(down(mark.y[0]))
                   ? ""
                   : path('M' + at(0, down(mark.y[0])) + 'h' + pixels(width), mark.shape,
                          mark.style);
      case plot::shape::vertical:
        return std::isnan(across(mark.x[0]))
                   ? ""
                   : path('M' + at(across(mark.x[0]), 0) + 'v' + pixels(height), mark.shape,
                          mark.style);
      default:
        return path(steps(mark), mark.shape, mark.style);
    }
  }
};

inline constexpr double left_margin = 60;

struct legend {
  std::string drawing;
  double height = 0;
};

/// One entry for each distinct label, in rows above the marks so that it hides none of them.
[[nodiscard]] inline legend draw_legend(const plot& panel, double panel_width) {
  const double width = panel_width - left_margin;
  legend result;
  std::vector<std::string> seen{""};
  double x = width;
  for (const plot::mark& mark : panel.marks()) {
    if (std::find(seen.begin(), seen.end(), mark.style.label) != seen.end()) {
      continue;
    }
    seen.push_back(mark.style.label);
    const double room = 38 + text_width(mark.style.label);
    if (x + room > width) {
      x = 0;
      result.height += 16;
    }
    const double y = result.height - 9;
    const bool area = mark.shape == plot::shape::band || mark.shape == plot::shape::box;
    plot_style key = mark.style;
    key.opacity = 1;
    result.drawing += path(mark.shape == plot::shape::points ? 'M' + at(x + 10, y) + "h.01"
                           : area                            ? 'M' + at(x, y - 5) + "h20v10h-20z"
                                                             : 'M' + at(x, y) + "h20",
                           mark.shape, key) +
                      label(x + 24, y + 4, mark.style.label);
    x += room;
  }
  return result;
}

/// `legend_room` is the same for all panels of a row, which keeps their axes level.
[[nodiscard]] inline std::string draw_panel(const plot& panel, double width, double height,
                                            double legend_room) {
  const plot_options& options = panel.options();
  std::vector<double> xs;
  std::vector<double> ys;
  for (const plot::mark& mark : panel.marks()) {
    xs.insert(xs.end(), mark.x.begin(), mark.x.end());
    ys.insert(ys.end(), mark.y.begin(), mark.y.end());
  }
  canvas area{{xs, options.x_range, options.log_x}, {ys, options.y_range, options.log_y}};
  const double top = (options.title.empty() ? 10 : 28) + legend_room;
  // Named ticks that would not fit side by side are slanted.
  double longest = 0;
  for (const auto& tick : options.x_ticks) {
    longest = std::max(longest, text_width(tick.second));
  }
  const bool slanted =
      longest * static_cast<double>(options.x_ticks.size()) > width - left_margin - 16;
  const double slant_room = slanted ? std::min(0.6 * longest, height / 3) : 0;
  area.height = std::max(20.0, height - top - slant_room - (options.x_label.empty() ? 26 : 44));
  const auto y_ticks = area.y.ticks(std::max(3.0, area.height / 30));
  double left = left_margin;
  for (const auto& tick : y_ticks) {
    left = std::max(left, text_width(tick.second) + (options.y_label.empty() ? 10 : 28));
  }
  area.width = std::max(20.0, width - left - 16);

  std::string grid;
  std::string labels;
  for (const auto& [value, words] : y_ticks) {
    grid += 'M' + at(0, area.down(value)) + 'h' + pixels(area.width);
    labels += label(-6, area.down(value) + 4, words, "text-anchor='end'");
  }
  double free_from = -left;
  for (const auto& [value, words] :
       options.x_ticks.empty() ? area.x.ticks(std::max(3.0, area.width / 42)) : options.x_ticks) {
    const double x = area.across(value);
    grid += 'M' + at(x, 0) + 'v' + pixels(area.height);
    if (slanted) {
      labels += label(0, 0, words,
                      "text-anchor='end' transform='translate(" + at(x + 4, area.height + 14) +
                          ") rotate(-35)'");
    } else if (x - text_width(words) / 2 >= free_from) {
      labels += label(x, area.height + 16, words, "text-anchor='middle'");
      free_from = x + text_width(words) / 2 + 3;
    }
  }
  const legend key = draw_legend(panel, width);
  const std::string size =
      "width='" + pixels(area.width) + "' height='" + pixels(area.height) + "'";
  // An inner svg element clips without an id, so any number of figures can share a page.
  std::string out = "<g transform='translate(" + at(left, top) + ")'>\n<path d='" + grid +
                    "' stroke='#e8e8e8'/>\n<svg " + size + ">\n";
  for (const plot::mark& mark : panel.marks()) {
    out += area.draw(mark);
  }
  return out + "</svg>\n<rect " + size + " fill='none' stroke='#777'/>\n" + labels +
         label(0, 19 - top, options.title, "font-size='13' font-weight='bold'") +
         label(area.width / 2, area.height + slant_room + 35, options.x_label,
               "text-anchor='middle'") +
         label(-area.height / 2, 16 - left, options.y_label,
               "text-anchor='middle' transform='rotate(-90)'") +
         "<g transform='translate(" + at(0, -legend_room - 1) + ")'>\n" + key.drawing +
         "</g></g>\n";
}

}  // namespace detail::svg

/// The panels, row by row, as an SVG picture that can stand alone or inside HTML.
[[nodiscard]] inline std::string to_svg(const std::vector<plot>& panels,
                                        const figure_options& options = {}) {
  namespace svg = detail::svg;
  if (panels.empty() || options.columns < 1 || options.panel_width < 100 ||
      options.panel_height < 100) {
    detail::refuse(
        "to_svg: a figure needs at least one panel and one column, and panels of 100 "
        "pixels a side");
  }
  const std::size_t columns = std::min<std::size_t>(options.columns, panels.size());
  const double panel_width = options.panel_width;
  const double width = static_cast<double>(columns) * panel_width;
  double y = options.title.empty() ? 0 : 28;
  std::string body = svg::label(width / 2, 20, options.title,
                                "text-anchor='middle' font-size='15' font-weight='bold'");
  for (std::size_t first = 0; first < panels.size(); first += columns) {
    const std::size_t last = std::min(first + columns, panels.size());
    double legend_room = 0;
    for (std::size_t k = first; k < last; ++k) {
      legend_room = std::max(legend_room, svg::draw_legend(panels[k], panel_width).height);
    }
    const double height = options.panel_height + legend_room;
    for (std::size_t k = first; k < last; ++k) {
      body += "<g transform='translate(" +
              svg::at(static_cast<double>(k - first) * panel_width, y) + ")'>\n" +
              svg::draw_panel(panels[k], panel_width, height, legend_room) + "</g>\n";
    }
    y += height;
  }
  return "<svg xmlns='http://www.w3.org/2000/svg' role='img' width='" + svg::pixels(width) +
         "' height='" + svg::pixels(y) + "' viewBox='0 0 " + svg::at(width, y) +
         "' font-family='Helvetica, Arial, sans-serif' font-size='12' fill='#222' "
         "stroke-linejoin='round'>\n<rect width='100%' height='100%' fill='white'/>\n" +
         body + "</svg>\n";
}

/// Writes `to_svg(panels, options)`, whole or not at all.
inline void write_svg(const std::filesystem::path& path, const std::vector<plot>& panels,
                      const figure_options& options = {}) {
  write_file(path, to_svg(panels, options));
}

}  // namespace complik
