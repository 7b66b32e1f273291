#pragma once

#include <algorithm>
#include <complik/core/errors.hpp>
#include <complik/io/csv_cells.hpp>
#include <complik/io/unicode.hpp>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

// Lines below the header of a CSV file that are no rows of data.

namespace complik::detail {

/// Whether a row with this first cell sums up those above it. Some words could also be a name, and
/// count only under a label with digits, such as a year.
[[nodiscard]] inline bool labels_a_summary(std::string_view label, std::string_view above) {
  constexpr std::u32string_view plain[] = {U"total", U"totals", U"grand total",
                                           U"sum",   U"mean",   U"average"};
  constexpr std::u32string_view doubtful[] = {U"all",    U"max",    U"maximum", U"min", U"minimum",
                                              U"median", U"sd",     U"std",     U"avg", U"summe",
                                              U"gesamt", U"mittel", U"moyenne"};
  const std::u32string word = without_case(label);
  return std::ranges::contains(plain, word) ||
         (std::ranges::contains(doubtful, word) &&
          (above.find_first_of("0123456789") != std::string_view::npos ||
           std::ranges::contains(plain, without_case(above)) ||
           std::ranges::contains(doubtful, without_case(above))));
}

/// Whether a record has the names at their positions. Numbers and single letters could be data too.
[[nodiscard]] inline bool repeats_names(const csv_record& record,
                                        const std::vector<std::string>& names,
                                        const std::vector<std::size_t>& positions) {
  const auto cell = [&](std::size_t position) { return record.cells[position].text; };
  return std::ranges::equal(positions, names, {}, cell) && names.size() > 1 &&
         names[0].size() > 1 && !is_number(names[0]);
}

[[noreturn]] inline void refuse_line(const std::string& source, std::size_t line,
                                     const std::string& cause,
                                     problem code = problem::line_without_data) {
  throw input_error(code, text(source, ", line ", line, ": ", cause), "list it in .skip_lines",
                    {text(line)});
}

[[noreturn]] inline void refuse_words(const std::string& source, std::size_t line,
                                      bool under_header) {
  refuse_line(source, line,
              text("this line holds no number, and looks like ",
                   under_header ? "a row of units or a second header" : "a note"),
              under_header ? problem::second_header : problem::line_without_data);
}

/// Throws if the last row, by its first cell and the one above that, sums up the others.
inline void check_last_row(const std::string& source, std::size_t line, csv_cell label,
                           csv_cell above) {
  if (labels_a_summary(label.text, above.text)) {
    refuse_line(source, line, text("'", label.text, "' looks like a summary of the rows above"));
  }
}

}  // namespace complik::detail
