#include "cordon/deploy/job.h"

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <utility>

#include "cordon/base/lock.h"
#include "cordon/base/log.h"
#include "cordon/supervisor/run.h"
#include "job_clone.h"
#include "portable_task.h"

namespace cordon::deploy {
namespace {

sigset_t HoldJobSignals() {
  sigset_t held;
  ::sigemptyset(&held);
  for (const int number : {SIGTERM, SIGINT, SIGCHLD}) ::sigaddset(&held, number);
  ::signal(SIGCHLD, SIG_DFL);
  ::sigprocmask(SIG_BLOCK, &held, nullptr);
  return held;
}

bool StopIsPending() {
  sigset_t pending;
  ::sigpending(&pending);
  return ::sigismember(&pending, SIGTERM) == 1 || ::sigismember(&pending, SIGINT) == 1;
}

Result<std::string> NameOfFiring(const profile::BatchTask& task, const Environment& environment) {
  if (!environment.contains("CORDON_FIRING")) return task.name;
  // A CronJob's Job is named after it, and the minute for which it was scheduled.
  const std::string_view firing = Lookup(environment, "CORDON_FIRING");
  std::string name = firing.starts_with(task.name + "-") ? std::string(firing)
                                                         : fmt::format("{}-{}", task.name, firing);
  if (firing.empty()) return Fail("CORDON_FIRING is set, but empty");
  CORDON_TRY(profile::CheckTaskName(name));
  return name;
}

Status CheckCredentialsUnseen(const supervisor::RunPlan& plan, const Path& credentials) {
  if (credentials.empty()) return {};
  for (const sandbox::Mount& mount : plan.sandbox.mounts) {
    const auto* bind = std::get_if<sandbox::Bind>(&mount.what);
    if (bind == nullptr) continue;
    std::error_code absent;
    const Path shown = std::filesystem::canonical(bind->source, absent);
    if (!absent && (IsWithin(credentials, shown) || IsWithin(shown, credentials))) {
      return Fail(
          "the worker is shown {}, so it could read the git credentials in {}; keep them "
          "out of the system's directories and the profile's grants",
          bind->source, credentials);
    }
  }
  return {};
}

Result<supervisor::RunPlan> PlanTask(const JobRequest& request, const CappedTask& capped,
                                     const Path& worktree) {
  const profile::BatchTask& task = *capped.task;
  supervisor::RunRequest run{.task = supervisor::HarnessTask{task.prompt},
                             .selection = capped.selection,
                             .directory = worktree,
                             .environment = request.environment};
  if (task.prompt.empty()) run.task = supervisor::CommandTask{task.command};
  supervisor::RunPlan plan = CORDON_TRY(supervisor::PlanRun(std::move(run)));
  CORDON_TRY(CheckCredentialsUnseen(plan, request.credentials));
  return plan;
}

[[noreturn]] void BecomeSupervisor(const supervisor::RunPlan& plan) noexcept {
  sigset_t children;
  ::sigemptyset(&children);
  ::sigaddset(&children, SIGCHLD);
  ::sigprocmask(SIG_UNBLOCK, &children, nullptr);
  const Result<supervisor::Conclusion> conclusion = supervisor::Supervise(plan, {}, nullptr);
  if (!conclusion) log::Error("{}", conclusion.error().message);
  ::_exit(0);
}

// In a child, since a supervisor gives up running programs. Returns once the journal is sealed.
Status SuperviseInChild(const supervisor::RunPlan& plan, const sigset_t& held) {
  const pid_t child = ::fork();
  if (child < 0) return FailErrno("cannot start the supervisor");
  if (child == 0) BecomeSupervisor(plan);
  while (::waitpid(child, nullptr, WNOHANG) == 0) {
    const int number = ::sigwaitinfo(&held, nullptr);
    if (number == SIGTERM || number == SIGINT) ::kill(child, number);
  }
  // The keeper outlives a supervisor that was killed, and holds this lock until it is done.
  std::ignore = OpenLocked(plan.run.journal(), O_RDONLY, LOCK_SH);
  return supervisor::FinishAbandonedRuns(plan.state, plan.request.environment);
}

Status HandBackJournal(JobClone& clone, const JobRequest& request, const supervisor::RunPlan& plan,
                       const Stamp& stamp) {
  const Path exported = plan.run.directory / "export.jsonl";
  const Fd file = CORDON_TRY(Open(exported, O_WRONLY | O_CREAT | O_TRUNC, 0600));
  CORDON_TRY(journal::Export(plan.state, plan.run, request.detail, file.get()));
  return clone.PushRecord(stamp, exported);
}

// One failure keeps back nothing else.
std::vector<Error> HandBack(JobClone& clone, const JobRequest& request,
                            const supervisor::RunPlan& plan, const journal::RunDigest& digest,
                            Stamp stamp) {
  std::vector<Error> losses;
  const auto note = [&](std::string_view what, const Status& status) {
    if (status) return;
    losses.push_back({fmt::format("cannot hand back {}: {}", what, status.error().message)});
  };
  stamp.state = StringMember(digest.ended, "outcome");
  if (stamp.state == Name(journal::Outcome::kRefused) && Member(digest.ended, "spend_usd") == 0) {
    note("the claim", clone.Release());  // no worker ever ran
    return losses;
  }
  note("the branch", clone.PushBranch());
  // A command's run completes even so, as under `exec`.
  if (const std::string_view why = StringMember(digest.landed, "stranded");
      !why.empty() && stamp.state == Name(journal::Outcome::kCompleted)) {
    note("all its work", Fail("{}", why));
  }
  if (!losses.empty()) stamp.state = Stamp::kUnpushed;
  note("the journal", HandBackJournal(clone, request, plan, stamp));
  note("other work", clone.PushOtherWork(plan.run.id, !digest.landed.is_null()));
  // The journal goes before that, which may be large, so its record may need correcting.
  if (!losses.empty() && stamp.state != Stamp::kUnpushed) {
    stamp.state = Stamp::kUnpushed;
    note("the journal", HandBackJournal(clone, request, plan, stamp));
  }
  return losses;
}

Result<JobResult> DeferTo(const Stamp& earlier, std::string_view work, const std::string& name,
                          const JobClone& clone) {
  if (earlier.work != work) {
    return Fail("another task named {} has run here; {}", name, clone.Remedy());
  }
  if (earlier.state != Name(journal::Outcome::kCompleted)) {
    return Fail("the task {} belongs to run {} ({}), and its budget is not spent twice; {}", name,
                earlier.run, earlier.state, clone.Remedy());
  }
  log::Info("run {} has completed the task {} already", earlier.run, name);
  return JobResult();
}

}  // namespace

Result<JobResult> RunJob(const JobRequest& request) {
  const sigset_t held = HoldJobSignals();
  if (request.batch.tasks.size() != 1) {
    return Fail("{} has {} tasks, and a job is one; see `cordon batch --kubernetes`",
                request.batch.source.path, request.batch.tasks.size());
  }
  const CappedTask capped = CORDON_TRY(DivideCeiling(request.batch, request.environment)).front();
  const profile::BatchTask& task = *capped.task;
  const std::string name = CORDON_TRY(NameOfFiring(task, request.environment));
  const std::string work = WorkOf(task);

  JobClone clone = CORDON_TRY(JobClone::Make(request, name));
  if (const std::optional<Stamp> earlier = CORDON_TRY(clone.FindRecord())) {
    return DeferTo(*earlier, work, name, clone);
  }
  const Path worktree = CORDON_TRY(clone.CheckOut(request.base));
  const supervisor::RunPlan plan = CORDON_TRY(PlanTask(request, capped, worktree));
  if (StopIsPending()) return Fail("stopped before the task {} was claimed", name);
  const Stamp stamp{std::string(Stamp::kClaimed), plan.run.id, work};
  CORDON_TRY(clone.Claim(stamp));

  log::Info("run {}: the task {}", plan.run.id, name);
  const Status supervised = SuperviseInChild(plan, held);
  if (!supervised) log::Error("{}", supervised.error().message);
  Result<journal::RunDigest> digest = journal::DigestRun(plan.run.journal());
  if (!digest) {
    // A worker starts only once there is a journal.
    if (digest.error().code == ENOENT) CORDON_TRY(clone.Release());
    return Failure(digest.error());
  }
  std::vector<Error> losses = HandBack(clone, request, plan, *digest, stamp);
  return JobResult{std::move(*digest), std::move(losses)};
}

}  // namespace cordon::deploy
