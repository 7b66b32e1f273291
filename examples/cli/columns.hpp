#pragma once

#include <complik/io/csv.hpp>
#include <optional>
#include <string>
#include <vector>

#include "models.hpp"
#include "settings.hpp"
#include "site_table.hpp"

namespace cli {

/// The columns of the data file that enter the model. A column that looks like years or row labels
/// enters only if `--columns` names it, and then with a warning.
[[nodiscard]] std::vector<std::string> choose_columns(const complik::table& file,
                                                      const settings& asked, scale data,
                                                      const std::optional<site_table>& places,
                                                      std::vector<std::string>& warnings);

/// The table of `--sites` for the columns of this file.
[[nodiscard]] site_table read_sites(const complik::table& file, const settings& asked);

}  // namespace cli
