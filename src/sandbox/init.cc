#include "init.h"

#include <poll.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <optional>
#include <string>
#include <vector>

#include "checklist.h"
#include "cordon/base/subprocess.h"
#include "cordon/base/units.h"
#include "memory_watch.h"
#include "network.h"
#include "protocol.h"

namespace cordon::sandbox {
namespace {

// The worker's first process shares pid 1's memory until it execs, which spares copying it.
class WorkerImage {
 public:
  WorkerImage(const Plan& plan, int terminal)
      : words_(plan.argv),
        assignments_(Assignments(plan.environment)),
        argv_(Pointers(words_)),
        environment_(Pointers(assignments_)),
        terminal_(terminal) {}

  Result<pid_t> Spawn() {
    environ = environment_.data();  // execvp searches this PATH
    const pid_t pid = ::vfork();    // NOLINT(bugprone-unsafe-functions): see above
    if (pid == 0) Exec();
    if (pid < 0) return FailErrno("cannot start {}", words_.front());
    if (error_ == 0) return pid;
    return FailCode(error_, fmt::format("cannot run {}", words_.front()));
  }

 private:
  static std::vector<char*> Pointers(std::vector<std::string>& strings) {
    std::vector<char*> pointers(strings.size() + 1);
    for (std::size_t i = 0; i < strings.size(); ++i) pointers[i] = strings[i].data();
    return pointers;
  }

  [[noreturn, gnu::noinline]] void Exec() {
    sigset_t none;
    ::sigemptyset(&none);
    if (::setsid() >= 0 && (terminal_ < 0 || ::ioctl(terminal_, TIOCSCTTY, 0) == 0) &&
        ::sigprocmask(SIG_SETMASK, &none, nullptr) == 0) {
      ::execvp(argv_.front(), argv_.data());
    }
    error_ = errno;
    ::_exit(127);
  }

  std::vector<std::string> words_;
  std::vector<std::string> assignments_;
  std::vector<char*> argv_;
  std::vector<char*> environment_;
  int terminal_;
  volatile int error_ = 0;
};

// The worker's exit code, if it is among the dead.
std::optional<int> ReapDead(int deaths, pid_t worker) {
  signalfd_siginfo death{};
  if (::read(deaths, &death, sizeof death) < 0) return std::nullopt;
  int status = 0;
  for (pid_t pid = 0; (pid = ::waitpid(-1, &status, WNOHANG | __WALL)) > 0;) {
    // A child that the worker made pid 1's, and traced, reports stops too.
    if (pid == worker && !WIFSTOPPED(status)) return ExitCodeOf(status);
  }
  return std::nullopt;
}

// The kernel would do this when pid 1 exits, but only after it has torn down the namespaces.
void KillTheRest() {
  ::kill(-1, SIGKILL);
  while (::waitpid(-1, nullptr, __WALL) > 0) {
  }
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

Result<int> AwaitWorker(pid_t worker, int deaths, const Duties& duties) {
  const int channel = duties.channel;
  MemoryWatch memory(duties.memory_limit);
  int socket_requests = duties.socket_requests.get();
  while (true) {
    pollfd sources[] = {{duties.masks.fd(), POLLIN},
                        {deaths, POLLIN},
                        {channel, POLLIN},
                        {socket_requests, POLLIN}};
    if (::poll(sources, std::size(sources), memory.Timeout()) < 0 && errno != EINTR) {
      return FailErrno("poll");
    }
    if (const auto breach = FindBreach(duties, sources[0].revents != 0, memory)) {
      KillTheRest();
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

Status ServeAsInit(const Plan& plan, const Duties& duties) {
  const int channel = duties.channel;
  sigset_t child;
  ::sigemptyset(&child);
  ::sigaddset(&child, SIGCHLD);
  const Fd deaths(::signalfd(-1, &child, SFD_CLOEXEC | SFD_NONBLOCK));
  if (!deaths) return FailErrno("signalfd");
  WorkerImage image(plan, duties.terminal);

  if (CORDON_TRY(Hear(channel)).word != Word::kRun) return Fail("the run was called off");
  const Result<pid_t> worker = image.Spawn();
  // The pty stays open, or it would hang up whenever the worker had closed its own copies.
  for (const int stream : {0, 1, 2}) {
    if (stream != duties.terminal) ::close(stream);
  }
  if (!worker) {
    const Error& error = worker.error();
    return Tell(channel, Word::kExited, error.code == ENOENT ? 127 : 126, error.message);
  }
  const int code = CORDON_TRY(AwaitWorker(*worker, deaths.get(), duties));
  KillTheRest();
  return Tell(channel, Word::kExited, code);
}

}  // namespace cordon::sandbox
