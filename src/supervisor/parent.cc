#include "cordon/supervisor/parent.h"

#include <sys/file.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstring>
#include <thread>
#include <utility>

#include "cordon/base/lock.h"
#include "cordon/base/log.h"
#include "cordon/supervisor/exit_status.h"
#include "person.h"
#include "signals.h"
#include "steering_server.h"

namespace cordon::supervisor {
namespace {

journal::Record ParentOpening(const std::string& verb, const worktree::Worktree& worktree,
                              const Json& terms) {
  const profile::Profile none{.resolved = Json::object()};
  const worktree::Repository repository = worktree.repository.value_or(worktree::Repository());
  journal::Record record = journal::ToRecord(journal::RunStarted{.verb = verb,
                                                                 .profile = &none,
                                                                 .started_by = Self(),
                                                                 .scope = {.root = worktree.root},
                                                                 .branch = repository.branch,
                                                                 .commit = repository.commit});
  record.fields.update(terms);
  return record;
}

// Records the ends that the parent did not live to see, or could not write.
Status SealParent(const journal::StateDirectory& state, const journal::LiveRun& live,
                  journal::Writer& writer, const journal::Ending& ending) {
  ::unlink((SteeringDirectory(state) / live.run.id).c_str());
  for (journal::Child& child : CORDON_TRY(journal::ReadChildren(live.run.journal()))) {
    if (child.end) continue;
    child.end = CORDON_TRY(
        EndOfChild(child.run, {.cause = {.code = journal::CauseCode::kSupervisorLost,
                                         .detail = "its parent died before it had started"}}));
    CORDON_TRY(writer.Append(journal::ToRecord(child)));
  }
  CORDON_TRY(writer.Seal(ending, state));
  state.Retire(live);
  return {};
}

}  // namespace

Result<Parent> Parent::Begin(const journal::StateDirectory& state, const std::string& verb,
                             const worktree::Worktree& worktree, const Json& terms) {
  Fd signals = CORDON_TRY(HoldSignals());
  const journal::Run run = state.NameRun();
  journal::LiveRun live = CORDON_TRY(state.Begin(run));
  journal::Writer writer = CORDON_TRY(journal::Writer::Create(run));
  Parent parent(state, std::move(live), std::move(writer));
  parent.signals_ = std::move(signals);
  CORDON_TRY(parent.Record(ParentOpening(verb, worktree, terms)));
  parent.tether_ = CORDON_TRY(OpenLocked(run.directory, O_RDONLY | O_DIRECTORY, LOCK_SH));
  parent.steering_ = CORDON_TRY(ListenForSteering(state, run.id));
  return parent;
}

Status Parent::Record(const journal::Record& record) {
  CORDON_TRY(writer_.Append(record));
  return writer_.Sync();
}

StopRequest Parent::NoteStop(std::string detail, int exit_code, std::optional<journal::Person> by) {
  journal::Cause cause{journal::CauseCode::kOperatorStop, "operator", {}, std::move(detail)};
  const auto seq =
      writer_.Append(journal::ToRecord(journal::Fired{cause.control, cause.detail, by}));
  if (seq) cause.seq = *seq;
  return {std::move(cause), exit_code};
}

std::optional<StopRequest> Parent::ReadSignal() {
  signalfd_siginfo info{};
  if (::read(signals(), &info, sizeof info) <= 0) return std::nullopt;
  const int number = static_cast<int>(info.ssi_signo);
  if (!AsksToEnd(number)) return std::nullopt;
  return NoteStop(fmt::format("Cordon received SIG{}", ::sigabbrev_np(number)), 128 + number, {});
}

std::optional<StopRequest> Parent::ServeSteering() {
  const Fd caller(::accept4(steering(), nullptr, nullptr, SOCK_CLOEXEC));
  std::optional<StopRequest> stop;
  const Status served =
      AnswerSteering(caller.get(), [&](const Json& request, const journal::Person& by) -> Json {
        // Asks wait with the children, each of which has a socket of its own.
        if (StringMember(request, "verb") != "stop") return Json::array();
        stop = NoteStop("stopped with `cordon stop`", kStoppedStatus, by);
        return true;
      });
  if (!served) log::Debug("{}", served.error().message);
  return stop;
}

Status Parent::Seal(const journal::Ending& ending) {
  return SealParent(state_, live_, writer_, ending);
}

bool AwaitOrphans(const journal::Run& parent, Duration patience) {
  constexpr Duration kPause(20);
  const Result<Fd> tether = Open(parent.directory, O_RDONLY | O_DIRECTORY);
  for (Duration waited{}; tether && ::flock(tether->get(), LOCK_EX | LOCK_NB) != 0;
       waited += kPause) {
    if (waited >= patience) return false;
    std::this_thread::sleep_for(kPause);
  }
  return true;
}

Result<journal::ChildEnd> EndOfChild(const journal::Run& child, journal::Ending unrecorded) {
  if (::access(child.journal().c_str(), F_OK) == 0) return journal::ReadChildEnd(child);
  return journal::ChildEnd{.ending = std::move(unrecorded)};
}

Status FinishParent(const journal::StateDirectory& state, const journal::LiveRun& live,
                    const journal::Cause& cause) {
  // Longer than the usual grace period, and short enough not to hold up some other command.
  if (!AwaitOrphans(live.run, std::chrono::seconds(10))) {
    return Fail("its workers are still stopping");
  }
  journal::Writer writer = CORDON_TRY(journal::Writer::Resume(live.run));
  return SealParent(state, live, writer, {.cause = cause});
}

}  // namespace cordon::supervisor
