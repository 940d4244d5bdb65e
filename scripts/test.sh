#!/usr/bin/env bash
# Installs what the tests need, builds them and runs them all, then validates every journal that
# they produced. Arguments go to ctest, as in `scripts/test.sh -R paths`.
#
# Run as root, the end-to-end suites run once as root and once as an ordinary user.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/setup.sh tests

if [[ ! -x .deps/opa/bin/opa && -z ${CI-} ]]; then
  unrunnable='Opa.*'
  left_out=OPA
fi
excluded=()
for pin in tests/e2e/harnesses/pins/*; do
  [[ ! -e .deps/harnesses/${pin##*/}/installed.json ]] || continue
  excluded+=("^(harnesses|mcp)_${pin##*/}_")
  unrunnable+="${unrunnable:+:}Interfaces.*/${pin##*/}"
  left_out+="${left_out:+, }${pin##*/}"
done
[[ -z ${unrunnable-} ]] || export GTEST_FILTER=-$unrunnable
((${#excluded[@]} == 0)) || excluded=(--exclude-regex "$(IFS='|' && echo "${excluded[*]}")")

generator=()
[[ -e build/CMakeCache.txt ]] || generator=(-G Ninja)
cmake -S . -B build "${generator[@]}" --log-level=WARNING \
  -DCMAKE_BUILD_TYPE=Release -DCORDON_TESTS=ON -DCORDON_WERROR=ON
cmake --build build --parallel "$(nproc)"

CORDON_TEST_JOURNALS=$(mktemp -d)
export CORDON_TEST_JOURNALS
trap 'rm -rf "$CORDON_TEST_JOURNALS"' EXIT
chmod 1777 "$CORDON_TEST_JOURNALS"

# Many tests wait more than they compute.
ctest --test-dir build --output-on-failure --no-tests=error --parallel "$(($(nproc) + 1))" \
  "${excluded[@]}" "$@"
(($# > 0)) || scripts/validate-journals.sh "$CORDON_TEST_JOURNALS"
[[ -z ${left_out-} ]] ||
  echo "The tests against $left_out were NOT run: install micromamba, and run this again." >&2
