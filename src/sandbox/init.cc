#include "init.h"

#include <poll.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <optional>

#include "checklist.h"
#include "cordon/base/subprocess.h"
#include "cordon/base/units.h"
#include "memory_watch.h"
#include "network.h"
#include "protocol.h"
#include "worker_image.h"

namespace cordon::sandbox {
namespace {

class PidNamespace final : public Custody {
 public:
  PidNamespace(const Plan& plan, int terminal) : image_(plan, terminal) {}

  Result<pid_t> Spawn() override { return image_.Spawn(); }

  // The kernel would do this when pid 1 exits, but only after it has torn down the namespaces.
  void KillAll() override {
    ::kill(-1, SIGKILL);
    while (::waitpid(-1, nullptr, __WALL) > 0) {
    }
  }

 private:
  WorkerImage image_;
};

// The worker's exit code, if it is among the dead or is to be killed.
std::optional<int> ReapDead(int signals, pid_t worker) {
  signalfd_siginfo signal{};
  if (::read(signals, &signal, sizeof signal) < 0) return std::nullopt;
  if (signal.ssi_signo != SIGCHLD) return 128 + SIGKILL;
  int status = 0;
  // A worker can make orphans as fast as they are reaped, so the watches get their turn in between.
  for (int reaped = 0; reaped < 1000; ++reaped) {
    const pid_t pid = ::waitpid(-1, &status, WNOHANG | __WALL);
    if (pid <= 0) return std::nullopt;
    // A child that the worker made pid 1's, and traced, reports stops too.
    if (pid == worker && !WIFSTOPPED(status)) return ExitCodeOf(status);
  }
  ::kill(::getpid(), SIGCHLD);
  return std::nullopt;
}

// Why the worker must not go on, if so.
std::optional<Note> FindBreach(const Duties& duties, bool masks_touched, MemoryWatch& memory) {
  if (const auto lifted = masks_touched ? duties.masks.Check() : std::nullopt) {
    return Note{Word::kBreach, static_cast<int>(ControlId::kMaskWatch),
                fmt::format("{} was replaced, moved or removed, which lifted its mask", *lifted)};
  }
  const auto excess = memory.Check();
  constexpr int kControl = static_cast<int>(ControlId::kMemoryLimit);
  if (!excess) return Note{Word::kBreach, kControl, excess.error().message};
  if (!*excess) return std::nullopt;
  return Note{Word::kOutOfMemory, kControl,
              fmt::format("the worker used {}, and the limit is {}", FormatSize(**excess),
                          FormatSize(*duties.memory_limit))};
}

Result<int> AwaitWorker(pid_t worker, int deaths, Custody& custody, const Duties& duties) {
  const int channel = duties.channel;
  MemoryWatch memory(duties.memory_limit, duties.census);
  int socket_requests = duties.socket_requests.get();
  while (true) {
    pollfd sources[] = {{duties.masks.fd(), POLLIN},
                        {deaths, POLLIN},
                        {channel, POLLIN},
                        {socket_requests, POLLIN}};
    // As unsigned, "for ever" is the longest.
    const auto timeout = static_cast<int>(std::min<unsigned>(memory.Timeout(), custody.Timeout()));
    if (::poll(sources, std::size(sources), timeout) < 0 && errno != EINTR) {
      return FailErrno("poll");
    }
    std::optional<Note> breach = FindBreach(duties, sources[0].revents != 0, memory);
    if (!breach) breach = custody.FindBreach();
    if (breach) {
      custody.KillAll();
      CORDON_TRY(Tell(channel, breach->word, breach->number, breach->text));
      return 128 + SIGKILL;
    }
    if (const auto code = sources[1].revents != 0 ? ReapDead(deaths, worker) : std::nullopt) {
      return *code;
    }
    if (sources[3].revents != 0 && !GiveSocket(socket_requests)) socket_requests = -1;
    // To the whole group, as a terminal does: a shell runs no handler while it waits for a command.
    if (sources[2].revents != 0) ::kill(-worker, CORDON_TRY(Hear(channel)).number);
  }
}

}  // namespace

void ResetSignals() {
  sigset_t all;
  ::sigfillset(&all);
  ::sigprocmask(SIG_SETMASK, &all, nullptr);
  for (int number = 1; number < NSIG; ++number) ::signal(number, SIG_DFL);
}

Status Serve(Custody& custody, const Duties& duties) {
  const int channel = duties.channel;
  sigset_t child;
  ::sigemptyset(&child);
  ::sigaddset(&child, SIGCHLD);
  if (duties.kill_signal != 0) ::sigaddset(&child, duties.kill_signal);
  const Fd deaths(::signalfd(-1, &child, SFD_CLOEXEC | SFD_NONBLOCK));
  if (!deaths) return FailErrno("signalfd");

  if (CORDON_TRY(Hear(channel)).word != Word::kRun) return Fail("the run was called off");
  const Result<pid_t> worker = custody.Spawn();
  // The pty stays open, or it would hang up whenever the worker had closed its own copies.
  for (const int stream : {0, 1, 2}) {
    if (stream != duties.terminal) ::close(stream);
  }
  if (!worker) {
    const Error& error = worker.error();
    return Tell(channel, Word::kExited, error.code == ENOENT ? 127 : 126, error.message);
  }
  const int code = CORDON_TRY(AwaitWorker(*worker, deaths.get(), custody, duties));
  custody.KillAll();
  return Tell(channel, Word::kExited, code);
}

Status ServeAsInit(const Plan& plan, const Duties& duties) {
  PidNamespace custody(plan, duties.terminal);
  return Serve(custody, duties);
}

}  // namespace cordon::sandbox
