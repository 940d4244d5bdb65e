#!/usr/bin/env bash
# Times start-up and hook calls beside their peers. Needs bubblewrap, hyperfine, jq and a built
# cordon. Rounds alternate between the commands, so a change in the machine's load hits them alike.
#
#   bench.sh [--as-user] [CORDON]
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)

if [[ ${1-} != --inside ]]; then
  user=()
  if [[ ${1-} == --as-user ]]; then
    user=("$1")
    shift
  fi
  exec "$checkout/scripts/isolated.sh" "${user[@]}" "$checkout/scripts/bench.sh" --inside \
    "$(realpath "${1:-$checkout/build/cordon}")"
fi
cordon=$2

# On a real disk, so that the journal's syncs cost what they do in use.
HOME=$(mktemp -d -p /var/tmp)
trap 'rm -rf "$HOME"' EXIT
cd "$HOME"
git init -q project
git -C project -c user.name=Bench -c user.email=bench@example.com commit -q --allow-empty -m start
git -C project worktree add -q ../work
cd work

echo 'int main() {}' | c++ -O2 -static -x c++ -o empty -
echo '{"hook_event_name": "PreToolUse", "session_id": "s", "tool_name": "Bash",
       "tool_input": {"command": "git status && make -j4 test | tee log"}}' >call.json

cat >compare <<'SCRIPT'
#!/usr/bin/env bash
# compare NAME COMMAND [NAME COMMAND]...
arguments=()
while (($# > 0)); do arguments+=(--command-name "$1" "$2") && shift 2; done
for _ in {1..10}; do
  hyperfine -N --warmup 3 --runs 40 --style none --export-json /tmp/round.json "${arguments[@]}" 2>/dev/null
  cat /tmp/round.json
done | jq -rs '[.[].results[]] | group_by(.command)[]
  | ([.[].times[]] | sort) as $times
  | "\(.[0].command): \($times[$times | length / 2 | floor] * 1e5 | round / 100) ms"'
SCRIPT
chmod +x compare

# hyperfine can give a command no input without a shell, so a static program does the redirection.
c++ -O2 -static -x c++ -o feed - <<'PROGRAM'
#include <fcntl.h>
#include <unistd.h>
int main(int, char** argv) { return dup2(open("call.json", O_RDONLY), 0) || execv(argv[1], argv + 1); }
PROGRAM

echo "Start to exit"
./compare "  cordon exec" "$cordon exec -- true" "  bubblewrap" \
  "bwrap --unshare-all --die-with-parent --new-session --ro-bind / / --dev /dev --proc /proc --tmpfs /tmp --bind $PWD $PWD true"

echo "One hook call in a sandbox"
# shellcheck disable=SC2016  # expanded inside
"$cordon" exec -- sh -c './compare "  hook" "./feed $CORDON_HOOK claude" "  empty program" "./feed ./empty" "  feed alone" ./empty'

echo "One hook call with no sandbox"
./compare "  guard" "./feed $cordon guard claude" "  empty program" "./feed ./empty" "  feed alone" ./empty
