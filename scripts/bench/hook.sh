# shellcheck shell=bash disable=SC2154  # a part of scripts/bench.sh

enter_worktree hook 1 0
hook_call 1 >call.json
echo 'int main() {}' | c++ -O2 -static -x c++ -o empty -
# hyperfine can give a command no input without a shell, so a static program does the redirection.
c++ -O2 -static -x c++ -o feed - <<'PROGRAM'
#include <fcntl.h>
#include <unistd.h>
int main(int, char** argv) { return dup2(open("call.json", O_RDONLY), 0) || execv(argv[1], argv + 1); }
PROGRAM

calls() {
  sample "an empty static program" 40 "./feed ./empty" "$cordon" exec --
  sample "\$CORDON_HOOK" 40 "./feed /run/cordon/cordon-hook claude" "$cordon" exec --
  sample "cordon guard" 40 "./feed $cordon guard claude"
  sample "the empty program, given no payload" 40 ./empty
}
compare "One hook call, durably recorded" 10 calls
