#!/usr/bin/env bash
# flags.sh COMPILER FLAGS_FILE: compiler flags that would make results wrong must stop the build.
set -euo pipefail
compile=("$1" "@$2")
headers=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../../include")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
echo '#include <complik/math/instruction_set.hpp>
int part() { return 0; }' >part.cpp
echo '#include <complik/math/instruction_set.hpp>
int part();
int main() { return part(); }' >main.cpp

# refused WORDS ARGUMENTS...: the compiler must fail, and say these words.
refused() {
  if "${compile[@]}" "${@:2}" 2>errors || ! grep -qF -e "$1" errors; then
    echo "${*:2}: expected an error that says $1" && cat errors && exit 1
  fi
}

for flag in -ffast-math -Ofast -funsafe-math-optimizations -ffinite-math-only -freciprocal-math; do
  refused "${flag%-math}" -O2 $flag -fsyntax-only part.cpp
done
# From any header. The standard library is skipped, for speed.
find "$headers" -name '*.hpp' | while read -r header; do
  refused -ffast-math -ffast-math -M -MG -nostdinc -x c++ "$header" -MF dependencies
done
refused -std=c++23 -std=c++20 -fsyntax-only part.cpp
"${compile[@]}" -O3 -ffp-contract=fast -fno-math-errno -fno-trapping-math main.cpp part.cpp

[ "$(uname -sm)" = "Linux x86_64" ] || exit 0
for set in avx avx2 avx512f; do
  "${compile[@]}" -m$set -c part.cpp
  "${compile[@]}" -m$set -shared -fPIC part.cpp -o libpart.so
  for part in part.o libpart.so; do
    "${compile[@]}" -m$set main.cpp $part
    refused complik_all_units_must_agree main.cpp $part
  done
done
