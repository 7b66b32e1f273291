# Sourced by the scripts that compile. The compiler and CMake are never installed from Debian's
# packages, which may be too old.

# The value of a macro that a compiler predefines; empty if there is no such compiler or macro.
predefined() { "$1" -dM -E -x c++ /dev/null 2>/dev/null | awk -v name="$2" '$2 == name { print $3 }' || true; }

is_recent_compiler() {
  local gcc clang
  gcc=$(predefined "$1" __GNUC__) clang=$(predefined "$1" __clang_major__)
  ((${gcc:-0} >= 16 || ${clang:-0} >= 22))
}

is_recent_cmake() {
  [[ $(cmake --version 2>/dev/null) =~ version\ ([0-9]+)\.([0-9]+) ]] &&
    ((100 * BASH_REMATCH[1] + BASH_REMATCH[2] >= 404))
}

describe_program() {
  if command -v "$1" >/dev/null; then
    echo "$(command -v "$1") is $("$1" --version | sed -n 1p)"
  else
    echo "there is no $1 on the PATH"
  fi
}

# Exports the compiler as CXX. If that or CMake is too old, says where to get it and fails.
require_toolchain() {
  local status=0
  if [ -z "${CXX:-}" ]; then
    CXX=g++
    if ! is_recent_compiler g++ && is_recent_compiler g++-16; then CXX=g++-16; fi
  fi
  if ! is_recent_compiler "$CXX"; then
    status=1
    echo "complik needs GCC 16 or later, but $(describe_program "$CXX").
  Get it from your system's package g++-16, conda-forge's gxx or https://gcc.gnu.org,
  and put it on the PATH or name it in CXX." >&2
  fi
  if ! is_recent_cmake; then
    status=1
    echo "complik needs CMake 4.4 or later, but $(describe_program cmake).
  Get it from conda-forge's cmake or https://cmake.org/download, and put it first on the PATH." >&2
  fi
  ((status == 0)) && CXX=$(command -v "$CXX") && export CXX
}

# Options, one a line, that give clang the standard library of CXX in place of the system's.
standard_library_options() {
  echo -nostdinc++
  LC_ALL=C "$CXX" -E -v -x c++ /dev/null 2>&1 |
    sed -n '/^#include <\.\.\.>/,/^End of/ s|^ \(.*/c++.*\)|-isystem\1|p'
}
