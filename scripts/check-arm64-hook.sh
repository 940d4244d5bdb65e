#!/usr/bin/env bash
# Builds the hook client for arm64, whose entry and system calls are written in assembly, and runs
# it under qemu-user against this machine's own Cordon. Run it on x86-64.
#
#   scripts/isolated.sh scripts/check-arm64-hook.sh [CORDON]
set -euo pipefail

checkout=$(cd "$(dirname "$0")/.." && pwd -P)
# shellcheck source=scripts/lib/check.sh
. "$checkout/scripts/lib/check.sh"

cordon=$(realpath -e "${1:-build/cordon}")
require aarch64-linux-gnu-g++:g++-aarch64-linux-gnu qemu-aarch64:qemu-user
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export CORDON_STATE_DIR=$scratch/state

cat >"$scratch/CMakeLists.txt" <<EOF
cmake_minimum_required(VERSION 3.25)
project(arm64 CXX)
set(CORDON_WERROR ON)
include("$checkout/cmake/toolchain.cmake")
add_subdirectory("$checkout/src/supervisor/hook_client" client)
EOF
cmake -S "$scratch" -B "$scratch/build" -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++ >/dev/null
cmake --build "$scratch/build" >/dev/null
cd "$scratch/build/client"

# As the supervisor does for each sandbox.
offset=$(grep -abo '@the hook socket@' hook_client)
printf /run/cordon/hook.sock | dd of=hook_client bs=1 seek="${offset%%:*}" conv=notrunc status=none

# A hook payload for a command line, followed by that many spaces.
payload() {
  printf '{"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "%s"}}%*s' \
    "$1" "${2-0}" ''
}
hook() { payload "$@" | "$cordon" exec -- qemu-aarch64 ./hook_client claude; }

expect "It is under 4 kB." test "$(stat -c %s hook_client)" -lt 4096
expect "It lets an allowed call run." gives 0 '^$' hook make
expect "The call is on record." gives 0 make "$cordon" log last --verdict allow
expect "It denies a refused one, with the reason." gives 2 force-push hook 'git push --force'
expect "It carries a long payload." gives 0 '^$' hook make 1000000
expect "It denies one past the limit." gives 2 'larger than 16 MiB' hook make 17000000
expect "It denies with no supervisor." gives 2 'cannot be reached' qemu-aarch64 ./hook_client claude </dev/null
expect "It denies with no dialect." gives 2 usage qemu-aarch64 ./hook_client
conclude
