#!/usr/bin/env bash
set -euo pipefail

usage() {
  cat >&2 <<'USAGE'
Needs GCC 16 and CMake 4.4. Installs the Debian libraries that are missing, builds under build/, and runs:
  cmake/bootstrap.sh demo [FILE]   the Leeds example, on simulated data if no file is given
  cmake/bootstrap.sh test [...]    the tests; further arguments go to ctest
  cmake/bootstrap.sh cli           nothing: it leaves the program at build/release/bin/complik
USAGE
  exit 2
}

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
source "$root/cmake/packages.sh"
source "$root/cmake/toolchain.sh"

library=(make libeigen3-dev libboost-dev libxsimd-dev libtbb-dev)
program=(libcli11-dev nlohmann-json3-dev)

# Other systems may have the same software under other names, so CMake has the last word.
prepare() {
  require_toolchain
  install_packages "$@" || true
}

build() {
  local preset=$1 target=$2
  shift 2
  # A build folder remembers its compiler, which may be an older one.
  grep -qsxF -e CMAKE_CXX_COMPILER:{FILEPATH,STRING}="$CXX" "$root/build/$preset/CMakeCache.txt" ||
    set -- --fresh "$@"
  cmake -S "$root" --preset "$preset" "$@"
  cmake --build "$root/build/$preset" --target "$target" --parallel "$(parallel_jobs)"
}

case "${1:-}" in
  demo)
    prepare "${library[@]}"
    build release leeds
    "$root/build/release/bin/leeds" "${@:2}"
    ;;
  test)
    prepare "${library[@]}" "${program[@]}" catch2 git
    build test all -DCMAKE_REQUIRE_FIND_PACKAGE_Catch2=ON -DCOMPLIK_WERROR="${COMPLIK_WERROR:-OFF}"
    [ -z "${COMPLIK_DATA_DIR:-}" ] || COMPLIK_DATA_DIR=$(cd "$COMPLIK_DATA_DIR" && pwd)
    cd "$root"
    ctest --preset test --parallel "$(parallel_jobs)" "${@:2}"
    ;;
  cli)
    prepare "${library[@]}" "${program[@]}"
    build release complik_cli -DCOMPLIK_BUILD_CLI=ON
    echo "Built $root/build/release/bin/complik"
    ;;
  *) usage ;;
esac
