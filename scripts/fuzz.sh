#!/usr/bin/env bash
# Fuzzes Cordon's parsers with libFuzzer, under AddressSanitizer and UndefinedBehaviorSanitizer.
#
#   fuzz.sh [SECONDS [TARGET...]]
#
# Each target runs for SECONDS, by default 25. The targets are the names in tests/fuzz/seeds. The
# corpus grows in build-fuzz/corpus, and an input that fails is left in build-fuzz/findings.
set -euo pipefail
cd "$(dirname "$0")/.."

seconds=${1-25}
targets=("${@:2}")
if ((${#targets[@]} == 0)); then
  targets=(tests/fuzz/seeds/*)
  targets=("${targets[@]##*/}")
fi
for target in "${targets[@]}"; do
  if [[ ! $seconds =~ ^[1-9][0-9]*$ || ! -d tests/fuzz/seeds/$target ]]; then
    echo "usage: scripts/fuzz.sh [SECONDS [TARGET...]], with names from tests/fuzz/seeds" >&2
    exit 2
  fi
done

scripts/setup.sh fuzz
CC=clang-16 CXX=clang++-16 cmake -S . -B build-fuzz -G Ninja -DCMAKE_BUILD_TYPE=None \
  -DCORDON_FUZZ=ON -DCORDON_TESTS=ON --log-level=WARNING >/dev/null
nice cmake --build build-fuzz --target cordon_fuzz

status=0
mkdir -p build-fuzz/findings
for target in "${targets[@]}"; do
  mkdir -p "build-fuzz/corpus/$target"
  log=build-fuzz/$target.log
  if nice scripts/isolated.sh env "CORDON_FUZZ_TARGET=$target" UBSAN_OPTIONS=print_stacktrace=1 \
    build-fuzz/cordon_fuzz "-max_total_time=$seconds" -timeout=10 -rss_limit_mb=1024 -max_len=8192 \
    "-artifact_prefix=build-fuzz/findings/$target-" \
    "build-fuzz/corpus/$target" "tests/fuzz/seeds/$target" >"$log" 2>&1; then
    printf '%-15s %s\n' "$target" "$(tail -n 1 "$log")"
  else
    printf '%-15s FAILED: see %s\n' "$target" "$log"
    status=1
  fi
done
exit "$status"
