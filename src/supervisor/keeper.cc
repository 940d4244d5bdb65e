#include "keeper.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <exception>
#include <utility>

#include "cordon/base/channel.h"
#include "cordon/base/close_others.h"
#include "cordon/base/json_members.h"
#include "cordon/base/log.h"
#include "cordon/base/pidfd.h"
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

// The sandbox's first process is the last of it to go.
void AwaitDeath(int pidfd, int kill_signal) {
  SignalPidfd(pidfd, kill_signal);
  pollfd gone{.fd = pidfd, .events = POLLIN};
  TEMP_FAILURE_RETRY(::poll(&gone, 1, -1));
}

journal::Ending AwaitEnding(int channel, const Keeper::Charge& charge) {
  Fd sandbox;
  int kill_signal = 0;
  while (std::optional<Message> message = ReceiveMessage(channel).value_or(std::nullopt)) {
    const Json request = ParseJson(message->body, 2 * kMaxJsonDepth).value_or(Json());
    if (!message->descriptors.empty()) {
      sandbox = std::move(message->descriptors.front());
      kill_signal = request.get<int>();
    } else if (request.contains("ask")) {
      Notify(charge.notify, request["ask"], charge.live.run.id, charge.environment,
             charge.untrusted);
    } else if (Result<journal::Ending> ending = journal::EndingFromJson(request)) {
      return std::move(*ending);
    }
  }
  if (sandbox) AwaitDeath(sandbox.get(), kill_signal);
  return {.cause = {.code = journal::CauseCode::kSupervisorLost,
                    .detail = "the supervisor died, and the worker with it"}};
}

// A copy of the worker's pipes, or of the sandbox's channel, would keep them from closing.
Status KeepOnlyOwnDescriptors(int channel, const Keeper::Charge& charge) {
  std::vector<int> own = {channel, charge.live.lock.get()};
  for (const Fd& lock : charge.worktree_locks) own.push_back(lock.get());
  own.insert(own.end(), charge.tethers.begin(), charge.tethers.end());
  return CloseOthers(std::move(own));
}

// Whatever comes of it, the run must still be finished.
Status Prepare(const Keeper::Charge& charge) {
  try {
    return charge.prepare();
  } catch (const std::exception& error) {
    return Fail("{}", error.what());
  }
}

void Keep(int channel, Keeper::Charge& charge) {
  DetachKeeper();
  if (!KeepOnlyOwnDescriptors(channel, charge)) return;
  const Status prepared = Prepare(charge);
  // If the supervisor is dead, AwaitEnding finds out.
  std::ignore = SendMessage(channel, prepared ? "" : prepared.error().message);
  const auto reply = [&](const Json& message) {
    // First, so that a run started as soon as this one returns finds the worktree free.
    charge.worktree_locks.clear();
    charge.live.lock.Reset();
    return SendMessage(channel, Dump(message)).has_value();
  };
  const Result<Conclusion> sealed =
      Finish(charge.state, charge.live, AwaitEnding(channel, charge), charge.environment,
             charge.secrets, [&](const Conclusion& done) {
               reply({{"ending", journal::ToJson(done.ending)}, {"eventful", done.eventful}});
             });
  if (!sealed && !reply({{"error", sealed.error().message}})) {
    log::Error("{}", sealed.error().message);
  }
}

}  // namespace

Result<Keeper> Keeper::Start(Charge charge) {
  auto [ours, theirs] = CORDON_TRY(MakeSocketPair(SOCK_STREAM));
  const pid_t pid = ::fork();
  if (pid < 0) return FailErrno("cannot start the keeper");
  if (pid > 0) return Keeper(pid, std::move(ours), charge);

  try {
    Keep(theirs.get(), charge);
  } catch (const std::exception& error) {
    // Unwinding any further would run the supervisor's code a second time.
    log::Error("the keeper failed: {}", error.what());
  }
  ::_exit(0);
}

Result<Fd> Keeper::OpenPidfd() const {
  return PidfdOf(pid_, "the keeper");
}

Status Keeper::Watch(int pidfd, int kill_signal) const {
  return SendMessage(channel_.get(), std::to_string(kill_signal), std::array{pidfd});
}

Status Keeper::AwaitPrepared() {
  if (prepared_) return *prepared_;
  const std::optional<Message> trouble = ReceiveMessage(channel_.get()).value_or(std::nullopt);
  if (!trouble) return prepared_.emplace(Fail("the keeper has died"));
  return prepared_.emplace(trouble->body.empty() ? Status() : Fail("{}", trouble->body));
}

Status Keeper::Notify(const Json& ask) const {
  return SendMessage(channel_.get(), Dump({{"ask", ask}}));
}

Result<Conclusion> Keeper::Finish(const journal::Ending& ending) {
  constexpr std::string_view kLater = "the next cordon command will finish the run";
  std::ignore = AwaitPrepared();
  std::optional<Message> reply;
  if (SendMessage(channel_.get(), Dump(journal::ToJson(ending)))) {
    reply = ReceiveMessage(channel_.get()).value_or(std::nullopt);
  }
  if (!reply) return Fail("the keeper has died; {}", kLater);
  const Json sealed = CORDON_TRY(ParseJson(reply->body));
  if (sealed.contains("error")) return Fail("{}; {}", StringMember(sealed, "error"), kLater);
  return Conclusion{CORDON_TRY(journal::EndingFromJson(Member(sealed, "ending"))),
                    FlagOf(sealed, "eventful")};
}

}  // namespace cordon::supervisor
