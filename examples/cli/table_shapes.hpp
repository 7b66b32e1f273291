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

/// Whether a column's few values and a factor's labels together tell all rows apart, beyond chance,
/// as station numbers and years do.
[[nodiscard]] bool crosses(const complik::table& file, const std::string& column,
                           const complik::factor_column& labels);

/// Whether this is the name of a unit of time, such as year.
[[nodiscard]] bool named_like_time(const std::string& name);

/// The replicates and the variable of a long table, if some of the `labels` tell all rows apart.
[[nodiscard]] std::optional<complik::long_layout> find_long_layout(
    const complik::table& file, const std::vector<std::string>& labels);

/// Whether many columns are all named like 1990 or R's X1990.
[[nodiscard]] bool has_a_column_a_year(const std::vector<std::string>& columns);

/// The one of these columns that holds counts, if the others list most cells of a table, each once.
[[nodiscard]] std::optional<std::string> find_counts(const complik::table& file,
                                                     const std::vector<std::string>& columns);

}  // namespace cli
