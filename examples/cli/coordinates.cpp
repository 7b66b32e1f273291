#include "coordinates.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <complik/core/screening/column.hpp>
#include <initializer_list>
#include <numbers>

namespace cli {

namespace {

namespace cl = complik;
using cl::detail::refuse;

/// Whether one of these is a word of the name: "lat" is one of gauge_lat, decLat and "LAT (deg)".
bool has_word(const std::string& name, std::initializer_list<const char*> words) {
  std::string spaced = " ";
  unsigned char last = ' ';
  for (const unsigned char c : name) {
    spaced += std::isupper(c) != 0 && std::islower(last) != 0 ? " " : "";
    spaced += static_cast<char>(std::isalpha(c) != 0 || c > 127 ? std::tolower(c) : ' ');
    last = c;
  }
  spaced += ' ';
  return std::ranges::any_of(
      words, [&](const std::string& word) { return spaced.contains(' ' + word + ' '); });
}

bool is_longitude(const std::string& name) {
  return has_word(name, {"lon", "long", "lng", "longitude"});
}
bool is_latitude(const std::string& name) { return has_word(name, {"lat", "latitude"}); }
bool is_across(const std::string& name) {
  return is_longitude(name) || (!is_latitude(name) && has_word(name, {"x", "easting"}));
}
bool is_up(const std::string& name) {
  return is_latitude(name) || (!is_longitude(name) && has_word(name, {"y", "northing"}));
}
bool is_length(const std::string& name) { return has_word(name, {"km", "m", "mi", "ft", "utm"}); }

std::vector<std::string> columns_by_name(const cl::table& file, const std::string& name_column) {
  std::string numeric;
  std::vector<std::string> across;
  std::vector<std::string> up;
  for (const std::string& column : file.names()) {
    if (column != name_column && file.has_numbers(column)) {
      numeric += (numeric.empty() ? "" : ", ") + column;
      if (is_across(column) != is_up(column)) {
        (is_across(column) ? across : up).push_back(column);
      }
    }
  }
  if (across.size() != 1 || up.size() != 1) {
    refuse(file.source(), ": the names do not say which columns are the coordinates (those of ",
           "numbers are: ", numeric.empty() ? "none" : numeric,
           ")\nFor decimal degrees, name them with --latitude COLUMN --longitude ",
           "COLUMN. For a plane, add --coordinates X,Y --distance planar.");
  }
  return {across[0], up[0]};
}

/// The values of a coordinate, as far as they show what it can be.
struct extent {
  double largest = 0;  ///< in absolute value
  double nearest = 0;  ///< the distance from 0 to their range
  double length = 0;   ///< of that range
  double typical = 0;  ///< the median absolute value
  bool whole = true;
  bool negative = false;
  bool sexagesimal = true;  ///< the two digits before each decimal mark could be minutes

  extent(const cl::table& file, const std::string& column) {
    const cl::detail::sorted_values x(cl::detail::observed(file.numbers({column}), 0));
    if (x.size() > 0) {
      const auto [low, high] = std::pair(x.values().front(), x.values().back());
      largest = std::max(-low, high);
      nearest = std::max({low, -high, 0.0});
      length = high - low;
      typical = std::abs(x.quantile(0.5));
      negative = low < 0;
      sexagesimal = std::ranges::all_of(x.values(),
                                        [](double v) { return std::fmod(std::abs(v), 100) < 60; });
      whole = std::ranges::all_of(x.values(), [](double v) { return v == std::round(v); });
    }
  }
};

/// Whether the sites are in degrees, for columns in the order across, up.
bool in_degrees(const cl::table& file, const std::vector<std::string>& columns) {
  const std::string& first = columns.front();
  const std::string& last = columns.back();
  const extent x(file, first);
  const extent y(file, last);
  const auto ask = [&](const char* doubt) {
    refuse(file.source(), ": ", first, first == last ? "" : " and " + last, doubt,
           "\nFor decimal degrees, name the columns with --latitude COLUMN --longitude COLUMN. For "
           "lengths ",
           "in a plane, add --distance planar.");
  };
  if (is_length(first) && is_length(last)) {
    return false;
  }
  if (is_longitude(first) || is_latitude(last)) {
    // Grids go by these names too. They are no degrees in either order, nor whole multiples of a
    // small angle, nor degrees and minutes run together.
    if (columns.size() == 2 && std::min(x.typical, y.typical) > 90 && !(x.whole && y.whole) &&
        !(x.sexagesimal && y.sexagesimal)) {
      return false;
    }
    if (columns.size() == 1 || x.typical > 360 || y.typical > 90) {
      ask(": by name a longitude and latitude, but not such a pair in decimal degrees");
    }
    if (x.largest < 2 * std::numbers::pi && y.largest < std::numbers::pi / 2 &&
        !(x.whole && y.whole)) {
      ask(" are small enough to be radians, which must be converted");
    }
    return true;
  }
  const bool fits = columns.size() == 2 && std::max(x.largest, y.largest) <= 360 &&
                    std::min(x.largest, y.largest) <= 90;
  // Maps export degrees as x and y too. A plane of such small numbers starts near its origin,
  // or lies so close around it that degrees there would be a plane as well.
  const bool near_origin =
      x.negative || y.negative
          ? std::max(x.largest, y.largest) <= 10
          : std::hypot(x.nearest, y.nearest) < std::max({10.0, 0.5 * x.length, 0.5 * y.length});
  if (fits && !(is_across(first) && is_up(last) && (near_origin || (x.whole && y.whole)))) {
    ask(" could be degrees, or lengths in a plane");
  }
  return false;
}

/// For degrees under other names than lon and lat, or x and y: only a longitude can pass 90.
void put_longitude_first(const cl::table& file, std::vector<std::string>& columns) {
  if (columns.size() != 2) {
    refuse("great circles need a --latitude and a --longitude");
  }
  if (is_across(columns[0]) || is_up(columns[1])) {
    return;
  }
  const bool first = extent(file, columns[0]).typical > 90;
  if (first == (extent(file, columns[1]).typical > 90)) {
    refuse(file.source(), ": which of ", columns[0], " and ", columns[1], " is the latitude?",
           "\nName them with --latitude COLUMN --longitude COLUMN.");
  }
  std::ranges::rotate(columns, columns.begin() + (first ? 0 : 1));
}

}  // namespace

coordinate_system find_coordinates(const cl::table& file, const settings& asked,
                                   const std::string& name_column) {
  const bool named = !asked.latitude.empty();
  std::vector<std::string> columns = named ? std::vector{asked.longitude, asked.latitude}
                                     : asked.coordinates.empty()
                                         ? columns_by_name(file, name_column)
                                         : asked.coordinates;
  for (std::string& column : columns) {
    column = file.names()[file.index_of(column)];
  }
  if (columns.size() > 2 || (columns.size() == 2 && columns[0] == columns[1])) {
    refuse("the coordinates are two different columns, or one for sites on a line");
  }
  if (named && asked.distance == "planar") {
    refuse("--latitude and --longitude give great circles; for a plane use --coordinates");
  }
  if (named || asked.distance == "planar") {
    return {columns, named};
  }
  const std::vector<std::string> as_given = columns;
  if (is_up(columns.front()) || is_across(columns.back())) {
    std::ranges::reverse(columns);
  }
  if (asked.distance.empty() && !asked.degrees && !in_degrees(file, columns)) {
    return {as_given, false};
  }
  put_longitude_first(file, columns);
  return {columns, true};
}

}  // namespace cli
