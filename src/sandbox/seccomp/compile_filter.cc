// Runs at build time: compiles the seccomp filters and writes them as a C++ header.
#include <linux/netlink.h>
#include <linux/ptrace.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <string>
#include <utility>
#include <vector>

#include "broker_rules.h"
#include "calls.h"
#include "program.h"

namespace cordon::sandbox {
namespace {

constexpr std::uint32_t kAbsent = SCMP_ACT_ERRNO(ENOSYS);

// Two programs, of whose answers the kernel takes the stricter. libseccomp cannot say "all values
// but these" in one, except at a length that takes the kernel half a millisecond to compile. The
// list is the long one, and is the same for every worker, so it can be loaded ahead of the plan.
class Filter {
 public:
  void Add(std::uint32_t action, const std::string& calls,
           const std::vector<scmp_arg_cmp>& conditions = {}) {
    list_.Add(action, calls, conditions);
  }

  void Except(std::uint32_t action, const std::string& calls,
              const std::vector<scmp_arg_cmp>& conditions = {}) {
    exceptions_.Add(action, calls, conditions);
  }

  void RefuseFlags(const std::string& calls, unsigned argument, std::uint32_t flags) {
    list_.Add(kAllow, calls);
    for (std::uint32_t bit = 1; bit != 0; bit <<= 1) {
      if ((flags & bit) != 0) exceptions_.Add(kRefuse, calls, {Masked(argument, bit, bit)});
    }
  }

  // Compares the low 32 bits alone, as the kernel does.
  void RefuseValues(const std::string& calls, unsigned argument,
                    const std::vector<std::uint32_t>& values,
                    const std::vector<scmp_arg_cmp>& provided = {}) {
    list_.Add(kAllow, calls, provided);
    for (const std::uint32_t value : values) {
      std::vector<scmp_arg_cmp> conditions = provided;
      conditions.push_back(Masked(argument, UINT32_MAX, value));
      exceptions_.Add(kRefuse, calls, conditions);
    }
  }

  const Program& list() const { return list_; }
  const Program& exceptions() const { return exceptions_; }

 private:
  Program list_{kAbsent};
  Program exceptions_{kAllow};
};

// Other families reach past the network namespace (AF_VSOCK) or load little-used kernel code.
void AddSocketRules(Filter& filter) {
  constexpr std::uint32_t kNoSuchFamily = SCMP_ACT_ERRNO(EAFNOSUPPORT);
  for (int family = 0; family < AF_NETLINK; ++family) {
    const bool allowed = family == AF_UNIX || family == AF_INET || family == AF_INET6;
    filter.Add(allowed ? kAllow : kNoSuchFamily, "socket", {Is(0, family)});
  }
  filter.Add(kNoSuchFamily, "socket", {{0, SCMP_CMP_GT, AF_NETLINK}});
  filter.Add(kAllow, "socket", {Is(0, AF_NETLINK), Is(2, NETLINK_ROUTE)});
  filter.Add(kAllow, "socket", {Is(0, AF_NETLINK), Is(2, NETLINK_SOCK_DIAG)});
  // Programs take this error to mean a kernel without auditing, and carry on.
  filter.Add(SCMP_ACT_ERRNO(EPROTONOSUPPORT), "socket", {Is(0, AF_NETLINK), Is(2, NETLINK_AUDIT)});
  filter.Add(kAllow, "socketpair", {Is(0, AF_UNIX)});
}

// LeakSanitizer stops its own threads and reads their registers. Nothing can be changed or stepped.
void AddPtraceRules(Filter& filter) {
  constexpr int kGetRegisters = 12;  // PTRACE_GETREGS, which arm64 lacks
  for (const int request : {PTRACE_ATTACH, PTRACE_DETACH, PTRACE_GETREGSET, kGetRegisters}) {
    filter.Add(kAllow, "ptrace", {Is(0, request)});
  }
  for (const int request : {PTRACE_TRACEME, PTRACE_SEIZE, PTRACE_PEEKDATA, PTRACE_POKEDATA}) {
    filter.Add(kRefuse, "ptrace", {Is(0, request)});
  }
}

// pid 1 has the worker's uid, and watches the masks and the memory. It must not be slowed down or
// starved of descriptors: by its pid, by its process group, which is 1 too, or by its user.
void AddSchedulingRules(Filter& filter) {
  filter.RefuseValues("prlimit64 sched_setaffinity sched_setattr sched_setparam sched_setscheduler",
                      0, {1});
  const auto spare_init = [&](const std::string& call, int process, int group, int user) {
    for (const int kind : {process, group}) filter.RefuseValues(call, 1, {1}, {Is(0, kind)});
    filter.Add(kRefuse, call, {Is(0, user)});
  };
  spare_init("setpriority", PRIO_PROCESS, PRIO_PGRP, PRIO_USER);
  spare_init("ioprio_set", 1, 2, 3);  // IOPRIO_WHO_*, whose header is not valid C++
}

// The worktree is not mounted nosuid on the host. The calls that create files need no rule, since
// the kernel clears these bits when the new file gets its content.
void AddModeRules(Filter& filter, bool root_group) {
  for (const auto& [calls, mode] : {std::pair("chmod fchmod", 1U), std::pair("fchmodat", 2U)}) {
    filter.RefuseFlags(calls, mode, S_ISUID);
    // A filter cannot tell a directory from a program, but the bit does nothing for a program
    // that its group may not execute.
    constexpr std::uint32_t kBits = S_ISGID | S_IXGRP;
    if (root_group) filter.Except(kRefuse, calls, {Masked(mode, kBits, kBits)});
  }
  // The set-group-ID bit survives while the group may not execute, which an ACL could then change.
  constexpr const char* kAttributeCalls = "setxattr lsetxattr fsetxattr";
  filter.Add(kAllow, kAttributeCalls);
  if (root_group) filter.Except(SCMP_ACT_ERRNO(EOPNOTSUPP), kAttributeCalls);
}

// pid 1 makes these under the list alone.
void AddSetUpRules(Filter& filter) {
  for (const auto& [action, calls] :
       {std::pair(kRefuse, "pivot_root sethostname umount2"),
        std::pair(kAbsent, "fsconfig fsmount fsopen mount_setattr move_mount open_tree")}) {
    filter.Add(kAllow, calls);
    filter.Except(action, calls);
  }
}

void AddRules(Filter& filter, bool root_group) {
  constexpr std::uint32_t kNamespaces = CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWNET |
                                        CLONE_NEWIPC | CLONE_NEWUTS | CLONE_NEWCGROUP;
  filter.Add(kAllow, kAllowedCalls);
  filter.Add(kRefuse, kRefusedCalls);
  filter.RefuseFlags("clone", 0, kNamespaces);
  filter.RefuseFlags("unshare", 0, kNamespaces | CLONE_NEWTIME);
  filter.RefuseFlags("seccomp", 1, SECCOMP_FILTER_FLAG_NEW_LISTENER);
  filter.RefuseValues("ioctl", 1, {TIOCSTI, TIOCLINUX});
  AddSetUpRules(filter);
  AddSocketRules(filter);
  AddPtraceRules(filter);
  AddSchedulingRules(filter);
  AddModeRules(filter, root_group);
}

void PrintFilters(std::ostream& out) {
  Filter plain;
  AddRules(plain, false);
  plain.list().Print(out, "kAllowList");
  plain.exceptions().Print(out, "kExceptions");
  Filter for_root_group;
  AddRules(for_root_group, true);
  for_root_group.exceptions().Print(out, "kRootGroupsExceptions");
}

}  // namespace
}  // namespace cordon::sandbox

int main(int argc, char** argv) {
  if (argc != 2) return EXIT_FAILURE;
  std::ofstream out(argv[1]);
  out << "#pragma once\n#include <linux/filter.h>\n#include <span>\nnamespace cordon::sandbox {\n";
  cordon::sandbox::PrintFilters(out);
  cordon::sandbox::PrintBrokerFilters(out);
  out << "}\n" << std::flush;
  return out ? EXIT_SUCCESS : EXIT_FAILURE;
}
