#pragma once

#include <algorithm>
#include <boost/spirit/home/x3/char.hpp>
#include <boost/spirit/home/x3/core.hpp>
#include <boost/spirit/home/x3/operator.hpp>
#include <charconv>
#include <complik/core/errors.hpp>
#include <complik/io/text.hpp>
#include <complik/io/unicode.hpp>
#include <cstddef>
#include <limits>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// From the text of a CSV file to its cells, and from a cell to its number.

namespace complik::detail {

/// Without the spaces, plain or no-break, around it.
[[nodiscard]] inline std::string_view trim(std::string_view text) {
  constexpr std::string_view no_break = "\xC2\xA0";
  while (!text.empty() &&
         (text.front() == ' ' || text.front() == '\t' || text.starts_with(no_break))) {
    text.remove_prefix(text.starts_with(no_break) ? 2 : 1);
  }
  while (!text.empty() && (text.back() == ' ' || text.back() == '\t' || text.ends_with(no_break))) {
    text.remove_suffix(text.ends_with(no_break) ? 2 : 1);
  }
  return text;
}

/// How many lines end in this text, by LF, CRLF or CR.
[[nodiscard]] inline std::size_t line_breaks(std::string_view text) {
  std::size_t count = 0;
  for (std::size_t k = 0; k < text.size(); ++k) {
    count += text[k] == '\r' || (text[k] == '\n' && (k == 0 || text[k - 1] != '\r')) ? 1 : 0;
  }
  return count;
}

struct csv_cell {
  std::string_view text;  ///< trimmed, without the outer quotes; inner ones are still doubled
  bool quoted = false;
};

/// What a cell says. The apostrophe that keeps a spreadsheet from running a name is not part of it.
[[nodiscard]] inline std::string cell_text(csv_cell cell) {
  if (cell.text.starts_with('\'') && looks_like_formula(cell.text.substr(1))) {
    cell.text.remove_prefix(1);
  }
  std::string text;
  for (std::size_t k = 0; k < cell.text.size(); ++k) {
    text += cell.text[k];
    k += cell.quoted && cell.text[k] == '"' ? 1 : 0;
  }
  return text;
}

struct csv_record {
  std::size_t line = 0;  ///< where it starts, from 1
  std::vector<csv_cell> cells;

  /// The number of cells up to the last that is not empty.
  [[nodiscard]] std::size_t extent() const {
    std::size_t count = cells.size();
    while (count > 0 && cells[count - 1].text.empty()) {
      --count;
    }
    return count;
  }
};

/// The records of a text, one after another. A quote counts only if it encloses a whole cell.
class csv_scanner {
 public:
  /// Cells past this many are not kept, so that a reader can refuse the record cheaply.
  static constexpr std::size_t most_cells = 1'000'000;

  /// As a separator: any run of spaces and tabs, as between aligned columns.
  static constexpr char blanks = '\0';

  /// Records that start on the `skipped` lines, which must outlive this, are passed over.
  csv_scanner(std::string_view text, char separator, std::span<const std::size_t> skipped)
      : at_(text.data()),
        end_(text.data() + text.size()),
        separator_(separator),
        skipped_(skipped) {}

  /// Reads the next record that has anything in it. False at the end of the text.
  bool next(csv_record& record) {
    while (at_ != end_) {
      record.line = line_;
      record.cells.assign(1, cell());
      while (pass_separator()) {
        if (const csv_cell found = cell(); record.cells.size() <= most_cells) {
          record.cells.push_back(found);
        }
      }
      at_ += at_ != end_ && *at_ == '\r' ? 1 : 0;
      at_ += at_ != end_ && *at_ == '\n' ? 1 : 0;
      ++line_;
      if (record.extent() > 0 && !std::ranges::contains(skipped_, record.line)) {
        return true;
      }
    }
    return false;
  }

 private:
  void pass_blanks() {
    while (separator_ == blanks && at_ != end_ && (*at_ == ' ' || *at_ == '\t')) {
      ++at_;
    }
  }

  /// After a cell: whether another follows on its line.
  bool pass_separator() {
    pass_blanks();
    const bool more = at_ != end_ && *at_ != '\n' && *at_ != '\r';
    at_ += more && separator_ != blanks ? 1 : 0;
    return more;
  }

  csv_cell cell() {
    namespace x3 = boost::spirit::x3;
    pass_blanks();
    const bool aligned = separator_ == blanks;
    const auto separator = x3::lit(aligned ? ' ' : separator_) | (aligned ? '\t' : separator_);
    const auto stop = separator | '\n' | '\r';
    const auto space = *((x3::lit(' ') | '\t') - separator);
    const auto quote = x3::lit('"');
    const auto quoted = space >> quote >> *(~quote | (quote >> quote)) >> quote >> space;
    const char* const start = at_;
    if (x3::parse(at_, end_, quoted >> !(x3::char_ - stop))) {
      const std::string_view whole = trim({start, at_});
      line_ += line_breaks(whole);
      return {trim(whole.substr(1, whole.size() - 2)), true};
    }
    at_ = start;
    x3::parse(at_, end_, *(x3::char_ - stop));
    return {trim({start, at_}), false};
  }

  const char* at_;
  const char* end_;
  char separator_;
  std::span<const std::size_t> skipped_;
  std::size_t line_ = 1;
};

/// Whether a cell is empty, NA or NaN.
[[nodiscard]] inline bool is_missing(std::string_view cell) {
  return cell.empty() || cell == "NA" || cell == "NaN" || cell == "nan" || cell == "na" ||
         cell == "NAN" || cell == "-nan";
}

/// The number that is the whole of this cell, if a double can hold it.
[[nodiscard]] inline std::optional<double> parse_number(std::string_view cell, char decimal = '.') {
  constexpr std::string_view minus_sign = "\xE2\x88\x92";
  const double sign = cell.starts_with('-') || cell.starts_with(minus_sign) ? -1 : 1;
  if (sign < 0 || cell.starts_with('+')) {
    cell.remove_prefix(cell.starts_with(minus_sign) ? minus_sign.size() : 1);
  }
  if (cell.empty() || ((cell[0] < '0' || cell[0] > '9') && cell[0] != decimal)) {
    return cell == "Inf" || cell == "inf"
               ? std::optional(sign * std::numeric_limits<double>::infinity())
               : std::nullopt;
  }
  std::string pointed;
  if (decimal != '.') {
    if (cell.find('.') != std::string_view::npos) {
      return std::nullopt;
    }
    pointed = cell;
    std::replace(pointed.begin(), pointed.end(), decimal, '.');
    cell = pointed;
  }
  double value = 0;
  const auto [end, error] = std::from_chars(cell.data(), cell.data() + cell.size(), value);
  const bool underflow =
      error == std::errc::result_out_of_range && cell.find_first_of("eE") + 1 == cell.find('-');
  if (end != cell.data() + cell.size() || (error != std::errc{} && !underflow)) {
    return std::nullopt;
  }
  return sign * value;
}

/// Whether a cell is a number with either decimal mark.
[[nodiscard]] inline bool is_number(std::string_view cell) {
  return parse_number(cell, '.') || parse_number(cell, ',');
}

/// Whether text has a digit, plain or full-width, and is not a spreadsheet's error such as #DIV/0!.
[[nodiscard]] inline bool disguises_number(std::string_view cell) {
  const auto is_digit = [](char32_t c) {
    return (c >= U'0' && c <= U'9') || (c >= U'\uFF10' && c <= U'\uFF19');
  };
  return !cell.starts_with('#') && std::ranges::any_of(without_case(cell), is_digit);
}

/// 1 or 0 for a word of R, pandas, Excel or a questionnaire that means true or false.
[[nodiscard]] inline std::optional<double> parse_logical(std::string_view cell) {
  constexpr std::u32string_view words[] = {
      U"false",  U"true",      U"f",    U"t",    U"no",     U"yes",    U"n",   U"y",
      U"falsch", U"wahr",      U"faux", U"vrai", U"nein",   U"ja",     U"non", U"oui",
      U"falso",  U"verdadero", U"no",   U"sí",   U"absent", U"present"};
  const auto* found = std::ranges::find(words, without_case(cell));
  return found == std::end(words) ? std::nullopt : std::optional<double>((found - words) % 2);
}

/// What means missing besides empty, NA and NaN. A number matches however it is written.
class missing_codes {
 public:
  missing_codes() = default;

  /// An entry may list several with commas, unless it is one number with a decimal comma.
  missing_codes(const std::vector<std::string>& entries, char decimal) {
    for (const std::string& entry : entries) {
      words_.push_back(entry);
      if (const std::optional<double> number = parse_number(entry, decimal)) {
        numbers_.push_back(*number);
        continue;
      }
      for (const auto part : std::views::split(entry, ',')) {
        words_.emplace_back(trim(std::string_view(part)));
        if (const std::optional<double> number = parse_number(words_.back())) {
          numbers_.push_back(*number);
        }
      }
    }
    decimal_ = decimal;
  }

  [[nodiscard]] bool contains(std::string_view cell) const {
    if (std::ranges::contains(words_, cell)) {
      return true;
    }
    const auto number = numbers_.empty() ? std::nullopt : parse_number(cell, decimal_);
    return number && std::ranges::contains(numbers_, *number);
  }

 private:
  std::vector<std::string> words_;
  std::vector<double> numbers_;
  char decimal_ = '.';
};

/// Whether the mark in a number such as 12,345 or 1.234 could as well set off thousands.
[[nodiscard]] inline bool could_be_thousands(std::string_view number, char mark) {
  const std::size_t first = number.find_first_of("0123456789");
  const std::size_t at = number.find(mark);
  return at != std::string_view::npos && first < at && number[first] != '0' && at - first <= 3 &&
         number.size() == at + 4 && number.find_first_of("eE") == std::string_view::npos;
}

}  // namespace complik::detail
