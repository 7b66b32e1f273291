#!/usr/bin/env bash
set -euo pipefail

usage() {
  cat >&2 <<'USAGE'
Installs the Debian packages that are missing, builds under build/, and runs:
  cmake/bootstrap.sh demo [FILE]   the Leeds example, on simulated data if no file is given
  cmake/bootstrap.sh test [...]    the tests; further arguments go to ctest
  cmake/bootstrap.sh cli           nothing: it leaves the program at build/release/bin/complik
USAGE
  exit 2
}

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
source "$root/cmake/packages.sh"

library=(g++ make cmake libeigen3-dev libboost-dev libxsimd-dev libtbb-dev)
program=(libcli11-dev nlohmann-json3-dev)

# Other systems may have the same software under other names, so go on if CMake is there.
prepare() { install_packages "$@" || command -v cmake >/dev/null; }

build() {
  local preset=$1 target=$2
  shift 2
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
