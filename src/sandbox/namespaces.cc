#include "namespaces.h"

#include <linux/sched.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <cstdint>

#include "cordon/sandbox/kernel_support.h"
#include "kernel.h"

namespace cordon::sandbox {
namespace {

// Such as "net:[4026531840]".
Result<std::string> NamespaceId(int proc, const char* name) {
  char id[64];
  const ssize_t size = ::readlinkat(proc, fmt::format("self/ns/{}", name).c_str(), id, sizeof id);
  if (size < 0) return FailErrno("cannot read /proc/self/ns/{}", name);
  return std::string(id, size);
}

bool SysctlIs(const char* name, std::string_view value) {
  return ReadSetting(AT_FDCWD, Path("/proc/sys") / name).value_or("") == value;
}

std::string FixForRefusal(int code) {
  if (code == ENOSPC || code == EUSERS) {
    return "the limit on namespaces is 0 or used up: see `sysctl user`, and raise it with "
           "`sudo sysctl user.max_user_namespaces=15000`, or do without them by `-p container`";
  }
  if (code != EPERM && code != EACCES && code != ENOSYS) return {};
  if (code == EPERM && SysctlIs("kernel/unprivileged_userns_clone", "0")) {
    return "allow user namespaces with `sudo sysctl kernel.unprivileged_userns_clone=1`, or do "
           "without them by `-p container`";
  }
  if (code != ENOSYS && SysctlIs("kernel/apparmor_restrict_unprivileged_userns", "1")) {
    return "AppArmor restricts user namespaces: allow them for this one program with "
           "`sudo scripts/install-apparmor.sh PATH_TO_CORDON`, or do without them by `-p "
           "container`";
  }
  if (::prctl(PR_GET_SECCOMP) > 0) {
    return "a seccomp filter, such as a container's, forbids this: add `-p container`, or run the "
           "container with Cordon's seccomp profile, as in --security-opt "
           "seccomp=containers/seccomp.json";
  }
  if (code == ENOSYS) return FixForMissingCall();
  return "the host refuses user namespaces, as it does in a chroot or under some security modules: "
         "do without them by `-p container`";
}

}  // namespace

Result<Cloned> CloneInit(int cgroup) {
  int pidfd = -1;
  clone_args arguments{.flags = CLONE_NEWUSER | CLONE_NEWPID | CLONE_PIDFD,
                       .pidfd = reinterpret_cast<std::uintptr_t>(&pidfd),
                       .exit_signal = SIGCHLD};
  if (cgroup >= 0) {
    arguments.flags |= CLONE_INTO_CGROUP;
    arguments.cgroup = cgroup;
  }
  const auto pid = static_cast<pid_t>(::syscall(SYS_clone3, &arguments, sizeof arguments));
  if (pid < 0) return Failure(ExplainRefusal(FailErrno("cannot make a user namespace").value()));
  return Cloned{pid, Fd(pid == 0 ? -1 : pidfd)};
}

Status MapOwnIds(int proc, Ids inside, Ids outside) {
  // The files of a process that is not dumpable belong to root.
  ::prctl(PR_SET_DUMPABLE, 1);
  // An unprivileged gid map is accepted only once groups can no longer be dropped.
  CORDON_TRY(WriteSetting(proc, "self/setgroups", "deny"));
  CORDON_TRY(WriteSetting(proc, "self/gid_map", fmt::format("{} {} 1", inside.gid, outside.gid)));
  return WriteSetting(proc, "self/uid_map", fmt::format("{} {} 1", inside.uid, outside.uid));
}

Result<Attached> Unshare(int proc, int flag, const char* name) {
  if (::unshare(flag) != 0) {
    return Failure(ExplainRefusal(FailErrno("cannot make a {} namespace", name).value()));
  }
  std::string id = CORDON_TRY(NamespaceId(proc, name));
  return Attached{"unshare", std::move(id)};
}

Result<Attached> UnshareMounts(int proc) {
  Attached attached = CORDON_TRY(Unshare(proc, CLONE_NEWNS, "mnt"));
  // Otherwise the host's later mounts would arrive, without our read-only flag.
  if (::mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) != 0) {
    return Failure(ExplainRefusal(FailErrno("cannot make the mounts private").value()));
  }
  return attached;
}

Result<Attached> UnshareHostname(int proc, const std::string& hostname) {
  Attached attached = CORDON_TRY(Unshare(proc, CLONE_NEWUTS, "uts"));
  if (::sethostname(hostname.data(), hostname.size()) != 0) {
    return Failure(ExplainRefusal(FailErrno("cannot set the host name to {}", hostname).value()));
  }
  return attached;
}

Result<Attached> CheckPidNamespace(int proc) {
  if (::getpid() != 1) return Fail("the pid namespace is still the host's");
  std::string id = CORDON_TRY(NamespaceId(proc, "pid"));
  return Attached{"clone3, with Cordon's own pid 1", std::move(id)};
}

Result<Attached> NestUserNamespace(int proc, Ids ids) {
  // A container's /proc/sys is read-only. The seccomp filter refuses new namespaces in any case.
  const bool capped = WriteSetting(proc, "sys/user/max_user_namespaces", "1").has_value();
  const Attached nested = CORDON_TRY(Unshare(proc, CLONE_NEWUSER, "user"));
  CORDON_TRY(MapOwnIds(proc, ids, ids));
  return Attached{"clone3, and a second namespace inside the first",
                  fmt::format("{}, uid {}; further ones are refused by seccomp{}", nested.detail,
                              ::getuid(), capped ? " and user.max_user_namespaces" : "")};
}

Error ExplainRefusal(const Error& error) {
  const std::string fix = FixForRefusal(error.code);
  return fix.empty() ? error : WithFix(error, fix).value();
}

}  // namespace cordon::sandbox
