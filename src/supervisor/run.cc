#include "cordon/supervisor/run.h"

#include <utility>

#include "controls.h"
#include "cordon/journal/writer.h"
#include "cordon/sandbox/confine.h"
#include "hard_links.h"
#include "person.h"
#include "resume.h"
#include "session.h"
#include "staging.h"

namespace cordon::supervisor {
namespace {

journal::RunStarted Opening(const RunPlan& plan) {
  const auto* task = std::get_if<HarnessTask>(&plan.request.task);
  const worktree::Repository repository =
      plan.view.worktree.repository.value_or(worktree::Repository());
  return {.verb = task != nullptr ? "run" : "exec",
          .profile = &plan.profile,
          .overrides = plan.request.selection.overrides,
          .started_by = Self(),
          .prompt = task != nullptr ? task->prompt : "",
          .scope = plan.policy.scope(),
          .branch = repository.branch,
          .commit = repository.commit,
          .harness_version = plan.launch ? plan.launch->version : "",
          .argv = plan.sandbox.argv,
          .resumed_from = plan.resumed_from};
}

journal::Record OpeningRecord(const RunPlan& plan) {
  journal::Record record = journal::ToRecord(Opening(plan));
  if (const std::optional<Lineage>& lineage = plan.request.lineage) {
    record.fields["parent"] = {{"run", lineage->parent}, {"task", lineage->task}};
  }
  return record;
}

// Brings up what a session needs, in the order that the kernel and the clock demand. Whatever
// fails is recorded as a failed control, and then the worker never starts.
class Launcher {
 public:
  // The sandbox is cloned first, and sets itself up while this process does all the rest.
  Launcher(const RunPlan& plan, journal::Writer& writer)
      : plan_(plan), writer_(writer), box_(Clone()) {}

  // Negative if there is no process, and then Run says why.
  int pidfd() const { return box_ ? box_->pidfd() : -1; }
  int kill_signal() const { return box_ ? box_->kill_signal() : 0; }

  // Nothing of the sandbox is left running when this returns.
  journal::Ending Run(const Keeper& keeper, Fd signals, const Progress& progress) {
    const Result<journal::Ending> ending = Launch(keeper, std::move(signals), progress);
    if (ending) return *ending;
    if (!refusal_) {
      std::ignore = Note({step_, journal::ControlState::kFailed, "", ending.error().message});
    }
    return Refused(refusal_.value_or(journal::Cause{.code = journal::CauseCode::kControlFailed,
                                                    .control = step_,
                                                    .detail = ending.error().message}));
  }

 private:
  Result<sandbox::Sandbox> Clone() {
    step_ = "worktree";
    CORDON_TRY(BreakCacheLinks(plan_));
    CORDON_TRY(worktree::MakeMountSources(plan_.view));
    if (!plan_.sandbox.staging.empty()) {
      // With no mounts, all must be in its place before the sandbox is made.
      CORDON_TRY(FillView());
      CORDON_TRY(worktree::Lend(plan_.view));
      step_ = "filesystem";
      CORDON_TRY(MakeStaging(plan_.sandbox.staging, plan_.run));
    }
    step_ = "sandbox";
    CORDON_TRY(sandbox::PrepareHostView(plan_.sandbox, plan_.host));
    return sandbox::Sandbox::Create(plan_.sandbox, CORDON_TRY(OpenStdio()));
  }

  Status FillView() const {
    CORDON_TRY(worktree::Populate(plan_.view));
    // Nobody watches a task of a batch either, even if it is a plain command.
    if (!plan_.launch && !plan_.request.lineage) return {};
    CORDON_TRY(worktree::SaveUncommitted(plan_.view, plan_.request.environment));
    return worktree::SyncView(plan_.view);
  }

  Result<journal::Ending> Launch(const Keeper& keeper, Fd signals, const Progress& progress) {
    sandbox::Sandbox box = CORDON_TRY(std::move(box_));
    sandbox::RaiseDescriptorLimit();
    step_ = "worktree";
    if (plan_.sandbox.staging.empty()) CORDON_TRY(FillView());
    step_ = "engines";
    const std::unique_ptr<net::Engines> engines = CORDON_TRY(
        net::Engines::Start(io_, plan_.profile, plan_.request.environment, plan_.untrusted));
    step_ = "published_ports";
    std::vector<Fd> published = CORDON_TRY(net::OpenPublishedPorts(plan_.egress));
    step_ = "spend_cap";
    std::vector<Fd> ledgers = CORDON_TRY(net::OpenSharedLedgers(plan_.gateway));
    step_ = "ask";
    Fd steering = CORDON_TRY(ListenForSteering(plan_.state, plan_.run.id));
    // Saving a conversation takes a right to the worker's home, which has to exist first.
    std::optional<sandbox::Readiness> ready;
    std::optional<ConversationSaver> saver;
    std::vector<Path> readable = {plan_.run.directory};
    if (ConversationSaver::IsWanted(plan_) && ready.emplace(box.AwaitReady()).root) {
      step_ = "conversation";
      saver = CORDON_TRY(ConversationSaver::Open(plan_, ready->root.get()));
      readable.push_back(saver->readable());
    }
    step_ = "journal";
    CORDON_TRY(NoteAll(SupervisorControls(plan_)));
    // Before this process reads anything that the worker writes.
    CORDON_TRY(Note(sandbox::ConfineSupervisor(readable)));
    CORDON_TRY(writer_.Sync());

    if (!ready) ready = box.AwaitReady();
    CORDON_TRY(NoteAll(ready->controls));
    if (refusal_) return Fail("{}", refusal_->detail);

    step_ = "sandbox";
    return Session({plan_, progress, io_, writer_, keeper, *engines, box, streams_.get(),
                    terminal_.get(), std::move(*ready), std::move(signals), std::move(steering),
                    std::move(published), std::move(ledgers), std::move(saver)})
        .Run();
  }

  Result<sandbox::Stdio> OpenStdio() {
    // A task's output is kept in the state directory, on the disk that the journals need.
    constexpr std::uint64_t kMaxTaskOutput = 32 << 20;
    if (!plan_.launch) {
      return plan_.request.lineage ? sandbox::Stdio{.output_limit = kMaxTaskOutput}
                                   : sandbox::Stdio();
    }
    if (plan_.profile.harness.terminal) {
      terminal_ = CORDON_TRY(EmulatedTerminal::Open());
      return terminal_->worker_ends();
    }
    streams_ = CORDON_TRY(HarnessStreams::Open(io_, plan_.profile.harness, plan_.launch->input));
    return streams_->worker_ends();
  }

  Status Note(const journal::Control& control) {
    const journal::Seq seq = CORDON_TRY(writer_.Append(journal::ToRecord(control)));
    if (control.state == journal::ControlState::kFailed && !refusal_) {
      refusal_ = {journal::CauseCode::kControlFailed, control.name, seq, control.detail};
    }
    return {};
  }

  Status NoteAll(const std::vector<journal::Control>& controls) {
    for (const journal::Control& control : controls) CORDON_TRY(Note(control));
    return {};
  }

  const RunPlan& plan_;
  journal::Writer& writer_;
  boost::asio::io_context io_{1};
  std::unique_ptr<HarnessStreams> streams_;
  std::unique_ptr<EmulatedTerminal> terminal_;
  std::string step_;  // the control that a failure now would belong to
  std::optional<journal::Cause> refusal_;
  Result<sandbox::Sandbox> box_;  // last, since making it uses the others
};

}  // namespace

Result<Conclusion> Supervise(const RunPlan& plan, const Progress& progress,
                             std::span<const int> tethers) {
  Fd signals = CORDON_TRY(HoldSignals());
  std::vector<Fd> worktree_locks = CORDON_TRY(worktree::LockView(plan.view));
  journal::LiveRun live = CORDON_TRY(plan.state.Begin(plan.run));
  journal::Writer writer = CORDON_TRY(journal::Writer::Create(plan.run, plan.secrets));
  CORDON_TRY(writer.Append(OpeningRecord(plan)));

  Launcher launcher(plan, writer);
  Keeper keeper = CORDON_TRY(Keeper::Start({.state = plan.state,
                                            .live = std::move(live),
                                            .worktree_locks = std::move(worktree_locks),
                                            .sandbox = launcher.pidfd(),
                                            .kill_signal = launcher.kill_signal(),
                                            .notify = plan.profile.ask.notify,
                                            .secrets = plan.secrets,
                                            .environment = plan.request.environment,
                                            .untrusted = plan.untrusted,
                                            .tethers = tethers}));
  return keeper.Finish(launcher.Run(keeper, std::move(signals), progress));
}

}  // namespace cordon::supervisor
