#!/usr/bin/env bash
# Compares what Cordon's set-up and closing sweep cost in a large repository with one `git status`
# there. Run it through scripts/isolated.sh, on a quiet machine.
#
#   bench-large-repository.sh [CORDON [FILES [REFS [ROUNDS]]]]
#
# The repository is made below $TMPDIR, whose file system matters. The commands take turns, and the
# figures are medians.
set -euo pipefail

cordon=$(realpath "${1:-$(dirname "$0")/../build/cordon}")
files=${2:-100000}
refs=${3:-10000}
rounds=${4:-15}
readonly files_in_a_directory=20

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/home"
export HOME=$scratch/home CORDON_STATE_DIR=$scratch/state
git config --global user.name Benchmark
git config --global user.email benchmark@example.com

# make_repository DIRECTORY FILES REFS
make_repository() {
  local blob commit i
  git init -q -b main "$1"
  blob=$(echo content | git -C "$1" hash-object -w --stdin)
  for ((i = 0; i < $2; i++)); do
    printf '100644 %s\tpackage%d/module%d/file%d.txt\n' \
      "$blob" $((i / 1000)) $((i / files_in_a_directory)) "$i"
  done | git -C "$1" update-index --index-info
  git -C "$1" checkout-index --all --index
  git -C "$1" -c gc.auto=0 commit -qm initial
  commit=$(git -C "$1" rev-parse HEAD)
  for ((i = 0; i < $3; i++)); do echo "$commit" >"$1/.git/refs/heads/branch$i"; done
}

# measure NAME COMMAND...
measure() {
  local name=$1 start=${EPOCHREALTIME/[.,]/}
  shift
  "$@" >/dev/null
  echo $((${EPOCHREALTIME/[.,]/} - start)) >>"$scratch/$name.times"
}

median() {
  sort -n "$scratch/$1.times" | sed -n "$(((rounds + 1) / 2))p"
}

make_repository "$scratch/large" "$files" "$refs"
make_repository "$scratch/small" 1 0
# Until its index is newer than every file, git reads their content too.
sleep 1
git -C "$scratch/large" status >/dev/null
sync -f "$scratch"

for ((round = 0; round < rounds; round++)); do
  measure status git -C "$scratch/large" status
  measure large "$cordon" exec -C "$scratch/large" -- true
  measure small "$cordon" exec -C "$scratch/small" -- true
done

echo "$files files, $refs loose refs, $rounds rounds"
awk -v status="$(median status)" -v large="$(median large)" -v small="$(median small)" 'BEGIN {
  printf "git status                      %7.1f ms\n", status / 1000
  printf "cordon exec -- true             %7.1f ms  (%.2f of git status)\n", large / 1000, large / status
  printf "the same in a small repository  %7.1f ms\n", small / 1000
}'
