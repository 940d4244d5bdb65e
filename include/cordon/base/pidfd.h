#pragma once

#include <sys/syscall.h>
#include <unistd.h>

#include <string_view>

#include "cordon/base/fd.h"

// glibc 2.36 declares its own wrappers without C linkage, so C++ cannot call them.
namespace cordon {

// `who` names the process in an error.
inline Result<Fd> PidfdOf(pid_t pid, std::string_view who) {
  Fd pidfd(static_cast<int>(::syscall(SYS_pidfd_open, pid, 0)));
  if (!pidfd) return FailErrno("cannot watch {}", who);
  return pidfd;
}

// Does nothing to a process that has gone.
inline void SignalPidfd(int pidfd, int number) {
  ::syscall(SYS_pidfd_send_signal, pidfd, number, nullptr, 0);
}

}  // namespace cordon
