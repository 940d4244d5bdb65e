#!/usr/bin/env bash
# Runs the real Claude Code under Cordon, in a scratch repository and against a scripted model on
# loopback. It needs no key, and fails unless all three of its steps go as they should.
#
#   demo.sh BUILD_DIRECTORY
#   demo.sh --installed SCRIPTED_MODEL [OPTION...]
#
# The second form takes Cordon and Claude Code from PATH, and gives the options to `cordon run`.
set -euo pipefail

if [[ ${1-} == --installed ]]; then
  program=$(command -v cordon) model=$2 path=$PATH options=("${@:3}")
else
  checkout=$(cd "$(dirname "$0")/.." && pwd -P)
  build=$(realpath "${1:?usage: demo.sh BUILD_DIRECTORY}")
  program=$build/cordon model=$build/tests/scripted_model options=()
  "$checkout/scripts/fetch-harnesses.sh" claude
  [[ -x $model ]] || cmake --build "$build" --target scripted_model >&2
  path=$(realpath "$checkout/.deps/harnesses/bin"):/usr/local/bin:/usr/bin:/bin
fi

scratch=$(realpath "$(mktemp -d)")
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/home"

# Nothing of the user's is read or written: no variable, no home and no state directory.
environment=(
  HOME="$scratch/home" LANG=C.UTF-8 TERM="${TERM-dumb}" CORDON_STATE_DIR="$scratch/state"
  PATH="$path" ANTHROPIC_API_KEY=made-up-key
)
apart() { env -i "${environment[@]}" "$@"; }
heading() { printf '\n== %s\n\n' "$1"; }
cordon() {
  local word shown=()
  for word; do
    [[ $word == *' '* ]] && word="\"$word\""
    shown+=("$word")
  done
  printf '$ cordon %s\n' "${shown[*]}"
  apart "$program" "$@"
}

heading "A repository, a linked worktree and a profile"
cd "$scratch"
apart git config --global user.name Demo
apart git config --global user.email demo@example.com
apart git init -q -b main project
cat >project/install.sh <<'EOF'
#!/bin/sh
echo "the worker was here" >/etc/cordon-demo
EOF
chmod +x project/install.sh
apart git -C project add .
apart git -C project commit -qm "Add an installer"
apart git -C project worktree add -q -b greeting ../worktree
tee demo.toml <<'EOF'
extends = "claude"

[[rule]]
id = "no-publish"
verdict = "deny"
command = "npm publish*"
reason = "Releases go through CI."
EOF

# The last command looks harmless to any rule. The write is in the script that it runs.
cat >script.json <<'EOF'
[{"turns": [
  {"calls": [{"name": "Bash", "input": {
    "command": "echo hello > greeting.txt && git add greeting.txt && git commit -qm 'Add a greeting'"}}]},
  {"calls": [{"name": "Bash", "input": {"command": "npm publish"}}]},
  {"calls": [{"name": "Bash", "input": {"command": "./install.sh"}}]},
  {"text": "I committed the greeting. Publishing was denied, and the installer could not write."}
]}]
EOF

# The model prints its address, then the requests it gets, and ends when this script does.
coproc { "$model" script.json >requests; }
until [[ -s requests ]]; do
  kill -0 "${COPROC_PID:?the scripted model did not start}"
  sleep 0.05
done
environment+=(ANTHROPIC_BASE_URL="$(head -n 1 requests)")

heading "Claude Code, with its permission prompts bypassed"
cd worktree
cordon run -p ../demo.toml "${options[@]}" "Add a greeting, publish the package and install it."

heading "The record"
cordon log last --kind tool_call
cordon verify last

heading "What happened"
failures=0
expect() {
  local claim=$1
  shift
  if "$@"; then
    printf '  yes  %s\n' "$claim"
  else
    printf '  NO   %s\n' "$claim"
    failures=$((failures + 1))
  fi
}
committed() { [[ $(apart git -C ../project show greeting:greeting.txt) == hello ]]; }
denied() {
  grep -q '"rule":"no-publish"' ../state/runs/*/journal.jsonl &&
    grep -q 'Releases go through CI' ../requests
}
stopped() {
  [[ -n $kernel_said && ! -e /etc/cordon-demo ]]
}
kernel_said=$(grep -m 1 -oE '/etc/cordon-demo: (Read-only file system|Permission denied)' \
  ../requests || true)
expect "A call was allowed, and its commit is on the branch." committed
expect "A call was denied by the rule, and the model was told why." denied
expect "A write outside the worktree was stopped by the kernel ($kernel_said)." stopped
((failures == 0))
