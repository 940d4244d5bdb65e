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
#include "cordon/worktree/task_worktree.h"
#include "resume.h"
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

// `exec` keeps its command's own status, as any wrapper does. A prompt or a task is judged by what
// it delivers.
bool OwesItsCommits(const journal::Run& run) {
  const Json started = journal::ListRun(run).started;
  return StringMember(started, "verb") == "run" || started.contains("parent");
}

// A run has not completed unless its work has landed, and that is on record.
journal::Ending AfterLanding(journal::Ending ending, const journal::Run& run,
                             const journal::Landed& landed,
                             const Result<std::optional<journal::Seq>>& recorded) {
  if (ending.outcome != journal::Outcome::kCompleted) return ending;
  const auto failed = [&](std::string control, const std::string& why) {
    return journal::Ending{
        journal::Outcome::kFailed, kStoppedStatus,
        journal::ControlFailed(std::move(control), why, recorded.value_or(std::nullopt))};
  };
  if (!recorded) return failed("journal", recorded.error().message);
  if (!landed.error.empty()) return failed("landing", landed.error);
  if (!landed.stranded.empty() && OwesItsCommits(run)) return failed("landing", landed.stranded);
  return ending;
}

Result<Conclusion> Conclude(const journal::StateDirectory& state, const journal::LiveRun& live,
                            journal::Ending ending, const worktree::Landing& landing,
                            journal::Writer& writer) {
  const auto recorded = writer.sealed() ? std::nullopt : RecordLanding(writer, landing);
  ending = AfterLanding(std::move(ending), live.run, landing.landed, recorded);
  const Json sealed = CORDON_TRY(writer.Seal(ending, state));
  if (recorded && landing.landed.error.empty()) {
    if (const Status removed = worktree::Discard(live.run); !removed) {
      log::Warning("{}", removed.error().message);
    }
  }
  if (const Status removed = RemoveStaging(live.run); !removed) {
    log::Warning("{}", removed.error().message);
  }
  state.Retire(live);
  const bool eventful = IsEventful(ending, sealed, landing.landed);
  return Conclusion{std::move(ending), eventful};
}

// Nobody asked for that worktree, so it stays only if there is something to come back to.
void RemoveUnusedStandIn(const journal::Run& run, const journal::Landed& landed,
                         const Environment& environment) {
  if (landed.branch != worktree::StandInBranch(run.id) || !landed.error.empty()) return;
  std::error_code absent;
  if (!std::filesystem::is_empty(ConversationFile(run), absent) && !absent) return;
  const Path root = StringMember(journal::ListRun(run).started, "worktree");
  if (worktree::RemoveUnused(root, landed.branch, landed.commit_before, environment)) {
    log::Info("nothing changed, so that worktree and its branch have been removed");
  }
}

Status Silence(const journal::StateDirectory& state, const journal::Run& run,
               journal::Outcome outcome) {
  ::unlink((SteeringDirectory(state) / run.id).c_str());
  return outcome == journal::Outcome::kLost ? KillSurvivorsOf(run) : Status();
}

Status FinishAbandoned(const journal::StateDirectory& state, const journal::LiveRun& live,
                       const journal::Cause& cause, const Environment& environment) {
  CORDON_TRY(Silence(state, live.run, journal::Outcome::kLost));
  const worktree::Landing landing = CORDON_TRY(worktree::LandAbandoned(live.run, environment));
  journal::Writer writer = CORDON_TRY(journal::Writer::Resume(live.run));
  CORDON_TRY(Conclude(state, live, {.cause = cause}, landing, writer));
  worktree::RemoveDiscarded(live.run);
  return {};
}

journal::Cause CauseOfLoss(const journal::LiveRun& live) {
  if (live.earlier_boot) {
    return {.code = journal::CauseCode::kHostRestarted,
            .detail = "the machine restarted during the run"};
  }
  return {.code = journal::CauseCode::kSupervisorLost,
          .detail = "neither the supervisor nor the keeper ended the run"};
}

}  // namespace

Result<Conclusion> Finish(const journal::StateDirectory& state, const journal::LiveRun& live,
                          journal::Ending ending, const Environment& environment,
                          std::vector<std::string> secrets,
                          const std::function<void(const Conclusion&)>& announce) {
  CORDON_TRY(Silence(state, live.run, ending.outcome));
  // The work comes first: it lands even if the journal can no longer be written.
  const worktree::Landing landing = worktree::Land(live.run, environment);
  // It outlasts the announcement, since giving back its spare blocks waits for the disk.
  journal::Writer writer = CORDON_TRY(journal::Writer::Resume(live.run, std::move(secrets)));
  Conclusion conclusion = CORDON_TRY(Conclude(state, live, std::move(ending), landing, writer));
  RemoveUnusedStandIn(live.run, landing.landed, environment);
  if (announce) announce(conclusion);
  worktree::RemoveDiscarded(live.run);
  return conclusion;
}

Status FinishAbandonedRuns(const journal::StateDirectory& state, const Environment& environment) {
  if (state.LiveIds().empty()) return {};
  // One command at a time, so that none starts a worker in a tree that another has yet to sweep.
  const Fd turn = CORDON_TRY(OpenLocked(state.path(), O_RDONLY | O_DIRECTORY, LOCK_EX));
  std::vector<journal::LiveRun> abandoned = state.ClaimAbandoned();
  // A parent seals its children, so they go first.
  const auto parents = std::ranges::stable_partition(abandoned, [](const journal::LiveRun& live) {
    return !journal::IsParent(journal::ListRun(live.run).started);
  });
  Status status;
  for (auto live = abandoned.begin(); live != abandoned.end(); ++live) {
    const journal::Cause cause = CauseOfLoss(*live);
    const Status sealed = live < parents.begin() ? FinishAbandoned(state, *live, cause, environment)
                                                 : FinishParent(state, *live, cause);
    if (sealed) {
      log::Info("closed run {}: {}", live->run.id, cause.detail);
    } else if (sealed.error().code != EWOULDBLOCK) {  // then a later worker has its worktree
      status = Fail("cannot close run {}: {}", live->run.id, sealed.error().message);
    }
  }
  return status;
}

}  // namespace cordon::supervisor
