#pragma once

#include <complik/io/csv_layout.hpp>
#include <map>
#include <optional>
#include <string>

#include "settings.hpp"

namespace cli {

/// The options of the reader that the data and the sites share.
[[nodiscard]] inline complik::csv_options csv_format(const settings& asked) {
  const auto mark = [](const std::string& word) -> std::optional<char> {
    const std::map<std::string, char> words{
        {"comma", ','}, {"semicolon", ';'}, {"tab", '\t'}, {"space", ' '}, {"point", '.'}};
    if (word.empty()) {
      return std::nullopt;
    }
    return words.contains(word) ? words.at(word) : word[0];
  };
  return {.separator = mark(asked.separator), .decimal = mark(asked.decimal)};
}

}  // namespace cli
