#!/usr/bin/env bash
# Runs a check, a worker or a command, as the action's inputs say.
set -euo pipefail
action=$(cd "$(dirname "$0")/../.." && pwd -P)
# shellcheck source=ci/github/common.sh
source "$action/ci/github/common.sh"
# The runner reads two streams in no fixed order, and commands must keep their place.
exec 2>&1

[[ $INPUT_COMMAND =~ ^(check|run|exec)$ ]] ||
  fail "command is check, run or exec, not $INPUT_COMMAND"
[[ $INPUT_JOURNAL =~ ^(decisions|whole|none)$ ]] ||
  fail "journal is decisions, whole or none, not $INPUT_JOURNAL"
workspace=$PWD real_workspace=$(pwd -P)
cd -- "$INPUT_WORKING_DIRECTORY" 2>/dev/null ||
  fail "working-directory: $INPUT_WORKING_DIRECTORY is not a directory"
# A change could put a link there, and so choose what is checked or made writable.
[[ $PWD/ != "$workspace"/* || $(pwd -P)/ == "$real_workspace"/* ]] ||
  fail "working-directory: a link leads $INPUT_WORKING_DIRECTORY out of the workspace"

base=${INPUT_BASE:-${GITHUB_BASE_REF:+refs/remotes/origin/$GITHUB_BASE_REF}}
place=$(mktemp -d -p "$RUNNER_TEMP")

# `cordon check` takes its profile from the base by itself.
arguments=()
while read -r profile; do
  [[ -n $profile ]] || continue
  if [[ -n $base && $INPUT_COMMAND != check ]]; then
    profile=$("$action/ci/profile-from.sh" "$base" "$place/base" "$profile") ||
      fail "the profile cannot be read from $base: check out with fetch-depth: 0, and see above"
  fi
  arguments+=(-p "$profile")
done <<<"$INPUT_PROFILE"
while read -r option; do
  [[ -z $option ]] || arguments+=("$option")
done <<<"$INPUT_OPTIONS"

check() {
  [[ -n $base ]] || fail "outside a pull request, a check needs the input base"
  output result "$place/cordon.sarif"
  "$CORDON" check --base="$base" --format sarif "${arguments[@]}" >"$place/cordon.sarif" || status=$?
  # The annotations stop at 50.
  ((status != 1)) || GITHUB_ACTIONS='' "$CORDON" check --base="$base" "${arguments[@]}" || true
}

# A cancelled job signals this script alone, and the worker's commits should still land.
await() {
  worker=$!
  trap 'kill -TERM "$worker"' INT TERM
  # `wait` returns early when a signal is trapped.
  until wait "$worker" && status=0 || status=$? && [[ ! -d /proc/$worker ]]; do :; done
}

work() {
  export CORDON_STATE_DIR=$place/state
  output state "$CORDON_STATE_DIR"
  # Until it sees this token again, the runner obeys nothing that a worker prints.
  local token
  token=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
  echo "::stop-commands::$token"
  if [[ $INPUT_COMMAND == run ]]; then
    output result "$place/answer"
    "$CORDON" run - "${arguments[@]}" <<<"$INPUT_PROMPT" >"$place/answer" &
  else
    "$CORDON" exec "${arguments[@]}" -- bash -eo pipefail -c "$INPUT_SCRIPT" </dev/null &
  fi
  await
  printf '\n::%s::\n' "$token"
}

status=0
[[ $INPUT_COMMAND != exec || -n $INPUT_SCRIPT ]] || fail "exec needs the input script"
if [[ $INPUT_COMMAND == check ]]; then check; else work; fi
output status "$status"
exit "$status"
