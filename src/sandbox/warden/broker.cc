#include "warden/broker.h"

#include <poll.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include <system_error>
#include <thread>

#include "warden/metadata.h"
#include "warden/processes.h"

namespace cordon::sandbox::warden {
namespace {

// Since Linux 6.6, this hands the processor straight from the caller to the broker and back.
void AskForQuickTurns(int listener) {
  constexpr unsigned long kSetFlags = SECCOMP_IOW(4, __u64);
  constexpr unsigned long kSynchronousWakeUp = 1;
  ::ioctl(listener, kSetFlags, kSynchronousWakeUp);
}

bool HasNoCallersLeft(int listener) {
  pollfd state{.fd = listener};
  return ::poll(&state, 1, 0) > 0 && (state.revents & POLLHUP) != 0;
}

}  // namespace

Status Broker::Start(Fd listener) {
  AskForQuickTurns(listener.get());
  try {
    // Never closed, since a connection's thread may answer at any time.
    std::thread(&Broker::Run, this, listener.Release()).detach();
  } catch (const std::system_error& error) {
    return FailCode(error.code().value(), "cannot start the broker");
  }
  return {};
}

void Broker::Run(int listener) {
  while (true) {
    if (const Result<Call> call = Call::Receive(listener)) {
      call->Answer(Serve(*call));
    } else if (HasNoCallersLeft(listener)) {
      return;
    }
  }
}

Result<Reply> Broker::Serve(const Call& call) {
  switch (call.number()) {
    case SYS_openat:
      return stand_ins_.ServeOpen(call, 1);
    case SYS_faccessat:
      return stand_ins_.ServeAccess(call, 1);
    case SYS_statx:
      return stand_ins_.ServeStatx(call);
#ifdef SYS_open
    case SYS_open:
      return stand_ins_.ServeOpen(call, 0);
    case SYS_access:
      return stand_ins_.ServeAccess(call, 0);
    case SYS_unlink:
      return stand_ins_.ServeUnlink(call, 0);
    case SYS_link:
      return stand_ins_.ServeLink(call, 0, 1);
#else
    case SYS_unlinkat:
      return stand_ins_.ServeUnlink(call, 1);
    case SYS_linkat:
      return stand_ins_.ServeLink(call, 1, 3);
#endif
    case SYS_socket:
      return sockets_.ServeSocket(call);
    case SYS_socketpair:
      return Sockets::ServeDatagramPair(call);
    case SYS_bind:
      return sockets_.ServeBind(call);
    case SYS_listen:
      return sockets_.ServeListen(call);
    case SYS_connect:
      return sockets_.ServeConnect(call);
    case SYS_kill:
    case SYS_tkill:
    case SYS_tgkill:
    case SYS_rt_sigqueueinfo:
    case SYS_rt_tgsigqueueinfo:
    case SYS_fcntl:
    case SYS_prlimit64:
    case SYS_sched_setaffinity:
    case SYS_sched_setattr:
    case SYS_sched_setparam:
    case SYS_sched_setscheduler:
    case SYS_setpriority:
    case SYS_ioprio_set:
      return ServeProcessCall(call);
    default:
      return ServeMetadataCall(call, writable_);
  }
}

}  // namespace cordon::sandbox::warden
