#pragma once

#include <algorithm>
#include <complik/core/errors.hpp>
#include <complik/io/csv_cells.hpp>
#include <complik/io/unicode.hpp>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// Finds the separator and the header of a CSV file from its first records.

namespace complik {

/// What is left unset is found from the file, or else the file is refused.
struct csv_options {
  std::optional<char> separator = {};  ///< by default a comma, semicolon, tab, | or spaces
  std::optional<char> decimal = {};    ///< '.' or ','
  /// The line with the column names, from 1. With 0 there is none, and they are V1, V2, ...
  std::optional<std::size_t> header_line = {};
  /// What else means missing, besides empty, NA and NaN. "-999" also matches -999.0.
  std::vector<std::string> missing = {};
  std::vector<std::size_t> skip_lines = {};  ///< such as a row of units; from 1
  std::string encoding = {};  ///< as iconv names it, such as "windows-1252"; by default UTF-8
};

namespace detail {

/// The bytes of a file as UTF-8 text without a byte order mark.
[[nodiscard]] inline std::string csv_text(std::string bytes, const std::string& encoding,
                                          const std::string& source) {
  if (!encoding.empty()) {
    bytes = to_utf8(std::move(bytes), encoding, source);
  }
  if (const auto bad = first_invalid_byte(bytes)) {
    throw input_error(problem::wrong_encoding,
                      text(source, ", line ", 1 + line_breaks({bytes.data(), *bad}),
                           ": this is not ", encoding.empty() ? "UTF-8" : encoding, " text"),
                      R"(give its .encoding, such as "windows-1252" or "utf-16")");
  }
  bytes.erase(0, bytes.starts_with("\xEF\xBB\xBF") ? 3 : 0);
  return bytes;
}

[[nodiscard]] inline std::size_t count_numbers(const csv_record& record) {
  return std::ranges::count_if(record.cells, is_number, &csv_cell::text);
}

/// The first records of a file, split at one separator.
struct csv_sample {
  char separator = ',';
  std::vector<csv_record> records;
  std::size_t width = 0;     ///< the commonest number of cells; of equally common ones, the latest
  std::size_t agreeing = 0;  ///< the records that have it
  std::size_t numbers = 0;   ///< the cells of those records that are numbers
  std::size_t extent = 0;    ///< the width without columns at the right that are empty in them all

  csv_sample(std::string_view text, char separator, const csv_options& options)
      : separator(separator) {
    const std::size_t first_line = options.header_line.value_or(0);
    csv_scanner scanner(text, separator, options.skip_lines);
    std::map<std::size_t, std::size_t> counts;
    std::size_t cells = 0;
    for (csv_record record;
         records.size() < 200 && cells < 10 * csv_scanner::most_cells && scanner.next(record);) {
      if (record.line < first_line ||
          (record.line == 1 && record.cells[0].text.starts_with("sep="))) {
        continue;
      }
      cells += record.cells.size();
      // A lone cell in a title or a comment says nothing against wider rows below it.
      if (width == 1 && record.cells.size() > 1 && records.size() == agreeing) {
        counts[1] = agreeing = 0;
      }
      if (const std::size_t count = ++counts[record.cells.size()]; count >= agreeing) {
        agreeing = count;
        width = record.cells.size();
      }
      records.push_back(record);
    }
    uncomment_header();
    for (const csv_record& record : records) {
      extent = std::max(extent, record.cells.size() == width ? record.extent() : 0);
      numbers += record.cells.size() == width ? count_numbers(record) : 0;
    }
  }

 private:
  /// Among aligned columns, the "#" before the names that NumPy and gnuplot write is no name.
  void uncomment_header() {
    const auto first = std::ranges::find_if(
        records, [](const csv_record& record) { return !record.cells[0].text.starts_with('#'); });
    if (separator == csv_scanner::blanks && first != records.begin() && first != records.end() &&
        count_numbers(*first) == width) {
      if (auto& names = first[-1].cells; names.size() == width + 1 && names[0].text == "#") {
        names.erase(names.begin());
      }
    }
  }
};

/// The sample under the separator that splits most records alike. A tie goes against the comma,
/// which is also a decimal mark. Cells may hold spaces, so runs of them must do better: find more
/// numbers, or split twice as many records alike.
[[nodiscard]] inline csv_sample best_sample(std::string_view text, const csv_options& options) {
  const auto support = [](const csv_sample& s) { return s.width > 1 ? s.agreeing : 0; };
  csv_sample best(text, options.separator.value_or(','), options);
  for (const char separator : std::string_view(options.separator ? "" : ";\t|")) {
    csv_sample other(text, separator, options);
    if (support(other) > 0 && support(other) >= support(best)) {
      best = std::move(other);
    }
  }
  if (options.separator.value_or(' ') == ' ') {
    csv_sample aligned(text, csv_scanner::blanks, options);
    const bool better = options.separator || aligned.numbers > best.numbers;
    if (support(aligned) > 2 * support(best) ||
        (better && support(aligned) > 0 && support(aligned) >= support(best))) {
      return aligned;
    }
  }
  return best;
}

/// Whether record k names all columns but a first one of row names, as R's write.table does. These
/// must be quoted, text or the row numbers: otherwise a name is missing, and it is unknown which.
[[nodiscard]] inline bool omits_row_names(const csv_sample& sample, std::size_t k) {
  const std::vector<csv_record>& records = sample.records;
  if (k + 1 == records.size() || records[k].cells.size() + 1 != sample.width ||
      records[k].extent() + 1 != sample.extent || count_numbers(records[k + 1]) == 0) {
    return false;
  }
  for (std::size_t row = 1; k + row < records.size(); ++row) {
    const csv_cell& name = records[k + row].cells[0];
    if (!name.quoted && is_number(name.text) &&
        (sample.width == 2 || name.text != std::to_string(row))) {
      return false;
    }
  }
  return true;
}

/// Whether a record reaches the last column and leaves few before it empty, as a title does not.
[[nodiscard]] inline bool spans_columns(const csv_sample& sample, const csv_record& record) {
  const auto filled = std::count_if(record.cells.begin(), record.cells.end(),
                                    [](const csv_cell& cell) { return !cell.text.empty(); });
  return record.extent() == sample.extent && 2 * static_cast<std::size_t>(filled) >= sample.extent;
}

/// Whether record k, which holds numbers, is nonetheless unlike the one below it: it has text, or a
/// quoted number, over a plain number. So `year,101,102` is a header and `1993,101,102` is not.
[[nodiscard]] inline bool differs_from_data(const csv_sample& sample, std::size_t k) {
  if (k + 1 == sample.records.size()) {
    return false;
  }
  const std::vector<csv_cell>& above = sample.records[k].cells;
  const std::vector<csv_cell>& below = sample.records[k + 1].cells;
  const auto all_quoted = [](const std::vector<csv_cell>& cells) {
    return std::all_of(cells.begin(), cells.end(), [](const csv_cell& c) { return c.quoted; });
  };
  return (all_quoted(above) && !below.back().quoted && is_number(below.back().text)) ||
         (!is_missing(above[0].text) && !is_number(above[0].text) && is_number(below[0].text));
}

/// Whether record k, though as wide as the table, is a title: a comment or a line set apart, over
/// a line of names, over numbers.
[[nodiscard]] inline bool is_wide_title(const csv_sample& sample, std::size_t k) {
  const std::vector<csv_record>& records = sample.records;
  return k + 2 < records.size() &&
         (records[k].cells[0].text.starts_with('#') || records[k + 1].line > records[k].line + 1) &&
         !records[k + 1].cells[0].text.starts_with('#') && count_numbers(records[k + 1]) == 0 &&
         spans_columns(sample, records[k + 1]) &&
         !is_missing(records[k + 1].cells[sample.extent - 1].text) &&
         count_numbers(records[k + 2]) > 0;
}

/// Whether record k is 0, 1, 2, ..., as pandas names columns, over rows that plainly are not so.
[[nodiscard]] inline bool numbers_the_columns(const csv_sample& sample, std::size_t k) {
  const std::vector<csv_cell>& cells = sample.records[k].cells;
  const std::size_t first = cells[0].text.empty() ? 1 : 0;
  const std::size_t start = cells.size() > first && cells[first].text == "1" ? 1 : 0;
  for (std::size_t j = first; j < cells.size(); ++j) {
    if (cells[j].text != std::to_string(j - first + start)) {
      return false;
    }
  }
  return first == 1 || cells.size() > 4 || (start == 0 && cells.size() > 2) ||
         sample.records.back().cells.back().text.find_first_of(".,") != std::string_view::npos;
}

/// The position of the header in the sample. Only what cannot be a row of data is passed over.
[[nodiscard]] inline std::size_t find_header(const csv_sample& sample, const std::string& source) {
  std::size_t k = 0;
  for (; k < sample.records.size(); ++k) {
    const csv_record& record = sample.records[k];
    const std::size_t numbers = count_numbers(record);
    if (omits_row_names(sample, k) ||
        (spans_columns(sample, record) && !is_wide_title(sample, k))) {
      if (numbers == 0 || differs_from_data(sample, k)) {
        return k;
      }
      break;
    }
    if (numbers > 1 || is_number(record.cells[0].text)) {
      break;
    }
  }
  k = std::min(k, sample.records.size() - 1);
  const std::string line = text(sample.records[k].line);
  const std::string place = source + ", line " + line + ": ";
  if (numbers_the_columns(sample, k)) {
    throw input_error(problem::numbered_header, place + "the columns have numbers for names",
                      "take them with .header_line = " + line, {line});
  }
  throw input_error(problem::no_header,
                    text(place, "these ", sample.records[k].cells.size(),
                         " cells look like data, and no line above names as many columns"),
                    "if they are names, set .header_line = " + line +
                        ", and if the table has none, .header_line = 0",
                    {line});
}

}  // namespace detail

}  // namespace complik
