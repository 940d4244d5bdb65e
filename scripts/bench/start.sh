# shellcheck shell=bash disable=SC2154  # a part of scripts/bench.sh

enter_worktree start 1 0
PATH=$PATH:$checkout/.deps/harnesses/bin:$checkout/.deps/peers/bin
echo '{"network": {"allowedDomains": [], "deniedDomains": []},
       "filesystem": {"denyRead": [], "allowWrite": ["."], "denyWrite": []}}' >"$HOME/srt.json"

# As much of the plan as bubblewrap's options can say: its binds and links.
same_mounts=$("$cordon" exec --dry-run -- true | jq -r '[.sandbox.mounts[] |
  if .type == "bind" then (if .writable then "--bind-try" else "--ro-bind-try" end), .source, .target
  elif .type == "symlink" then "--symlink", .destination, .target else empty end] | @sh')
bubblewrap="bwrap --unshare-all --die-with-parent --new-session"

starts() {
  sample bubblewrap 40 "$bubblewrap --ro-bind / / --dev /dev --proc /proc --tmpfs /tmp
    --bind $PWD $PWD true"
  sample "cordon exec" 40 "$cordon exec -- true"
  sample "bubblewrap, with Cordon's binds" 10 "$bubblewrap --dev /dev --proc /proc --tmpfs /tmp
    $same_mounts true"
  sample "cordon exec --allow HOST" 10 "$cordon exec --allow example.com -- true"
  sample "cordon exec -p container" 10 "$cordon exec -p container -- true"
  if command -v codex >/dev/null; then sample "codex sandbox" 2 "codex sandbox -- true"; fi
  if command -v srt >/dev/null; then sample srt 2 "srt --settings $HOME/srt.json true"; fi
}
compare "Start to exit of true" 10 starts
