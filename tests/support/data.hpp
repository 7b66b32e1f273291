#pragma once

#include <cstdio>
#include <cstdlib>
#include <string>

#ifndef COMPLIK_TEST_DIR
#define COMPLIK_TEST_DIR "tests"  // CMake gives the full path; by hand, run from the project's root
#endif

namespace support {

/// The path of a table in tests/reference/.
inline std::string reference_path(const std::string& name) {
  return COMPLIK_TEST_DIR "/reference/" + name;
}

/// The path of a real data set, which the project does not ship. For tests tagged "[data]" only:
/// without COMPLIK_DATA_DIR the program ends with the status that ctest shows as skipped.
inline std::string data_path(const std::string& name) {
  const char* directory = std::getenv("COMPLIK_DATA_DIR");
  if (directory == nullptr || *directory == '\0') {
    std::puts("skipped: COMPLIK_DATA_DIR does not name the folder of real data sets");
    std::exit(77);
  }
  return directory + ("/" + name);
}

}  // namespace support
