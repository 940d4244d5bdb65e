#!/usr/bin/env bash
# Times Cordon beside its peers. Needs bubblewrap, hyperfine, jq, a built cordon and a quiet machine.
#
#   bench.sh [--as-user] [--cordon PROGRAM] [PART...]
#
# The parts are the files in scripts/bench/, and the default is all of them.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
cordon=$checkout/build/cordon

if [[ ${1-} != --inside ]]; then
  user=()
  if [[ ${1-} == --as-user ]]; then
    user=("$1")
    shift
  fi
  if [[ ${1-} == --cordon ]]; then
    cordon=$(realpath "$2")
    shift 2
  fi
  exec "$checkout/scripts/isolated.sh" "${user[@]}" "$checkout/scripts/bench.sh" --inside "$cordon" "$@"
fi
cordon=$2
shift 2
(($# > 0)) || set -- start hook overhead rest verbs

# On a real disk, so that the journal's syncs cost what they do in use.
HOME=$(mktemp -d -p /var/tmp)
trap 'rm -rf "$HOME"' EXIT
git config --global user.name Benchmark
git config --global user.email benchmark@example.com

# sample NAME RUNS COMMAND [LAUNCHER...]: prints the times of COMMAND, taken within LAUNCHER.
sample() {
  "${@:4}" hyperfine --shell none --warmup 1 --runs "$2" --style none --command-name "$1" \
    --export-json /dev/stdout "$3" 2>/dev/null || echo "cannot time $1" >&2
}

# compare TITLE ROUNDS FUNCTION: prints the median of each sample that FUNCTION takes, and its ratio
# to the first. The samples take turns, so a change in the machine's load hits them alike.
compare() {
  local round
  echo "$1"
  for ((round = 0; round < $2; round++)); do "$3"; done | jq -rs '
    reduce .[].results[] as $one ({}; .[$one.command] += $one.times)
    | map_values(sort | .[length / 2 | floor]) | first(.[]) as $peer
    | to_entries[] | [.key, .value * 1000, .value / $peer] | @tsv' |
    awk -F '\t' '{ printf "  %-44s %9.2f ms %7.2f\n", $1, $2, $3 }'
}

# enter_worktree NAME FILES REFS: makes a repository of that size, and enters a linked worktree.
enter_worktree() {
  local repository=$HOME/$1 blob commit i
  git init -q -b main "$repository"
  blob=$(echo content | git -C "$repository" hash-object -w --stdin)
  for ((i = 0; i < $2; i++)); do
    printf '100644 %s\tpackage%d/module%d/file%d.txt\n' "$blob" $((i / 1000)) $((i / 20)) "$i"
  done | git -C "$repository" update-index --index-info
  git -C "$repository" -c gc.auto=0 commit -qm initial
  commit=$(git -C "$repository" rev-parse HEAD)
  for ((i = 0; i < $3; i++)); do echo "$commit" >"$repository/.git/refs/heads/branch$i"; done
  git -C "$repository" worktree add -q "$repository.work"
  cd "$repository.work"
  # Until its index is newer than every file, git reads their content too.
  sleep 1
  git status >/dev/null
  sync -f .
}

# hook_call NUMBER: a payload of Claude Code's.
hook_call() {
  printf '{"hook_event_name": "PreToolUse", "session_id": "s", "tool_use_id": "call%s", "tool_name": "Bash",
           "tool_input": {"command": "git status && make -j4 test | tee log"}}' "$1"
}

for part in "$@"; do
  # shellcheck source=/dev/null
  (source "$checkout/scripts/bench/$part.sh")
done
