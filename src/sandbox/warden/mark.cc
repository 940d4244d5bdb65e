#include "warden/mark.h"

#include <unistd.h>

#include <csignal>

#include "cordon/base/sha256.h"
#include "cordon/sandbox/survivors.h"
#include "warden/family.h"

namespace cordon::sandbox {
namespace {

rlim_t MarkOf(const Path& staging) {
  return std::stoull(Sha256Hex(staging.native()).substr(0, 15), nullptr, 16);
}

}  // namespace

Status warden::MarkThisProcess(const Path& staging) {
  const rlimit mark{MarkOf(staging), MarkOf(staging)};
  if (::setrlimit(kMarkingLimit, &mark) == 0) return {};
  return FailErrno("cannot mark the worker's processes, which needs `ulimit -Hx` to be unlimited");
}

Status KillSurvivors(const Path& staging) {
  const rlim_t mark = MarkOf(staging);
  for (bool found = true; found;) {
    found = false;
    for (const warden::Relative& process : CORDON_TRY(warden::AllProcesses())) {
      rlimit limit{};
      if (::prlimit(process.pid, warden::kMarkingLimit, nullptr, &limit) != 0 ||
          limit.rlim_max != mark) {
        continue;
      }
      // One that is dead may never be reaped, in a container with no init.
      found |= ::kill(process.pid, SIGKILL) == 0 && !process.dead;
    }
    if (found) ::usleep(1000);
  }
  return {};
}

}  // namespace cordon::sandbox
