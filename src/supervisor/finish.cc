#include "cordon/supervisor/finish.h"

#include <unistd.h>

#include <algorithm>
#include <functional>

#include "cordon/base/lock.h"
#include "cordon/base/log.h"
#include "cordon/journal/query.h"
#include "cordon/journal/writer.h"
#include "cordon/supervisor/exit_status.h"
#include "cordon/supervisor/parent.h"
#include "cordon/worktree/land.h"
#include "staging.h"
#include "steering_server.h"

namespace cordon::supervisor {
namespace {

Result<std::optional<journal::Seq>> RecordLanding(journal::Writer& writer,
                                                  const worktree::Landing& landing) {
  for (const journal::Decided& decided : landing.decisions) {
    CORDON_TRY(writer.Append(journal::ToRecord(decided)));
  }
  return CORDON_TRY(writer.Append(journal::ToRecord(landing.landed)));
}

bool IsEventful(const journal::Ending& ending, const Json& sealed, const journal::Landed& landed) {
  return ending.outcome == journal::Outcome::kStopped ||
         IntegerMember(Member(sealed, "totals"), "denials") > 0 || !landed.kept.empty() ||
         !landed.set_aside.empty() || !landed.error.empty();
}

bool IsParentRun(const journal::LiveRun& live) {
  return journal::IsParent(journal::ListRun(live.run).started);
}

}  // namespace

Result<Conclusion> Finish(const journal::StateDirectory& state, const journal::LiveRun& live,
                          journal::Ending ending, const Environment& environment,
                          std::vector<std::string> secrets,
                          const std::function<void(const Conclusion&)>& announce) {
  ::unlink((SteeringDirectory(state) / live.run.id).c_str());
  if (ending.outcome == journal::Outcome::kLost) CORDON_TRY(KillSurvivorsOf(live.run));
  // The work comes first: it lands even if the journal can no longer be written.
  const worktree::Landing landing = worktree::Land(live.run, environment);
  journal::Writer writer = CORDON_TRY(journal::Writer::Resume(live.run, std::move(secrets)));
  const auto landed = writer.sealed() ? std::nullopt : RecordLanding(writer, landing);

  if (ending.outcome == journal::Outcome::kCompleted &&
      (!landed || !landing.landed.error.empty())) {
    ending = {.outcome = journal::Outcome::kFailed,
              .exit_code = kStoppedStatus,
              .cause = {.code = journal::CauseCode::kControlFailed,
                        .control = landed ? "landing" : "journal",
                        .seq = landed.value_or(std::nullopt),
                        .detail = landed ? landing.landed.error : landed.error().message}};
  }
  const Json sealed = CORDON_TRY(writer.Seal(ending, state));
  if (landed && landing.landed.error.empty()) {
    if (const Status removed = worktree::Discard(live.run); !removed)
      log::Warning("{}", removed.error().message);
  }
  if (const Status removed = RemoveStaging(live.run); !removed) {
    log::Warning("{}", removed.error().message);
  }
  state.Retire(live);
  const bool eventful = IsEventful(ending, sealed, landing.landed);
  Conclusion conclusion{std::move(ending), eventful};
  if (announce) announce(conclusion);
  worktree::RemoveDiscarded(live.run);
  return conclusion;
}

Status FinishAbandonedRuns(const journal::StateDirectory& state, const Environment& environment) {
  if (state.LiveIds().empty()) return {};
  // One command at a time, so that none starts a worker in a tree that another has yet to sweep.
  const Fd turn = CORDON_TRY(OpenLocked(state.path(), O_RDONLY | O_DIRECTORY, LOCK_EX));
  Status status;
  std::vector<journal::LiveRun> abandoned = state.ClaimAbandoned();
  // A parent seals its children, so they go first.
  std::ranges::stable_partition(abandoned, std::not_fn(IsParentRun));
  for (const journal::LiveRun& live : abandoned) {
    // A run that could not be sealed is tried again and again, but never under a later worker.
    const auto locks = worktree::LockForLanding(live.run);
    if (!locks && locks.error().code == EWOULDBLOCK) continue;
    const journal::Cause cause =
        live.earlier_boot
            ? journal::Cause{.code = journal::CauseCode::kHostRestarted,
                             .detail = "the machine restarted during the run"}
            : journal::Cause{.code = journal::CauseCode::kSupervisorLost,
                             .detail = "neither the supervisor nor the keeper ended the run"};
    const Status sealed =
        IsParentRun(live)
            ? FinishParent(state, live, cause)
            : Finish(state, live, {.cause = cause}, environment).map([](const Conclusion&) {});
    if (sealed) {
      log::Info("closed run {}: {}", live.run.id, cause.detail);
    } else {
      status = Fail("cannot close run {}: {}", live.run.id, sealed.error().message);
    }
  }
  return status;
}

}  // namespace cordon::supervisor
