#!/usr/bin/env bash
# old_tools.sh CHECKOUT: with an old compiler and CMake, the set-up says what it needs and stops.
set -euo pipefail
tools=$(mktemp -d)
trap 'rm -rf "$tools"' EXIT
printf '#!/bin/sh\necho "#define __GNUC__ 15"\n' >"$tools/old-g++"
printf '#!/bin/sh\necho "cmake version 4.3.9"\n' >"$tools/cmake"
chmod +x "$tools"/*

if said=$(CXX=old-g++ PATH="$tools:$PATH" "$1/cmake/bootstrap.sh" demo 2>&1); then
  echo "the set-up went on: $said" && exit 1
fi
echo "$said"
[[ $said == "complik needs GCC 16"*gcc.gnu.org*"needs CMake 4.4"*4.3.9*cmake.org*PATH. ]]
