#include "resource_limits.h"

#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <sys/vfs.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>

#include "cordon/base/units.h"

namespace cordon::sandbox {
namespace {

bool CanFork() {
  const pid_t child = ::_Fork();
  if (child == 0) ::_exit(0);
  return child > 0 && ::waitpid(child, nullptr, 0) == child;
}

}  // namespace

std::uint64_t ScratchSize(const Limits& limits) {
  if (limits.scratch) return *limits.scratch;
  struct sysinfo machine{};
  ::sysinfo(&machine);
  return std::uint64_t{machine.totalram} * machine.mem_unit / 2;
}

Result<Attached> CheckScratchLimit(int store) {
  struct statfs status{};
  if (::fstatfs(store, &status) != 0) return FailErrno("cannot read the size of scratch space");
  return Attached{"tmpfs size", FormatSize(status.f_blocks * status.f_bsize) +
                                    " for the home, /tmp, /var/tmp and /dev/shm together"};
}

Result<Attached> LimitProcesses(std::uint64_t processes) {
  rlimit limit{};
  ::getrlimit(RLIMIT_NPROC, &limit);
  const rlim_t with_init = std::min<rlim_t>(processes, limit.rlim_max - 1) + 1;
  // The kernel accepts this limit from the host's root, and then ignores it.
  limit = {.rlim_cur = 1, .rlim_max = with_init};
  if (::setrlimit(RLIMIT_NPROC, &limit) != 0) return FailErrno("cannot set RLIMIT_NPROC");
  if (CanFork()) {
    return Fail(
        "RLIMIT_NPROC does not bind root, and there is neither a delegated cgroup nor an "
        "idmapped mount here; run Cordon as an ordinary user");
  }
  limit.rlim_cur = with_init;
  if (::setrlimit(RLIMIT_NPROC, &limit) != 0) return FailErrno("cannot set RLIMIT_NPROC");
  return Attached{"RLIMIT_NPROC", fmt::format("{} processes and threads", with_init - 1)};
}

Status StemForkBombs(std::uint64_t processes) {
  constexpr rlim_t kSlack = 256;
  rlimit limit{};
  ::getrlimit(RLIMIT_NPROC, &limit);
  const rlim_t most = limit.rlim_cur;
  // Only a trial tells how many there are.
  for (limit.rlim_cur = kSlack; limit.rlim_cur < most / 4; limit.rlim_cur *= 2) {
    if (::setrlimit(RLIMIT_NPROC, &limit) != 0 || CanFork()) break;
  }
  limit.rlim_cur = limit.rlim_max = std::min(most, (2 * limit.rlim_cur) + processes);
  if (::setrlimit(RLIMIT_NPROC, &limit) != 0) return FailErrno("cannot set RLIMIT_NPROC");
  return {};
}

}  // namespace cordon::sandbox
