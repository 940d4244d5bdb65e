#!/usr/bin/env bash
# Finds the program, or builds it unless the cache had it, and puts it on later steps' PATH.
set -euo pipefail
action=$(cd "$(dirname "$0")/../.." && pwd -P)
# shellcheck source=ci/github/common.sh
source "$action/ci/github/common.sh"

[[ $(uname -s) == Linux ]] || fail "Cordon needs a Linux runner"

if [[ -n $INPUT_PROGRAM ]]; then
  given=$(type -P -- "$INPUT_PROGRAM") || fail "program: $INPUT_PROGRAM is not a program"
else
  given=$BUILT/cordon
  if [[ ! -x $given ]]; then
    build=$(mktemp -d -p "$RUNNER_TEMP")
    "$action/scripts/setup.sh"
    cmake -S "$action" -B "$build" -G Ninja -DCMAKE_BUILD_TYPE=Release --log-level=WARNING
    cmake --build "$build" --target cordon --parallel "$(nproc)"
    install -D --strip "$build/cordon" "$given"
  fi
fi

# A copy, since the one that was given may lie where the worker can write.
directory=$(mktemp -d -p "$RUNNER_TEMP")
install "$given" "$directory/cordon"
# Without the profile, Cordon itself says whether this back end needs it.
[[ $INPUT_COMMAND == check ]] || "$action/scripts/install-apparmor.sh" "$directory/cordon" ||
  echo "Cordon's AppArmor profile could not be loaded."
echo "$directory" >>"$GITHUB_PATH"
output program "$directory/cordon"
