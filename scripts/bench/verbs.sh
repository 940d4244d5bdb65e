# shellcheck shell=bash disable=SC2154  # a part of scripts/bench.sh

verbs() {
  local verb
  sample "an empty program" 5 true
  for verb in "log $run" "log --json $run" "explain $run" "report $run" "verify $run" "replay $run" \
    runs asks "prune --older-than 1d --dry-run" "check --base main" "exec -- true" "profile list" "profile show claude" \
    "path --flavor posix --root /a /a/b" doctor; do
    sample "${verb% "$run"}" 2 "$cordon $verb"
  done
}

# A usual run, and one of ten times its size, each among as many other runs as it has calls.
for calls in 300 3000; do
  export CORDON_STATE_DIR=$HOME/state$calls
  enter_worktree "verbs$calls" "$((10 * calls))" 0
  for ((i = 0; i < calls; i++)); do
    hook_call "$i" | tr -d '\n' && echo
    "$cordon" exec -C "$(mktemp -d -p "$HOME")" -- true
  done >calls.jsonl
  # shellcheck disable=SC2016  # expanded inside
  "$cordon" exec -- sh -c 'while read -r call; do echo "$call" | $CORDON_HOOK claude; done <calls.jsonl'
  run=$("$cordon" runs --json | jq -rs 'max_by(.started).id')
  compare "Each verb, with $calls calls, $calls runs and $((10 * calls)) files" 3 verbs
done
