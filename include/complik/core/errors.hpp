#pragma once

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
