#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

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

TEST_CASE("if a later file cannot take its place, the earlier ones are put back") {
  namespace fs = std::filesystem;
  const support::scratch_folder folder;
  cl::write_files({{folder.path / "renamed", "old"}, {folder.path / "linked", "old"}});
  fs::create_hard_link(folder.path / "linked", folder.path / "twin");
  {
    std::list<cl::detail::staged_file> staged;
    for (const char* name : {"renamed", "linked", "fresh", "blocked"}) {
      staged.emplace_back(folder.path / name, "new");
    }
    fs::create_directory(folder.path / "blocked");
    CHECK_THROWS_WITH(cl::detail::commit_together(staged), Says("cannot write") && Says("blocked"));
  }
  CHECK(cl::detail::read_bytes(folder.path / "renamed", 100) == "old");
  CHECK(cl::detail::read_bytes(folder.path / "twin", 100) == "old");
  CHECK(!fs::exists(folder.path / "fresh"));
  CHECK(std::distance(fs::directory_iterator(folder.path), {}) == 4);
}

TEST_CASE("files are written through hard links, links to nothing yet, and pipes") {
  namespace fs = std::filesystem;
  const support::scratch_folder folder;
  cl::write_file(folder.path / "a", "old");
  fs::create_hard_link(folder.path / "a", folder.path / "twin");
  fs::create_symlink("target", folder.path / "link");
  REQUIRE(mkfifo((folder.path / "pipe").c_str(), 0600) == 0);
  const int reader = open((folder.path / "pipe").c_str(), O_RDONLY | O_NONBLOCK);
  cl::write_files(
      {{folder.path / "pipe", "p"}, {folder.path / "a", "new"}, {folder.path / "link", "far"}});
  char received = 0;
  CHECK((read(reader, &received, 1) == 1 && received == 'p'));
  close(reader);
  CHECK(cl::detail::read_bytes(folder.path / "twin", 100) == "new");
  CHECK(fs::is_symlink(folder.path / "link"));
  CHECK(cl::detail::read_bytes(folder.path / "target", 100) == "far");

  fs::create_symlink("loop", folder.path / "loop");
  CHECK_THROWS_WITH(cl::write_file(folder.path / "loop", "text"), Says("symbolic links"));
}

TEST_CASE("a read-only file is refused, and a file in a read-only folder is written") {
  namespace fs = std::filesystem;
  const support::scratch_folder folder;
  fs::permissions(folder.path, fs::perms::all);
  // The root user may write anything, so the test steps down from that.
  const uid_t user = geteuid();
  REQUIRE(seteuid(user == 0 ? 65534 : user) == 0);
  const fs::path inner = folder.path / "inner";
  CHECK_NOTHROW(cl::write_files({{inner / "a", "old"}, {inner / "b", "old"}}));
  fs::permissions(inner / "b", fs::perms::owner_read);
  CHECK_THROWS_WITH(cl::write_files({{inner / "a", "new"}, {inner / "b", "new"}}),
                    Says("Permission denied"));
  CHECK(cl::detail::read_bytes(inner / "a", 100) == "old");
  CHECK(cl::detail::read_bytes(inner / "b", 100) == "old");

  fs::permissions(inner, fs::perms::owner_write, fs::perm_options::remove);
  CHECK_NOTHROW(cl::write_file(inner / "a", "new"));
  CHECK(cl::detail::read_bytes(inner / "a", 100) == "new");
  fs::permissions(inner, fs::perms::owner_all);
  REQUIRE(seteuid(user) == 0);
}
