#!/usr/bin/env bash
# cmake/check.sh [format] [lint] [headers] [sanitize]: the checks besides the tests.
# lint and headers take their flags from `cmake --preset test`.
set -euo pipefail
shopt -s nullglob
cd "$(dirname "${BASH_SOURCE[0]}")/.."
source cmake/packages.sh

flags=build/test/flags.rsp
jobs=$(parallel_jobs)

sources() { find "$@" -name '*.[ch]pp' | sort; }

format() { sources include tests examples | xargs clang-format-16 --dry-run --Werror; }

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
  mapfile -t options < <(xargs -n 1 printf '%s\n' <"$flags")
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
    xargs -P "$jobs" -I{} clang-tidy-16 --quiet --checks='clang-diagnostic-*' {} -- \
      "${options[@]}" -Wall -Wextra -Wno-return-type '-DCOMPLIK_VERSION=""'
}

headers() {
  local compiler
  for compiler in g++ clang++-16; do
    sources include | sed 's|include/||' | xargs -P "$jobs" -I{} sh -c \
      'echo "#include <$1>" | "$2" "$3" -Wall -Wextra -Werror -fsyntax-only -x c++ -' \
      sh {} "$compiler" "@$flags"
  done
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
