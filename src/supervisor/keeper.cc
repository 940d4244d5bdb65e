#include "keeper.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <exception>
#include <utility>

#include "cordon/base/channel.h"
#include "cordon/base/log.h"
#include "cordon/supervisor/finish.h"
#include "notify.h"

namespace cordon::supervisor {
namespace {

// The keeper inherits the supervisor's blocked signals, so a service manager's SIGTERM to every
// process leaves it to finish. Its own session spares it a SIGKILL to the process group.
void DetachKeeper() {
  ::setsid();
  ::prctl(PR_SET_NAME, "cordon-keeper");
  ::prctl(PR_SET_DUMPABLE, 0);
  if (const Result<Fd> null = Open("/dev/null", O_RDWR)) {
    ::dup2(null->get(), STDIN_FILENO);
    ::dup2(null->get(), STDOUT_FILENO);
  }
}

// The kernel kills pid 1 with the supervisor, and pid 1 is the last of its namespace to go.
void AwaitDeath(const Fd& pidfd) {
  if (!pidfd) return;
  ::syscall(SYS_pidfd_send_signal, pidfd.get(), SIGKILL, nullptr, 0);
  pollfd gone{.fd = pidfd.get(), .events = POLLIN};
  TEMP_FAILURE_RETRY(::poll(&gone, 1, -1));
}

journal::Ending AwaitEnding(int channel, const Keeper::Charge& charge) {
  Fd sandbox;
  while (std::optional<Message> message = ReceiveMessage(channel).value_or(std::nullopt)) {
    const Json request = ParseJson(message->body, 2 * kMaxJsonDepth).value_or(Json());
    if (!message->descriptors.empty()) {
      sandbox = std::move(message->descriptors.front());
    } else if (request.contains("ask")) {
      Notify(charge.notify, request["ask"], charge.live.run.id, charge.environment,
             charge.untrusted);
    } else if (Result<journal::Ending> ending = journal::EndingFromJson(request)) {
      return std::move(*ending);
    }
  }
  AwaitDeath(sandbox);
  return {.cause = {.code = journal::CauseCode::kSupervisorLost,
                    .detail = "the supervisor died, and the worker with it"}};
}

void Keep(int channel, Keeper::Charge& charge) {
  DetachKeeper();
  const journal::Ending ending = AwaitEnding(channel, charge);
  const Result<Conclusion> sealed =
      Finish(charge.state, charge.live, ending, charge.environment, charge.secrets);
  // Before the reply, so that a run started as soon as this one returns finds the worktree free.
  charge.worktree_locks.clear();
  charge.live.lock.Reset();
  const Json reply =
      sealed ? Json{{"ending", journal::ToJson(sealed->ending)}, {"eventful", sealed->eventful}}
             : Json{{"error", sealed.error().message}};
  if (!SendMessage(channel, Dump(reply)) && !sealed) log::Error("{}", sealed.error().message);
}

}  // namespace

Result<Keeper> Keeper::Start(Charge charge) {
  auto [ours, theirs] = CORDON_TRY(MakeSocketPair(SOCK_STREAM));
  const pid_t pid = ::fork();
  if (pid < 0) return FailErrno("cannot start the keeper");
  if (pid > 0) return Keeper(pid, std::move(ours), charge);

  ours.Reset();
  try {
    Keep(theirs.get(), charge);
  } catch (const std::exception& error) {
    // Unwinding any further would run the supervisor's code a second time.
    log::Error("the keeper failed: {}", error.what());
  }
  ::_exit(0);
}

Keeper::Keeper(Keeper&& other) noexcept
    : pid_(std::exchange(other.pid_, -1)),
      channel_(std::move(other.channel_)),
      locks_(std::move(other.locks_)) {}

Keeper::~Keeper() {
  if (pid_ < 0) return;
  // Shut down and not just closed: a child of ours may still hold a copy.
  ::shutdown(channel_.get(), SHUT_WR);
  TEMP_FAILURE_RETRY(::waitpid(pid_, nullptr, 0));
}

Result<Fd> Keeper::OpenPidfd() const {
  Fd pidfd(static_cast<int>(::syscall(SYS_pidfd_open, pid_, 0)));
  if (!pidfd) return FailErrno("cannot watch the keeper");
  return pidfd;
}

Status Keeper::Watch(int pidfd) const {
  return SendMessage(channel_.get(), "{}", std::array{pidfd});
}

Status Keeper::Notify(const Json& ask) const {
  return SendMessage(channel_.get(), Dump({{"ask", ask}}));
}

Result<Conclusion> Keeper::Finish(const journal::Ending& ending) {
  constexpr std::string_view kLater = "the next cordon command will finish the run";
  std::optional<Message> reply;
  if (SendMessage(channel_.get(), Dump(journal::ToJson(ending)))) {
    reply = ReceiveMessage(channel_.get()).value_or(std::nullopt);
  }
  if (!reply) return Fail("the keeper has died; {}", kLater);
  const Json sealed = CORDON_TRY(ParseJson(reply->body));
  if (sealed.contains("error")) return Fail("{}; {}", StringMember(sealed, "error"), kLater);
  return Conclusion{CORDON_TRY(journal::EndingFromJson(Member(sealed, "ending"))),
                    Member(sealed, "eventful") == true};
}

}  // namespace cordon::supervisor
