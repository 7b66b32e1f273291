#!/usr/bin/env bash
# consume.sh WAY CHECKOUT EIGEN_AND_BOOST_FOLDERS: builds and runs the README's example from outside
# the checkout, with complik brought in that way.
set -euo pipefail
way=$1 checkout=$2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
mkdir user
cp "$checkout/tests/package/user/CMakeLists.txt" "$checkout/examples/own_density/main.cpp" user

configure_package() { cmake -S "$checkout" -B package -DCOMPLIK_BUILD_{TESTS,EXAMPLES}=OFF; }

case $way in
  install)
    configure_package
    cmake --install package --prefix first_place >/dev/null
    mv first_place prefix
    options=(-DCMAKE_PREFIX_PATH="$PWD/prefix")
    ;;
  archive)
    configure_package
    (cd package && cpack)
    mkdir prefix && tar -xzf package/complik-*.tar.gz -C prefix --strip-components 1
    options=(-DCMAKE_PREFIX_PATH="$PWD/prefix" -DUSE_TARGET=complik::native)
    ;;
  fetch)
    mkdir repository
    cp -r "$checkout"/{CMakeLists.txt,LICENSE,cmake,examples,include,tests} repository
    git -C repository init -q -b main
    git -C repository add .
    git -C repository -c user.name=test -c user.email=test@localhost -c commit.gpgsign=false \
      commit -qm snapshot
    options=(-DUSE_URL="file://$PWD/repository")
    ;;
  subdirectory)
    options=(-DUSE_FOLDER="$checkout" -DCOMPLIK_WITH_TBB=OFF)
    ;;
  plain)
    CPATH=$3 "$CXX" -std=c++23 -DCOMPLIK_NO_XSIMD -I "$checkout/include" user/main.cpp -o example
    ./example
    exit
    ;;
esac

CXXFLAGS= cmake -S user -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON "${options[@]}"
cmake --build build
build/example

fail() { echo "$1" && cat build/compile_commands.json && exit 1; }
[ "$(grep -c '"command"' build/compile_commands.json)" = 1 ] || fail "more than the example is built"
ctest --test-dir build -N | grep -q 'Total Tests: 0' || fail "our tests leak"
flags=$(grep -oE ' -[WOmf][^ ]*' build/compile_commands.json | xargs || true)
[ "$flags" = "$([ "$way" != archive ] || echo -march=native -ffp-contract=fast)" ] || fail "our flags leak: $flags"
