#pragma once

#include <complik/core/errors.hpp>
#include <complik/io/csv.hpp>
#include <concepts>
#include <exception>
#include <string>
#include <vector>

#include "settings.hpp"

// The library says what is wrong. The program says where in the file, and what to type.

namespace cli {

/// A warning or an error of the library, with the program's options for the C++ names in it.
[[nodiscard]] std::string in_options(std::string message);

/// The message for an error, with its remedy in the program's options.
[[nodiscard]] std::string explain(const std::exception& error, const settings& asked);

/// Throws the error again with its place in the file, whose `columns` the library was given.
[[noreturn]] void place_in_file(const complik::input_error& error, const complik::table& file,
                                const std::vector<std::string>& columns);

/// The result of work on these columns of the file.
template <std::invocable Work>
auto on_columns(const complik::table& file, const std::vector<std::string>& columns,
                const Work& work) {
  try {
    return work();
  } catch (const complik::input_error& error) {
    place_in_file(error, file, columns);
  }
}

}  // namespace cli
