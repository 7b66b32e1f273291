#include <sys/resource.h>

#include <complik/io/file.hpp>
#include <csignal>

#include "support/catch.hpp"
#include "support/scratch.hpp"

namespace cl = complik;

TEST_CASE("a write that runs out of room leaves the earlier files as they were") {
  const support::scratch_folder folder;
  cl::write_files({{folder.path / "a", "old a"}, {folder.path / "b", "old b"}});

  // A limit on the size of files stands in for a full disk.
  rlimit usual{};
  REQUIRE(getrlimit(RLIMIT_FSIZE, &usual) == 0);
  const rlimit small{1000, usual.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  REQUIRE(setrlimit(RLIMIT_FSIZE, &small) == 0);
  std::string message;
  try {
    cl::write_files({{folder.path / "a", "new a"}, {folder.path / "b", std::string(2000, 'b')}});
  } catch (const std::system_error& error) {
    message = error.what();
  }
  REQUIRE(setrlimit(RLIMIT_FSIZE, &usual) == 0);

  CHECK_THAT(message, Says("cannot write"));
  CHECK(cl::detail::read_bytes(folder.path / "a", 100) == "old a");
  CHECK(cl::detail::read_bytes(folder.path / "b", 100) == "old b");
  CHECK(std::distance(std::filesystem::directory_iterator(folder.path), {}) == 2);
}

TEST_CASE("a file that is replaced keeps its links and permissions") {
  namespace fs = std::filesystem;
  const support::scratch_folder folder;
  cl::write_file(folder.path / "a", "old");
  fs::permissions(folder.path / "a", fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink("a", folder.path / "link");
  cl::write_file(folder.path / "link", "new");
  CHECK(cl::detail::read_bytes(folder.path / "a", 100) == "new");
  CHECK((fs::status(folder.path / "a").permissions() & fs::perms::others_read) == fs::perms::none);
  CHECK_THROWS_WITH(cl::write_file(folder.path, "text"), Says("not a regular file"));
}
