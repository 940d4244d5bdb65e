#!/usr/bin/env bash
# Measures `cordon batch`: its memory with many workers alive at once, and how the time that a task
# takes grows with the number of tasks. It fails if a commit or a record is lost.
#
#   bench-batch.sh [CORDON [ALIVE [FEW [MANY]]]]
#
# Run it as root through scripts/isolated.sh, on a quiet machine: only root can read a supervisor's
# memory map. The repositories are made below $TMPDIR, whose file system matters.
set -euo pipefail

cordon=$(realpath "${1:-$(dirname "$0")/../build/cordon}")
alive=${2:-200}
few=${3:-100}
many=${4:-1000}
readonly commit='date +%N >>made && git add made && git commit -qm made'

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/home"
export HOME=$scratch/home LC_ALL=C
git config --global user.name Benchmark
git config --global user.email benchmark@example.com

# prepare NAME TASKS SCRIPT: enters a new repository, with its own state and a batch file beside it.
prepare() {
  export CORDON_STATE_DIR=$scratch/$1/state
  git init -q -b main "$scratch/$1/project"
  cd "$scratch/$1/project"
  echo project >README
  git add README
  git commit -qm initial
  for ((i = 0; i < $2; i++)); do
    printf "[[task]]\nname = 't%d'\ncommand = ['sh', '-c', '%s']\n" "$i" "$3"
  done >../tasks.toml
}

# audit TASKS COMMITS
audit() {
  git fsck --strict --no-dangling
  [[ $(git rev-list --count --branches=cordon ^main) == "$2" ]]
  [[ $("$cordon" verify last) == *"seals $1 other"* ]]
}

# In kB, over the batch and each worker's supervisor, keeper and pid 1.
own_memory() {
  local process
  for process in /proc/[0-9]*; do
    if [[ $process/exe -ef $cordon ]]; then cat "$process/smaps_rollup"; fi
  done | awk '$1 == "Pss:" { sum += $2 } END { print sum }'
}

crowd() {
  local batch gates memory
  prepare crowd "$alive" "$commit && mkfifo gate && read _ <gate && rm gate && $commit"
  "$cordon" batch ../tasks.toml -j "$alive" >../log 2>&1 &
  batch=$!
  shopt -s nullglob
  until gates=(../project.worktrees/*/gate) && ((${#gates[@]} == alive)); do
    if grep -v ': started as \|^cordon: batch ' ../log >&2; then
      kill "$batch"
      wait "$batch"
      exit 1
    fi
    sleep 1
  done
  memory=$(own_memory)
  for gate in "${gates[@]}"; do echo >"$gate"; done
  wait "$batch"
  audit "$alive" $((2 * alive))
  echo "$alive workers alive at once: $((memory / alive)) kB of PSS each; nothing was lost"
}

# Prints the milliseconds that one task takes: elapsed, and of processor time.
per_task() {
  local TIMEFORMAT='%R %U %S'
  prepare "tasks-$1" "$1" "$commit"
  { time "$cordon" batch ../tasks.toml -j 4 >../log 2>&1; } 2>../time
  audit "$1" "$1"
  awk -v tasks="$1" '{ printf "%.1f %.1f\n", 1000 * $1 / tasks, 1000 * ($2 + $3) / tasks }' ../time
}

crowd
per_task "$few" >"$scratch/few"
per_task "$many" >"$scratch/many"
paste "$scratch/few" "$scratch/many" | awk -v few="$few" -v many="$many" '{
  printf "a task among %d: %s ms, and %s ms of processor time\n", few, $1, $2
  printf "a task among %d: %s ms, and %s ms of processor time\n", many, $3, $4
  printf "ratio: %.2f, and %.2f\n", $3 / $1, $4 / $2
}'
