#pragma once

#include <array>
#include <charconv>
#include <cmath>
#include <complik/math/instruction_set.hpp>
#include <string>
#include <string_view>

// Numbers and users' text as they are written to files, whatever the program's locale.

namespace complik::detail {

/// The shortest text that reads back as x, with R's spelling of NA and Inf.
[[nodiscard]] inline std::string exact_text(double x) {
  if (!std::isfinite(x)) {
    return std::isnan(x) ? "NA" : (x > 0 ? "Inf" : "-Inf");
  }
  std::array<char, 32> buffer{};
  char* const first = buffer.data();
  // Whole numbers stay whole: the shortest form of 100000 is 1e+05.
  const bool whole = std::abs(x) < 1e15 && x == std::trunc(x);
  return {first, whole ? std::to_chars(first, first + 32, x, std::chars_format::fixed).ptr
                       : std::to_chars(first, first + 32, x).ptr};
}

/// x to that many significant digits, at most 17.
[[nodiscard]] inline std::string rounded_text(double x, int digits) {
  if (!std::isfinite(x)) {
    return exact_text(x);
  }
  std::array<char, 32> buffer{};
  char* const first = buffer.data();
  return {first, std::to_chars(first, first + 32, x, std::chars_format::general, digits).ptr};
}

/// Text that stays text in HTML and XML, in an element or a quoted attribute.
[[nodiscard]] inline std::string escape_markup(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (c == '&' || c == '<' || c == '>' || c == '"' || c == '\'') {
      escaped += "&#" + std::to_string(c) + ';';
    } else {
      // XML has no way to write most control characters.
      escaped += static_cast<unsigned char>(c) < ' ' && c != '\n' ? ' ' : c;
    }
  }
  return escaped;
}

/// Whether a spreadsheet would run this text as a formula.
[[nodiscard]] inline bool looks_like_formula(std::string_view text) {
  return text.find_first_of("=+-@\t\r") == 0;
}

}  // namespace complik::detail
