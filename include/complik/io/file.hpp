#pragma once

#include <cerrno>
#include <complik/core/errors.hpp>
#include <cstdio>
#include <filesystem>
#include <list>
#include <memory>
#include <random>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#if __has_include(<unistd.h>)
#include <unistd.h>
#endif

namespace complik {

namespace detail {

struct file_closer {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using open_file = std::unique_ptr<std::FILE, file_closer>;

/// The bytes of a file or pipe. Refuses more than `limit` of them.
[[nodiscard]] inline std::string read_bytes(const std::filesystem::path& path, std::size_t limit) {
  const auto check_size = [&](std::uintmax_t size) {
    if (size > limit) {
      refuse(path.string(), ": larger than the limit of ", limit >> 20,
             " MiB; export only the rows and columns that you need");
    }
  };
  std::string bytes;
  if (std::error_code error; std::filesystem::is_regular_file(path, error)) {
    const std::uintmax_t size = std::filesystem::file_size(path);
    check_size(size);
    bytes.reserve(size);
  }
  const open_file file(std::fopen(path.string().c_str(), "rb"));
  std::vector<char> block(1 << 16);
  while (file && std::feof(file.get()) == 0 && std::ferror(file.get()) == 0) {
    bytes.append(block.data(), std::fread(block.data(), 1, block.size(), file.get()));
    check_size(bytes.size());
  }
  if (!file || std::ferror(file.get()) != 0) {
    refuse("cannot read ", path.string(), ": ", std::generic_category().message(errno));
  }
  return bytes;
}

/// A hidden file beside its destination, which it replaces on `commit`. Otherwise it is removed.
class staged_file {
 public:
  explicit staged_file(const std::filesystem::path& destination)
      : destination_(std::filesystem::weakly_canonical(destination)),
        path_(destination_.parent_path() / text(".complik-", std::random_device{}(), ".part")) {}
  staged_file(const staged_file&) = delete;
  staged_file& operator=(const staged_file&) = delete;
  ~staged_file() {
    if (std::error_code ignored; created_) {
      std::filesystem::remove(path_, ignored);
    }
  }

  void write(std::string_view content) {
    const std::filesystem::file_status old = std::filesystem::status(destination_);
    if (exists(old) && !is_regular_file(old)) {
      refuse("cannot write ", destination_.string(), ": it exists and is not a regular file");
    }
    open_file file(std::fopen(path_.string().c_str(), "wbx"));
    created_ = file != nullptr;
    check(created_);
    if (exists(old)) {
      std::filesystem::permissions(path_, old.permissions());
    }
    check(std::fwrite(content.data(), 1, content.size(), file.get()) == content.size());
    check(std::fflush(file.get()) == 0);
#if __has_include(<unistd.h>)
    check(::fsync(::fileno(file.get())) == 0);
#endif
    check(std::fclose(file.release()) == 0);
  }

  void commit() {
    std::filesystem::rename(path_, destination_);
    created_ = false;
  }

 private:
  void check(bool succeeded) const {
    if (const int error = errno; !succeeded) {
      throw std::system_error(error, std::generic_category(),
                              "cannot write " + destination_.string());
    }
  }

  std::filesystem::path destination_;
  std::filesystem::path path_;
  bool created_ = false;
};

}  // namespace detail

struct file_content {
  std::filesystem::path path;
  std::string content;
};

/// Writes each file whole or not at all, creating its folder. No earlier file is replaced until all
/// the new ones are on the disk. Throws `std::system_error` if they cannot be, as on a full disk.
inline void write_files(const std::vector<file_content>& files) {
  std::list<detail::staged_file> staged;
  for (const file_content& file : files) {
    const std::filesystem::path path = std::filesystem::absolute(file.path);
    std::filesystem::create_directories(path.parent_path());
    staged.emplace_back(path).write(file.content);
  }
  for (detail::staged_file& file : staged) {
    file.commit();
  }
}

inline void write_file(std::filesystem::path path, std::string content) {
  std::vector<file_content> files;
  files.push_back({std::move(path), std::move(content)});
  write_files(files);
}

}  // namespace complik
