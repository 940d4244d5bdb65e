#include "warden/processes.h"

#include <sys/resource.h>
#include <sys/syscall.h>

#include <algorithm>

#include "warden/family.h"
#include "warden/mark.h"

namespace cordon::sandbox::warden {
namespace {

// The answer for a stranger is the one that a pid namespace would give.
Result<Reply> OnOwnProcess(const Call& call, pid_t pid) {
  if (pid == 0 || pid == call.thread() || IsDescendant(pid)) return LeaveToKernel();
  return Errno(ESRCH);
}

// A group lies within a session, and the worker's sessions hold no process but its own.
Result<Reply> OnOwnGroup(pid_t group) {
  if (group == 0 || IsDescendant(group) ||
      std::ranges::count(CORDON_TRY(Descendants()), group, &Relative::group) != 0) {
    return LeaveToKernel();
  }
  return Errno(ESRCH);
}

// As kill takes it, for which -1 is every process.
Result<Reply> OnOwnProcessOrGroup(const Call& call, std::int64_t id) {
  if (id == -1) return Errno(EPERM);
  return id < 0 ? OnOwnGroup(static_cast<pid_t>(-id)) : OnOwnProcess(call, static_cast<pid_t>(id));
}

Result<Reply> OnOwnPriority(const Call& call, int process_kind) {
  return call.integer(0) == process_kind ? OnOwnProcess(call, call.integer(1))
                                         : OnOwnGroup(call.integer(1));
}

}  // namespace

Result<Reply> ServeProcessCall(const Call& call) {
  switch (call.number()) {
    case SYS_kill:
      return OnOwnProcessOrGroup(call, call.integer(0));
    case SYS_fcntl:
      return OnOwnProcessOrGroup(call, call.integer(2));
    case SYS_prlimit64:
      if (call.integer(1) == kMarkingLimit && call.argument(2) != 0) return Errno(EPERM);
      return OnOwnProcess(call, call.integer(0));
    case SYS_setpriority:
      return OnOwnPriority(call, PRIO_PROCESS);
    case SYS_ioprio_set:
      return OnOwnPriority(call, /*IOPRIO_WHO_PROCESS*/ 1);
    default:
      return OnOwnProcess(call, call.integer(0));
  }
}

}  // namespace cordon::sandbox::warden
