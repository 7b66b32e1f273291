#pragma once

#include <complik/io/csv.hpp>
#include <string>
#include <vector>

#include "settings.hpp"

namespace cli {

/// The columns of the data file that enter the model. A column that looks like years or row labels
/// enters only if `--columns` names it, and then with a warning.
[[nodiscard]] std::vector<std::string> choose_columns(const complik::table& file,
                                                      const settings& asked, bool labels_allowed,
                                                      const std::vector<std::string>& site_names,
                                                      std::vector<std::string>& warnings);

}  // namespace cli
