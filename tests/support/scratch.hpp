#pragma once

#include <filesystem>
#include <random>
#include <string>

namespace support {

/// A new folder that is removed with all that is in it.
struct scratch_folder {
  std::filesystem::path path = std::filesystem::temp_directory_path() /
                               ("complik-test-" + std::to_string(std::random_device{}()));

  scratch_folder() { std::filesystem::create_directory(path); }
  scratch_folder(const scratch_folder&) = delete;
  scratch_folder& operator=(const scratch_folder&) = delete;
  ~scratch_folder() { std::filesystem::remove_all(path); }
};

}  // namespace support
