#pragma once

#include <algorithm>
#include <complik/core/data_checks.hpp>
#include <complik/io/csv_layout.hpp>
#include <map>
#include <optional>
#include <string>

#include "settings.hpp"

namespace cli {

/// The options of the reader for one of the files. Those that choose lines are for the data.
[[nodiscard]] inline complik::csv_options csv_format(const settings& asked,
                                                     const std::string& file) {
  const auto mark = [](const std::string& word) -> std::optional<char> {
    const std::map<std::string, char> words{{"comma", ','}, {"semicolon", ';'}, {"tab", '\t'},
                                            {"space", ' '}, {"pipe", '|'},      {"point", '.'}};
    if (word.empty()) {
      return std::nullopt;
    }
    return words.contains(word) ? words.at(word) : word[0];
  };
  const bool data = file == asked.file;
  return {.separator = mark(asked.separator),
          .decimal = mark(asked.decimal),
          .header_line = data ? asked.header_line : std::nullopt,
          .missing = asked.missing,
          .skip_lines = data ? asked.skip_lines : std::vector<std::size_t>(),
          .encoding = asked.encoding};
}

/// The checks that `--skip-check` leaves on.
[[nodiscard]] inline complik::data_checks checks_of(const settings& asked) {
  const auto made = [&](const char* name) {
    return !std::ranges::contains(asked.skip_check, name);
  };
  return {.scale = made("scale"),
          .missing_codes = made("missing-codes"),
          .repeated_rows = made("repeated-rows"),
          .constant_columns = made("constant-columns"),
          .copied_columns = made("copied-columns")};
}

}  // namespace cli
