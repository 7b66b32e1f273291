#pragma once

#include <sys/wait.h>

#include <cstdlib>
#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>
#include <string>

#include "support/catch.hpp"
#include "support/scratch.hpp"

#ifndef COMPLIK_PROGRAM_DIR
#define COMPLIK_PROGRAM_DIR "."  // CMake gives the folder of the program
#endif

/// A user at a shell in an empty folder, with `complik` on the path.
class shell {
 public:
  struct outcome {
    int status;
    std::string out;
    std::string error;
  };

  [[nodiscard]] outcome run(const std::string& line) const {
    INFO(line);
    const int status =
        std::system(("cd '" + folder_.path.string() +
                     "' && PATH='" COMPLIK_PROGRAM_DIR "':$PATH && (" + line + ") >.out 2>.error")
                        .c_str());
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read(".out"), read(".error")};
  }

  /// What a command that must succeed prints.
  std::string operator()(const std::string& line) const {
    const outcome result = run(line);
    INFO(line + '\n' + result.error);
    REQUIRE(result.status == 0);
    return result.out;
  }

  [[nodiscard]] nlohmann::json json(const std::string& line) const {
    return nlohmann::json::parse((*this)(line + " --json"));
  }

  /// The message of a command that must be refused as bad input.
  [[nodiscard]] std::string refusal(const std::string& line) const {
    const outcome result = run(line);
    INFO(line + '\n' + result.error);
    CHECK(result.status == 2);
    CHECK(result.out.empty());
    return result.error;
  }

  [[nodiscard]] std::string read(const std::string& name) const {
    std::ostringstream text;
    text << std::ifstream(folder_.path / name).rdbuf();
    return text.str();
  }

  void write(const std::string& name, const std::string& text) const {
    std::ofstream(folder_.path / name) << text;
  }

 private:
  support::scratch_folder folder_;
};
