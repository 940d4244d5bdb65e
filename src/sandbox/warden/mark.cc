#include "warden/mark.h"

#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "cordon/base/sha256.h"
#include "cordon/sandbox/survivors.h"
#include "kernel.h"
#include "warden/family.h"

namespace cordon::sandbox {
namespace {

rlim_t MarkOf(const Path& staging) {
  return std::stoull(Sha256Hex(staging.native()).substr(0, 15), nullptr, 16);
}

// Whether the process has the mark, and was alive. One that is dead may never be reaped, in a
// container with no init.
bool KillIfMarked(pid_t pid, rlim_t mark) {
  rlimit limit{};
  if (::prlimit(pid, warden::kMarkingLimit, nullptr, &limit) != 0 || limit.rlim_max != mark ||
      ::kill(pid, SIGKILL) != 0) {
    return false;
  }
  const std::optional<warden::Relative> process = warden::LookUp(pid);
  return process && !process->dead;
}

// The number that ends a file of /proc.
Result<pid_t> LastNumberIn(const Path& path) {
  const std::string text = CORDON_TRY(ReadSetting(AT_FDCWD, path));
  return static_cast<pid_t>(NumberAfter(text.substr(text.rfind(' ') + 1), ""));
}

Result<pid_t> NewestPid() {
  return LastNumberIn("/proc/loadavg");
}

// A process that forks and exits without pause is never where a listing of /proc found it. But ids
// are given out in order, and trying one takes far less time than a fork, so this overtakes it.
// `tried` is the last id to have been tried.
Result<bool> KillNewcomers(pid_t& tried, rlim_t mark) {
  constexpr pid_t kMostPids = 1 << 22;  // PID_MAX_LIMIT
  const pid_t limit = LastNumberIn("/proc/sys/kernel/pid_max").value_or(kMostPids);
  bool found = false;
  while (true) {
    const pid_t newest = CORDON_TRY(NewestPid());
    if (newest == tried) return found;
    while (tried != newest) {
      tried = tried < std::max(limit, newest) ? tried + 1 : 0;
      found |= tried != 0 && KillIfMarked(tried, mark);
    }
  }
}

}  // namespace

Status warden::MarkThisProcess(const Path& staging) {
  const rlimit mark{MarkOf(staging), MarkOf(staging)};
  if (::setrlimit(kMarkingLimit, &mark) == 0) return {};
  return FailErrno("cannot mark the worker's processes, which needs `ulimit -Hx` to be unlimited");
}

Status KillSurvivors(const Path& staging) {
  const rlim_t mark = MarkOf(staging);
  // A /proc that shows only processes does not tell, and then the listing has to do.
  Result<pid_t> tried = NewestPid();
  if (!tried && tried.error().code != ENOENT) return Failure(tried.error());
  // The first listing can miss a process that has its id already and is still being made.
  for (bool first = true;; first = false) {
    bool found = false;
    for (const warden::Relative& process : CORDON_TRY(warden::AllProcesses())) {
      found |= KillIfMarked(process.pid, mark);
    }
    if (tried) found |= CORDON_TRY(KillNewcomers(*tried, mark));
    if (!found && !first) return {};
    if (found) ::usleep(1000);
  }
}

}  // namespace cordon::sandbox
