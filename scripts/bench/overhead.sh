# shellcheck shell=bash disable=SC2154  # a part of scripts/bench.sh

enter_worktree large 100000 10000
printf '#include <%s>\n' algorithm iostream map string vector >program.cc
echo 'int main() { std::map<std::string, std::vector<int>> m{{"a", {1}}}; std::cout << m.size(); }' >>program.cc

# Any seccomp filter puts every system call on the kernel's slower path.
c++ -O2 -x c++ -o "$HOME/filtered" - <<'PROGRAM'
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <unistd.h>
int main(int, char** argv) {
  sock_filter allow = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
  const sock_fprog program{1, &allow};
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) ||
         execvp(argv[1], argv + 1);
}
PROGRAM

inside_and_outside() {
  sample outside 3 "$work"
  sample inside 3 "$work" "$cordon" exec --
  sample "outside, under a filter that allows all" 3 "$work" "$HOME/filtered"
}
work="c++ -O2 program.cc -o program"
compare "A compile" 10 inside_and_outside
work="git status"
compare "git status, with 100,000 files" 10 inside_and_outside

large_starts() {
  sample "git status" 2 "git status"
  sample "cordon exec -- true" 2 "$cordon exec -- true"
  sample "cordon check --base main" 2 "$cordon check --base main"
}
compare "Start to exit, with 100,000 files and 10,000 refs" 5 large_starts
