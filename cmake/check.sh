#!/usr/bin/env bash
# cmake/check.sh [format] [lint] [headers] [sanitize]: the checks besides the tests.
# lint and headers take their flags from `cmake --preset test`.
set -euo pipefail
shopt -s nullglob
cd "$(dirname "${BASH_SOURCE[0]}")/.."
source cmake/packages.sh
source cmake/toolchain.sh
require_toolchain

flags=build/test/flags.rsp
jobs=$(parallel_jobs)

sources() { find "$@" -name '*.[ch]pp' | sort; }

format() { sources include tests examples | xargs clang-format-22 --dry-run --Werror; }

# Prints one translation unit with all the given programs, each a file or a folder, in namespaces of
# their own. clang-tidy spends its time in Eigen's and the library's templates, which they then share.
combine() {
  local program count=0
  {
    sources include | sed 's|include/\(.*\)|#include <\1>|'
    sources "$@" | xargs grep -ohE '^#include (<.*>|"(support|benchmarks)/.*")'
    # A header from another program's folder is shared too.
    sources "$@" | xargs grep -oHE '^#include "\.\./.*"' |
      sed -E "s|^(.*/)[^/]*:#include \"|#include \"$PWD/\1|" || true
  } | sort -u
  for program in "$@"; do
    echo "namespace program_$((count += 1)) {"
    find "$PWD/$program" -maxdepth 1 -name '*.cpp' | sort | sed 's/.*/#include "&"/'
    echo "}"
  done
}

lint() {
  local folder options suites=() programs=()
  mapfile -t options < <(xargs -n 1 printf '%s\n' <"$flags" && standard_library_options)
  for folder in tests/*/; do
    case $folder in
      tests/support/ | tests/package/) ;;
      tests/benchmarks/ | tests/mpi/ | tests/studies/) programs+=("$folder"*.cpp) ;;
      *) suites+=("$folder") ;;
    esac
  done
  mkdir -p build/lint
  combine "${suites[@]}" >build/lint/tests.cpp
  combine examples/*/ "${programs[@]}" >build/lint/programs.cpp
  # In a namespace, main no longer returns 0 by itself.
  printf '%s\n' build/lint/{tests,programs}.cpp tests/support/main.cpp |
    xargs -P "$jobs" -I{} clang-tidy-22 --quiet --checks='clang-diagnostic-*' {} -- \
      "${options[@]}" -Wall -Wextra -Wno-return-type '-DCOMPLIK_VERSION=""'
}

# Each header alone, under clang; the build of the tests has put them all through g++. Eigen is most
# of what a header parses, so those that include it themselves share a precompiled copy.
headers() {
  local header options eigen=build/headers/eigen.pch
  mapfile -t options < <(standard_library_options)
  options+=("@$flags" -Wall -Wextra -Werror)
  mkdir -p build/headers
  echo '#include <Eigen/Core>' >build/headers/eigen.hpp
  clang++-22 "${options[@]}" -fpch-instantiate-templates build/headers/eigen.hpp -o "$eigen"
  for header in $(sources include); do
    echo "-include $header$(grep -q '^#include <Eigen/Core>' "$header" && echo " -include-pch $eigen")"
  done | xargs -P "$jobs" -L 1 clang++-22 "${options[@]}" -fsyntax-only -x c++ /dev/null
}

sanitize() {
  cmake --preset sanitize
  cmake --build --preset sanitize --parallel "$jobs"
  ctest --preset sanitize --parallel "$jobs"
}

for check in "$@"; do
  case $check in
    format | lint | headers | sanitize) ;;
    *) echo "no such check: $check" >&2 && exit 2 ;;
  esac
  SECONDS=0
  "$check"
  echo "$check: clean, in $SECONDS s"
done
