#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace cli {

/// The command line, as it was typed. An option that was not given is empty.
struct settings {
  std::string command;
  std::string typed;               ///< the whole line, quoted for a shell
  std::vector<std::string> given;  ///< the options on it, such as "--seed"

  std::string file;
  std::string separator;
  std::string decimal;
  std::string encoding;
  std::optional<std::size_t> header_line;
  std::vector<std::size_t> skip_lines;
  std::vector<std::string> long_columns;
  std::vector<std::string> missing;
  std::vector<std::string> columns;
  std::vector<std::string> exclude;
  std::string counts;
  bool degrees = false;
  std::vector<std::string> skip_check;

  std::string model;
  std::string likelihood;
  std::vector<std::string> free;
  std::vector<std::string> fix;
  std::vector<std::string> tie;
  std::string margins;
  std::vector<std::string> trend;
  double trend_test = 0;

  std::string sites;
  std::vector<std::string> coordinates;
  std::string latitude;
  std::string longitude;
  std::string distance;
  std::string correlation;
  std::optional<double> max_distance;
  std::optional<std::ptrdiff_t> neighbors;

  std::string cluster;
  std::string variability = "automatic";
  std::string calibration = "magnitude-and-shape";
  std::vector<std::string> prior;
  std::optional<std::ptrdiff_t> draws;
  std::ptrdiff_t chains = 4;
  std::uint64_t seed = 1;
  std::optional<int> threads;

  std::ptrdiff_t rows = 100;
  std::optional<std::ptrdiff_t> variables;
  std::vector<std::string> parameters;

  bool json = false;
  std::string output;
};

enum exit_status : int { success = 0, failed = 1, bad_input = 2 };

/// The settings or, once help or an error has been printed, the status to exit with.
[[nodiscard]] std::variant<settings, exit_status> parse_arguments(
    int argc, char** argv, const std::vector<std::string>& models);

/// A word as a POSIX shell needs it.
[[nodiscard]] std::string shell_word(const std::string& word);

}  // namespace cli
