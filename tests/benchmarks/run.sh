#!/usr/bin/env bash
# Runs every benchmark beside its peers and prints the tables of docs/performance.md. It fails if
# the two sides disagree on an answer. Takes about fifteen minutes; keep the machine otherwise idle.
#
#   COMPLIK_DATA_DIR=FOLDER [RSCRIPT=PATH] [CMDSTAN=FOLDER] tests/benchmarks/run.sh
#
# It needs GNU time, CmdStan, and R with evd, mcmc, posterior and SpatialExtremes. If micromamba is
# there, it installs what is missing of the last two from conda-forge, under build/.
set -euo pipefail
: "${COMPLIK_DATA_DIR:?must name the folder of real data sets}"
COMPLIK_DATA_DIR=$(cd "$COMPLIK_DATA_DIR" && pwd)
export COMPLIK_DATA_DIR
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
work=$PWD/build/benchmarks
mkdir -p "$work"

has_peers() { "$1" -e 'for (p in c("evd", "mcmc", "posterior", "SpatialExtremes")) loadNamespace(p)' &>/dev/null; }
rscript=${RSCRIPT:-Rscript}
if [ -z "${RSCRIPT:-}" ] && ! has_peers "$rscript" && command -v micromamba >/dev/null; then
  rscript=$work/r/bin/Rscript
  [ -x "$rscript" ] ||
    micromamba create -y -p "$work/r" -c conda-forge r-evd r-mcmc r-posterior r-spatialextremes >&2
fi
has_peers "$rscript" || { echo "$rscript lacks evd, mcmc, posterior or SpatialExtremes" >&2 && exit 1; }

in_stan=()
if [ -z "${CMDSTAN:-}" ]; then
  command -v micromamba >/dev/null || { echo "set CMDSTAN to CmdStan's folder" >&2 && exit 1; }
  CMDSTAN=$work/stan/bin/cmdstan
  [ -d "$CMDSTAN" ] || micromamba create -y -p "$work/stan" -c conda-forge cmdstan >&2
  in_stan=(micromamba run -p "$work/stan")
fi
cp -p tests/benchmarks/brown_resnick.stan "$work"
"${in_stan[@]}" make -C "$CMDSTAN" STANCFLAGS=--O1 STAN_CPP_OPTIMS=true STAN_NO_RANGE_CHECKS=true \
  "$work/brown_resnick" >&2

# build NAME TARGETS OPTIONS...
build() {
  cmake -S . -B "$work/$1" -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_FLAGS_RELEASE="-O2 -DNDEBUG" "${@:3}" >&2
  # shellcheck disable=SC2086
  cmake --build "$work/$1" --parallel 2 --target $2 >&2
}
build native "benchmark_terms benchmark_jobs benchmark_rehearsal benchmark_papers complik_cli" \
  -DCOMPLIK_NATIVE=ON -DCOMPLIK_BUILD_CLI=ON
build avx2 benchmark_terms -DCMAKE_CXX_FLAGS=-march=haswell
build plain benchmark_terms
build scalar benchmark_terms -DCOMPLIK_WITH_XSIMD=OFF

"$work/native/bin/benchmark_terms" "$work" inputs
"$rscript" tests/benchmarks/peers.R "$work"

grep -m 1 'model name' /proc/cpuinfo | cut -d: -f2
c++ --version | head -n 1
echo
echo '| ns a pair term | Coles–Tawn | logistic | Brown–Resnick | Smith | Schlather | extremal-t |'
echo '|---|---|---|---|---|---|---|'
"$work/native/bin/benchmark_terms" "$work" '`-march=native`'
"$work/avx2/bin/benchmark_terms" "$work" 'AVX2' | tail -n 1
"$work/plain/bin/benchmark_terms" "$work" 'plain `-O2`' | tail -n 1
"$work/scalar/bin/benchmark_terms" "$work" 'plain `-O2`, no xsimd' | tail -n 1
"$work/native/bin/benchmark_jobs" "$work"
echo
"$work/native/bin/benchmark_rehearsal"
echo
(cd "$work" && native/bin/benchmark_papers)

# command_line LABEL FILE OPTIONS...
command_line() {
  TIMEFORMAT="| $1 | %2R s |"
  { time "$work/native/bin/complik" sample "$COMPLIK_DATA_DIR/$2" "${@:3}" --output "$work/report" &>/dev/null; } 2>&1
}
printf '\n| `complik sample`, from file to report, two cores | time |\n|---|---|\n'
command_line 'Leeds, GEV margins' leeds_winter_monthly_max_1993_2009.csv \
  --model coles-tawn --columns NO,NO2,O3,SO2,PM10 --margins gev --trend year
command_line 'Swiss rain, rank margins' swiss_rain_maxima.csv \
  --model brown-resnick --sites "$COMPLIK_DATA_DIR/swiss_rain_stations.csv" --margins ranks
command_line 'tim8 angles' tim8_dihedrals.csv --model von-mises --likelihood full
command_line 'House votes, 120 parameters' house_votes_1984.csv --model ising --exclude republican,V5

# compile LABEL OPTIONS...: the quickest of five.
compile() {
  for _ in 1 2 3 4 5; do
    /usr/bin/time -o /dev/stdout -f '%e %M' c++ -O2 @"$work/plain/flags.rsp" "${@:2}"
  done | sort -n | awk -v label="$1" 'NR == 1 { printf "| %s | %.1f s | %d |\n", label, $1, $2 / 1000 }'
}
grep -rh '^#include <' include --exclude-dir=io --exclude=mpi.hpp | grep -v '<complik/' | sort -u >"$work/dependencies.cpp"
printf '\n| Compiling with `-O2` | time | peak MB |\n|---|---|---|\n'
compile "the headers of Eigen, Boost, xsimd, oneTBB and the standard library alone" -fsyntax-only "$work/dependencies.cpp"
compile "the README's example, parsed and instantiated" -fsyntax-only examples/own_density/main.cpp
compile "the README's example" -c examples/own_density/main.cpp -o "$work/own_density.o"
