#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <complik/core/errors.hpp>
#include <complik/io/csv_cells.hpp>
#include <complik/io/csv_layout.hpp>
#include <complik/io/csv_lines.hpp>
#include <complik/io/file.hpp>
#include <complik/io/unicode.hpp>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// Tables as people save them:
//
//   const cl::table leeds = cl::read_csv("leeds.csv");
//   const Eigen::MatrixXd y = leeds.numbers({"NO", "NO2", "O3"});
//
// The text is UTF-8 unless an encoding is given. What can be read in two ways is refused with the
// line, the column and the cause.

namespace complik {

namespace detail {
class long_table;
}

/// A column of labels as numbers: `levels[codes[i]]` is the label of row i. NaN is missing.
struct factor_column {
  std::vector<std::string> levels;  ///< in order of first appearance
  Eigen::VectorXd codes;
};

/// Named columns of cells, which become numbers or labels when they are asked for. Names match
/// exactly or, failing that, in any letter case.
class table {
 public:
  static constexpr std::size_t most_bytes = std::size_t{1} << 30;
  static constexpr std::size_t most_cells = 200'000'000;
  static constexpr std::size_t most_columns = detail::csv_scanner::most_cells;

  /// Reads the text of a CSV file. Messages call it `source`.
  explicit table(std::string text, const csv_options& options = {}, std::string source = "table")
      : source_(std::move(source)),
        text_(detail::csv_text(std::move(text), options.encoding, source_)) {
    if (text_.size() > most_bytes) {
      detail::refuse(source_, ": larger than the limit of ", most_bytes >> 20, " MiB");
    }
    if (const char mark = options.decimal.value_or('.'); mark != '.' && mark != ',') {
      detail::refuse(source_, ": the decimal mark is '.' or ',', not '", mark, "'");
    }
    const detail::csv_sample sample = detail::best_sample(text_, options);
    const std::size_t header_line = read_names(sample, options);
    read_rows(sample, header_line, options);
    decimal_ = options.decimal ? *options.decimal : find_decimal(sample.separator);
    missing_ = {options.missing, decimal_.value_or('.')};
  }

  [[nodiscard]] const std::string& source() const { return source_; }
  [[nodiscard]] Eigen::Index rows() const { return std::ssize(lines_); }

  /// The names of the columns. An unnamed first column holds `row_names()` and is not among them.
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

  [[nodiscard]] bool has(std::string_view name) const {
    return by_name_.contains(detail::without_case(name));
  }

  /// The position of a column in `names()`. Throws unless there is just one of that name.
  [[nodiscard]] std::size_t index_of(std::string_view name) const {
    const auto found = by_name_.find(detail::without_case(name));
    if (found == by_name_.end()) {
      std::string known;
      for (std::size_t k = 0; k < std::min<std::size_t>(names_.size(), 30); ++k) {
        known += (k > 0 ? ", " : "") + names_[k];
      }
      detail::refuse(source_, ": no column is named '", name, "'; the columns are ", known,
                     names_.size() > 30 ? ", ..." : "");
    }
    std::vector<std::size_t> exact = found->second;
    std::erase_if(exact, [&](std::size_t k) { return names_[k] != name; });
    const std::vector<std::size_t>& matches = exact.empty() ? found->second : exact;
    if (matches.size() > 1) {
      detail::refuse(source_, ": columns ", positions_[matches[0]] + 1, " and ",
                     positions_[matches[1]] + 1, " are both named '", name, "'; rename one");
    }
    return matches[0];
  }

  /// Those columns as a matrix, NaN for missing, with 1 and 0 for true and false. Throws at any
  /// other cell.
  [[nodiscard]] Eigen::MatrixXd numbers(const std::vector<std::string>& columns) const {
    std::vector<std::size_t> indices;
    std::vector<bool> logical;
    for (const std::string& name : columns) {
      indices.push_back(index_of(name));
      logical.push_back(is_logical(name));
    }
    Eigen::MatrixXd y(rows(), std::ssize(columns));
    for (Eigen::Index i = 0; i < y.rows(); ++i) {
      for (Eigen::Index j = 0; j < y.cols(); ++j) {
        y(i, j) = logical[j] ? truth(i, indices[j]) : number(i, indices[j]);
      }
    }
    return y;
  }

  [[nodiscard]] Eigen::VectorXd column(const std::string& name) const { return numbers({name}); }

  /// Whether any cell of a column is a number. One with none holds labels, or nothing.
  [[nodiscard]] bool has_numbers(std::string_view name) const {
    const std::size_t position = positions_[index_of(name)];
    for (Eigen::Index i = 0; i < rows(); ++i) {
      if (const auto text = cell(i, position).text; !is_missing(text) && detail::is_number(text)) {
        return true;
      }
    }
    return false;
  }

  /// Whether a column holds TRUE and FALSE, yes and no or the like: only such words, or mostly
  /// and of both kinds. So T for a trace of rain, or F beside M, is not one.
  [[nodiscard]] bool is_logical(std::string_view name) const {
    if (has_numbers(name)) {
      return false;
    }
    const std::size_t position = positions_[index_of(name)];
    std::array<Eigen::Index, 3> counts{};  // false, true, other
    for (Eigen::Index i = 0; i < rows(); ++i) {
      if (const std::string_view text = cell(i, position).text; !is_missing(text)) {
        ++counts[static_cast<std::size_t>(detail::parse_logical(text).value_or(2))];
      }
    }
    return counts[0] + counts[1] > counts[2] && (counts[2] == 0 || counts[0] * counts[1] > 0);
  }

  /// The cells of a column as they are written.
  [[nodiscard]] std::vector<std::string> text(std::string_view name) const {
    return text_at(positions_[index_of(name)]);
  }

  /// The cells of an unnamed first column, as R and pandas write one. Empty if there is none.
  [[nodiscard]] std::vector<std::string> row_names() const {
    return has_row_names_ ? text_at(0) : std::vector<std::string>{};
  }

  /// Among words a quoted "NA" is a label, as R writes North America, unless it is declared
  /// missing.
  [[nodiscard]] factor_column factor(std::string_view name) const {
    factor_column result{.levels = {}, .codes = Eigen::VectorXd(rows())};
    std::map<std::string, std::size_t> codes;
    const std::size_t position = positions_[index_of(name)];
    const bool words = !has_numbers(name);
    for (Eigen::Index i = 0; i < rows(); ++i) {
      const detail::csv_cell found = cell(i, position);
      const std::string label = detail::cell_text(found);
      const bool missing =
          words && found.quoted ? label.empty() || missing_.contains(label) : is_missing(label);
      if (!missing && codes.try_emplace(label, codes.size()).second) {
        result.levels.push_back(label);
      }
      result.codes[i] = missing ? nan : static_cast<double>(codes[label]);
    }
    return result;
  }

  /// The line of the file, from 1, on which a row starts.
  [[nodiscard]] std::size_t line(Eigen::Index row) const { return lines_.at(row); }

  /// "leeds.csv, line 7, column 3 (NO)", for a row that counts from 0.
  [[nodiscard]] std::string place(Eigen::Index row, std::string_view name) const {
    return place_at(row, index_of(name));
  }

 private:
  friend class detail::long_table;

  static constexpr double nan = std::numeric_limits<double>::quiet_NaN();

  /// A cell by its place in the text, which keeps the table small and safe to copy.
  struct span {
    std::uint32_t start;
    std::uint32_t size : 31;
    std::uint32_t quoted : 1;
  };

  /// Returns the header's line.
  std::size_t read_names(const detail::csv_sample& sample, const csv_options& options) {
    if (sample.records.empty()) {
      detail::refuse(source_, options.header_line > 1U
                                  ? ": there is nothing from the header line on"
                                  : ": the file is empty");
    }
    if (sample.width > most_columns) {
      detail::refuse(source_, ": more than the limit of ", most_columns, " columns");
    }
    const bool named = options.header_line != 0U;
    const std::size_t k = options.header_line ? 0 : detail::find_header(sample, source_);
    const detail::csv_record& header = sample.records[k];
    const std::size_t shift = named && detail::omits_row_names(sample, k) ? 1 : 0;
    const std::size_t extent = named ? header.extent() : sample.extent;
    for (std::size_t j = 0; j < extent; ++j) {
      std::string name = named ? detail::cell_text(header.cells[j]) : detail::text('V', j + 1);
      if (!name.empty()) {
        add_name(std::move(name), j + shift);
      }
    }
    has_row_names_ = positions_[0] > 0;
    width_ = extent + shift;
    return named ? header.line : sample.records[0].line - 1;
  }

  void read_rows(const detail::csv_sample& sample, std::size_t header_line,
                 const csv_options& options) {
    // Rows may all end in empty cells that the header lacks, but must agree with each other.
    const std::size_t expected = std::max(width_, sample.width);
    std::vector<bool> named(expected);
    named[0] = true;  // it has a name, or holds the row names
    for (const std::size_t position : positions_) {
      named[position] = true;
    }
    detail::csv_scanner scanner(text_, sample.separator, options.skip_lines);
    for (detail::csv_record record; scanner.next(record);) {
      if (record.line <= header_line) {
        continue;
      }
      if (record.cells.size() != expected) {
        if (sample.numbers > 0 && detail::count_numbers(record) == 0) {
          detail::refuse_words(source_, record.line, lines_.empty());
        }
        detail::refuse(source_, ", line ", record.line, ": ", record.cells.size(),
                       record.cells.size() == 1 ? " cell" : " cells", " where the table has ",
                       expected, "; give every row one cell a column, and remove notes below it");
      }
      if (detail::repeats_names(record, names_, positions_)) {
        detail::refuse_line(source_, record.line,
                            "the names stand here again, as when files are joined");
      }
      if (cells_.size() + width_ > most_cells) {
        detail::refuse(source_, ": more than the limit of ", most_cells, " cells");
      }
      for (std::size_t j = 0; j < expected; ++j) {
        const auto [text, quoted] = record.cells[j];
        if (!named[j] && !text.empty()) {
          detail::refuse(source_, ", line ", record.line, ", column ", j + 1,
                         ": this cell's column has no name on line ", header_line);
        }
        if (j < width_) {
          cells_.push_back({static_cast<std::uint32_t>(text.data() - text_.data()),
                            static_cast<std::uint32_t>(text.size()), quoted});
        }
      }
      lines_.push_back(static_cast<std::uint32_t>(record.line));
    }
    if (lines_.empty()) {
      detail::refuse(source_, ": there are no rows below the header on line ", header_line);
    }
    if (rows() > 1) {
      detail::check_last_row(source_, lines_.back(), cell(rows() - 1, 0), cell(rows() - 2, 0));
    }
  }

  /// The mark that more numbers use beyond doubt. With no such number a point, except that nothing
  /// is assumed between semicolons, where 1.234 is often a thousand and more.
  [[nodiscard]] std::optional<char> find_decimal(char separator) const {
    std::size_t commas = 0;
    std::size_t points = 0;
    for (std::size_t k = 0; k < cells_.size() && commas + points < 10'000; ++k) {
      const std::string_view text(text_.data() + cells_[k].start, cells_[k].size);
      const std::size_t at = text.find_first_of(".,");
      if (at != std::string_view::npos && detail::parse_number(text, text[at]) &&
          !detail::could_be_thousands(text, text[at])) {
        ++(text[at] == ',' ? commas : points);
      }
    }
    if (commas + points == 0 && separator == ';') {
      return std::nullopt;
    }
    return commas > points ? ',' : '.';
  }

  [[nodiscard]] detail::csv_cell cell(Eigen::Index row, std::size_t position) const {
    const span& found = cells_[row * width_ + position];
    return {{text_.data() + found.start, found.size}, found.quoted != 0};
  }

  [[nodiscard]] bool is_missing(std::string_view text) const {
    return detail::is_missing(text) || missing_.contains(text);
  }

  [[noreturn]] void refuse_cell(Eigen::Index row, std::size_t index, const char* cause) const {
    const std::string_view text = cell(row, positions_[index]).text;
    const auto is_number = [&](const span& s) {
      return detail::is_number({text_.data() + s.start, s.size});
    };
    const bool first =
        row < 3 &&
        std::none_of(cells_.begin(), cells_.begin() + (row + 1) * static_cast<Eigen::Index>(width_),
                     is_number);
    if (first && !text.starts_with('<') && !text.starts_with('>') && has_numbers(names_[index])) {
      detail::refuse_words(source_, lines_[row], true);
    }
    const std::string start =
        detail::text(place_at(row, index), ": '", detail::excerpt(text), "' ", cause);
    if (detail::disguises_number(text)) {
      detail::refuse(start, "; write digits with no units, flags or thousands separators");
    }
    throw input_error(problem::not_a_number, start, "if it means missing, list it in .missing",
                      {std::string(text)});
  }

  [[nodiscard]] double truth(Eigen::Index row, std::size_t index) const {
    const std::string_view text = cell(row, positions_[index]).text;
    const std::optional<double> value = is_missing(text) ? nan : detail::parse_logical(text);
    if (!value) {
      refuse_cell(row, index, "is neither true nor false");
    }
    return *value;
  }

  [[nodiscard]] double number(Eigen::Index row, std::size_t index) const {
    const std::string_view text = cell(row, positions_[index]).text;
    if (is_missing(text)) {
      return nan;
    }
    const std::optional<double> value = detail::parse_number(text, decimal_.value_or('.'));
    if (value && (decimal_ || text.find('.') == std::string_view::npos)) {
      return *value;
    }
    if (!detail::is_number(text)) {
      refuse_cell(row, index, "is not a number");
    }
    const std::string start =
        detail::text(place_at(row, index), ": '", detail::excerpt(text), "' ");
    if (detail::could_be_thousands(text, ',') || detail::could_be_thousands(text, '.')) {
      throw input_error(problem::decimal_mark,
                        start + "could hold a decimal mark or a thousands separator",
                        "give .decimal, or save the numbers without thousands separators");
    }
    detail::refuse(start, "does not use the decimal mark '", decimal_.value_or('.'),
                   "' of the other numbers");
  }

  [[nodiscard]] std::vector<std::string> text_at(std::size_t position) const {
    std::vector<std::string> cells(lines_.size());
    for (Eigen::Index i = 0; i < rows(); ++i) {
      cells[i] = detail::cell_text(cell(i, position));
    }
    return cells;
  }

  [[nodiscard]] std::string place_at(Eigen::Index row, std::size_t index) const {
    if (!long_headings_.empty()) {
      const std::size_t start = cells_.at(row * width_ + index).start;
      return detail::text(source_, ", line ", 1 + detail::line_breaks({text_.data(), start}), ", ",
                          long_headings_[index]);
    }
    return detail::text(source_, ", line ", lines_.at(row), ", ", heading(index));
  }

  [[nodiscard]] std::string heading(std::size_t index) const {
    return detail::text("column ", positions_[index] + 1, " (", names_[index], ")");
  }

  void add_name(std::string name, std::size_t position) {
    by_name_[detail::without_case(name)].push_back(names_.size());
    names_.push_back(std::move(name));
    positions_.push_back(position);
  }

  std::string source_;
  std::string text_;
  detail::missing_codes missing_;
  std::vector<std::string> names_;
  std::vector<std::size_t> positions_;  ///< of the named columns among a row's cells
  std::map<std::u32string, std::vector<std::size_t>> by_name_;
  bool has_row_names_ = false;
  std::size_t width_ = 0;
  std::vector<span> cells_;  ///< row by row, `width_` to a row
  std::vector<std::uint32_t> lines_;
  std::optional<char> decimal_;
  std::vector<std::string> long_headings_;  ///< of a widened table: where its columns came from
};

/// Reads a CSV file. Throws `std::invalid_argument` if it cannot be read in exactly one way.
[[nodiscard]] inline table read_csv(const std::filesystem::path& path,
                                    const csv_options& options = {}) {
  return table(detail::read_bytes(path, table::most_bytes), options, path.string());
}

}  // namespace complik
