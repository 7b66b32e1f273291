#pragma once

#include <cstddef>
#include <locale>
#include <sstream>
#include <stdexcept>
#include <string>
#include <utility>

namespace complik {

namespace detail {

template <class T>
concept printable = requires(std::ostream& out, const T& value) { out << value; };

/// The parts one after another, whatever the program's locale.
template <printable... Parts>
[[nodiscard]] std::string text(const Parts&... parts) {
  std::ostringstream out;
  out.imbue(std::locale::classic());
  (out << ... << parts);
  return out.str();
}

/// Refuses bad input. By convention the parts read "function: cause; remedy".
template <printable... Parts>
[[noreturn]] void refuse(const Parts&... parts) {
  throw std::invalid_argument(text(parts...));
}

}  // namespace detail

/// A cell of the data that a model cannot take. A caller that knows where the matrix came from
/// can restate the place from `row()` and `column()`, which count from 0.
class data_error : public std::invalid_argument {
 public:
  data_error(const std::string& caller, std::ptrdiff_t row, std::ptrdiff_t column,
             std::string cause)
      : std::invalid_argument(detail::text(caller, ": y(", row, ", ", column, "), in row ", row + 1,
                                           ", column ", column + 1, ": ", cause)),
        row_(row),
        column_(column),
        cause_(std::move(cause)) {}

  [[nodiscard]] std::ptrdiff_t row() const { return row_; }
  [[nodiscard]] std::ptrdiff_t column() const { return column_; }
  [[nodiscard]] const std::string& cause() const { return cause_; }

 private:
  std::ptrdiff_t row_;
  std::ptrdiff_t column_;
  std::string cause_;
};

}  // namespace complik
