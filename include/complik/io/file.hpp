#pragma once

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <complik/core/errors.hpp>
#include <cstdio>
#include <filesystem>
#include <list>
#include <memory>
#include <random>
#include <ranges>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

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

/// A file of a new, hidden name beside another. It is removed with this.
struct hidden_file {
  hidden_file() = default;
  hidden_file(const hidden_file&) = delete;
  hidden_file& operator=(const hidden_file&) = delete;
  ~hidden_file() { remove(); }

  /// Null if it cannot be made.
  [[nodiscard]] open_file create(const std::filesystem::path& beside) {
    const std::filesystem::path name = name_beside(beside);
    open_file file(std::fopen(name.c_str(), "wbx"));
    path = file ? name : "";
    return file;
  }

  /// Becomes a second name of that file, if it can.
  [[nodiscard]] bool link(const std::filesystem::path& file) {
    const std::filesystem::path name = name_beside(file);
    path = ::link(file.c_str(), name.c_str()) == 0 ? name : "";
    return !path.empty();
  }

  void remove() {
    std::error_code ignored;
    std::filesystem::remove(std::exchange(path, {}), ignored);
  }

  [[nodiscard]] static std::filesystem::path name_beside(const std::filesystem::path& file) {
    return file.parent_path() / text(".complik-", std::random_device{}(), ".part");
  }

  std::filesystem::path path;  ///< empty while there is no file
};

/// Takes a file's place on `commit`, and gives it back on `undo`. Until then nothing has changed.
///
/// The new content waits in a hidden file, and is renamed over the old one. Where that would lose
/// what a shell's `>` keeps (hard links, the owner, a device or pipe), or the folder is read-only,
/// the file is written in place instead.
class staged_file {
 public:
  /// Throws if the file cannot be written. The content must outlive this.
  staged_file(const std::filesystem::path& path, std::string_view content)
      : destination_(path), content_(content) {
    struct stat old{};
    existed_ = ::stat(path.c_str(), &old) == 0;
    check(existed_ ? ::faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) == 0 : errno == ENOENT);
    if (S_ISDIR(old.st_mode)) {
      refuse("cannot write ", path.string(), ": it is a folder, not a regular file");
    }
    is_stream_ = existed_ && !S_ISREG(old.st_mode);
    if (is_stream_) {
      return;
    }
    while (std::filesystem::is_symlink(destination_)) {  // whether or not its target exists
      destination_ = destination_.parent_path() / std::filesystem::read_symlink(destination_);
    }
    if (!existed_) {
      write(fresh_.create(destination_), content_);
    } else if (open_file file = replacement_for(old)) {
      write(std::move(file), content_);
    } else {
      fresh_.remove();
      old_content_ = read_bytes(destination_, std::string{}.max_size());
    }
  }

  /// What has gone into a device or a pipe cannot be taken back.
  [[nodiscard]] bool is_stream() const { return is_stream_; }

  void commit() {
    if (fresh_.path.empty()) {
      open_file file(std::fopen(destination_.c_str(), "wb"));
      changed_ = file && !is_stream_;
      write(std::move(file), content_);
    } else {
      check(std::rename(fresh_.path.c_str(), destination_.c_str()) == 0);
      changed_ = true;
    }
  }

  void undo() {
    if (!changed_) {
      return;
    }
    if (!existed_) {
      check(std::remove(destination_.c_str()) == 0);
    } else if (kept_.path.empty()) {
      write(open_file(std::fopen(destination_.c_str(), "wb")), old_content_);
    } else {
      std::filesystem::rename(std::exchange(kept_.path, {}), destination_);
    }
  }

 private:
  /// An empty file that can pass for the old one, which is kept under a second name; or else null.
  [[nodiscard]] open_file replacement_for(const struct stat& old) {
    open_file file = old.st_nlink == 1 ? fresh_.create(destination_) : nullptr;
    if (!file || ::fchown(::fileno(file.get()), old.st_uid, old.st_gid) != 0 ||
        ::fchmod(::fileno(file.get()), old.st_mode & 07777U) != 0 || !kept_.link(destination_)) {
      return nullptr;
    }
    return file;
  }

  void write(open_file file, std::string_view bytes) const {
    check(file != nullptr);
    check(std::fwrite(bytes.data(), 1, bytes.size(), file.get()) == bytes.size());
    check(std::fflush(file.get()) == 0);
    check(is_stream_ || ::fsync(::fileno(file.get())) == 0);
    check(std::fclose(file.release()) == 0);
  }

  void check(bool succeeded) const {
    if (const int error = errno; !succeeded) {
      throw std::system_error(error, std::generic_category(),
                              "cannot write " + destination_.string());
    }
  }

  std::filesystem::path destination_;
  std::string_view content_;
  hidden_file fresh_;
  hidden_file kept_;
  std::string old_content_;  ///< of a file that is written in place
  bool existed_ = false;
  bool is_stream_ = false;
  bool changed_ = false;
};

/// Commits all the files, or leaves all as they were.
inline void commit_together(std::list<staged_file>& files) {
  files.sort(
      [](const staged_file& a, const staged_file& b) { return !a.is_stream() && b.is_stream(); });
  try {
    for (staged_file& file : files) {
      file.commit();
    }
  } catch (...) {
    for (staged_file& file : files | std::views::reverse) {
      file.undo();
    }
    throw;
  }
}

}  // namespace detail

struct file_content {
  std::filesystem::path path;
  std::string content;
};

/// Writes all the files whole, creating their folders, or throws `std::system_error` and leaves all
/// as they were. Like a shell's `>`, it follows symbolic links, keeps a file's owner, permissions
/// and other names, and refuses one that is read-only.
inline void write_files(const std::vector<file_content>& files) {
  std::list<detail::staged_file> staged;
  for (const file_content& file : files) {
    const std::filesystem::path path = std::filesystem::absolute(file.path);
    std::filesystem::create_directories(path.parent_path());
    staged.emplace_back(path, file.content);
  }
  detail::commit_together(staged);
}

inline void write_file(std::filesystem::path path, std::string content) {
  std::vector<file_content> files;
  files.push_back({std::move(path), std::move(content)});
  write_files(files);
}

}  // namespace complik
