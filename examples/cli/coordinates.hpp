#pragma once

#include <complik/io/csv.hpp>
#include <string>
#include <vector>

#include "settings.hpp"

namespace cli {

/// Where a table keeps its sites' places, and how distances follow from them.
struct coordinate_system {
  std::vector<std::string> columns;  ///< on the sphere, the longitude and then the latitude
  bool geographic = false;
};

/// From the options, and else from the columns' names. Throws, asking for an option, unless these
/// settle both whether the sites are in degrees and which column is the latitude.
[[nodiscard]] coordinate_system find_coordinates(const complik::table& file, const settings& asked,
                                                 const std::string& name_column);

}  // namespace cli
