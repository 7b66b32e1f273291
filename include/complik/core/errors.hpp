#pragma once

#include <complik/math/instruction_set.hpp>
#include <cstddef>
#include <initializer_list>
#include <locale>
#include <sstream>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace complik {

namespace detail {

template <class T>
concept printable = requires(std::ostream& out, const T& value) { out << value; };

/// A borrowed printable value, so that the stream code of all messages is compiled once.
class phrase {
 public:
  phrase(const char* words)
      : value_(words), print_([](std::ostream& out, const void* erased) {
          out << static_cast<const char*>(erased);
        }) {}

  template <printable T>
    requires(!std::is_array_v<T>)
  phrase(const T& value)
      : value_(&value), print_([](std::ostream& out, const void* erased) {
          out << *static_cast<const T*>(erased);
        }) {}

  void print(std::ostream& out) const { print_(out, value_); }

 private:
  const void* value_;
  void (*print_)(std::ostream&, const void*);
};

[[nodiscard, gnu::noinline]] inline std::string joined(std::initializer_list<phrase> parts) {
  std::ostringstream out;
  out.imbue(std::locale::classic());
  for (const phrase& part : parts) {
    part.print(out);
  }
  return out.str();
}

[[noreturn, gnu::noinline]] inline void throw_invalid(std::initializer_list<phrase> parts) {
  throw std::invalid_argument(joined(parts));
}

/// The parts one after another, whatever the program's locale.
template <printable... Parts>
[[nodiscard]] std::string text(const Parts&... parts) {
  return joined({parts...});
}

/// Refuses bad input. By convention the parts read "function: cause; remedy".
template <printable... Parts>
[[noreturn]] void refuse(const Parts&... parts) {
  throw_invalid({parts...});
}

/// Two lists of warnings as one.
[[nodiscard]] inline std::vector<std::string> followed_by(std::vector<std::string> first,
                                                          const std::vector<std::string>& second) {
  for (const std::string& warning : second) {
    first.push_back(warning);
  }
  return first;
}

}  // namespace detail

/// What is wrong with an input, with the subjects that an `input_error` then lists.
enum class problem {
  outside_support,    ///< a cell that the model cannot take
  not_unit_frechet,   ///< the column
  not_standardized,   ///< the column, or none if all are concerned
  not_radians,        ///< the column
  not_degrees,        ///< the column, whose angles are not plainly in any other unit
  already_radians,    ///< the column
  missing_code,       ///< the code
  repeated_rows,      ///< a row and its repeat, counted from 0
  constant_column,    ///< the column
  copied_column,      ///< the copy, then the original if it has just one
  no_gev_fit,         ///< none
  wrong_encoding,     ///< none
  no_header,          ///< the line that holds either names or data
  numbered_header,    ///< the line whose names are 0, 1, 2, ...
  second_header,      ///< a line of words under the names: units, or the true names
  line_without_data,  ///< the line, which holds a note or totals
  not_a_number,       ///< the cell's text
  decimal_mark,       ///< none
};

/// Bad input that each front end tells its users to mend in its own terms. `what()` gives the cause
/// and then the remedy in C++.
class input_error : public std::invalid_argument {
 public:
  input_error(problem code, const std::string& cause, const std::string& remedy,
              std::vector<std::string> subjects = {})
      : input_error("", code, cause, remedy, std::move(subjects)) {}

  [[nodiscard]] problem code() const { return code_; }
  [[nodiscard]] const std::string& cause() const { return cause_; }
  [[nodiscard]] const std::vector<std::string>& subjects() const { return subjects_; }

 protected:
  input_error(const std::string& place, problem code, const std::string& cause,
              const std::string& remedy, std::vector<std::string> subjects)
      : std::invalid_argument(place + cause + (remedy.empty() ? "" : "; ") + remedy),
        code_(code),
        cause_(cause),
        subjects_(std::move(subjects)) {}

 private:
  problem code_;
  std::string cause_;
  std::vector<std::string> subjects_;
};

/// An error in one cell of the data. A caller that knows where the matrix came from can restate the
/// place from `row()` and `column()`, which count from 0.
class data_error : public input_error {
 public:
  data_error(const std::string& caller, std::ptrdiff_t row, std::ptrdiff_t column,
             const std::string& cause, problem code = problem::outside_support,
             const std::string& remedy = "", std::vector<std::string> subjects = {})
      : input_error(detail::text(caller, ": y(", row, ", ", column, "), in row ", row + 1,
                                 ", column ", column + 1, ": "),
                    code, cause, remedy, std::move(subjects)),
        row_(row),
        column_(column) {}

  [[nodiscard]] std::ptrdiff_t row() const { return row_; }
  [[nodiscard]] std::ptrdiff_t column() const { return column_; }

 private:
  std::ptrdiff_t row_;
  std::ptrdiff_t column_;
};

}  // namespace complik
