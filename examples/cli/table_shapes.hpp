#pragma once

#include <complik/io/csv.hpp>
#include <complik/io/long_table.hpp>
#include <optional>
#include <string>
#include <vector>

// Signs that a table does not have a row a replicate.

namespace cli {

/// Whether a column has one value for each of a factor's labels, which repeat, as a station's
/// latitude has. It must take three values or more.
[[nodiscard]] bool describes(const complik::table& file, const std::string& column,
                             const complik::factor_column& labels);

/// The layout under which each row is one measurement, if two of the `labels` tell all rows apart
/// and just one of the `measured` columns varies with both.
[[nodiscard]] std::optional<complik::long_layout> find_long_layout(
    const complik::table& file, const std::vector<std::string>& labels,
    const std::vector<std::string>& measured);

/// The one of these columns that holds counts, if the others list most cells of a table, each once.
[[nodiscard]] std::optional<std::string> find_counts(const complik::table& file,
                                                     const std::vector<std::string>& columns);

}  // namespace cli
