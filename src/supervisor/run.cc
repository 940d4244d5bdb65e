#include "cordon/supervisor/run.h"

#include <utility>

#include "controls.h"
#include "cordon/journal/writer.h"
#include "cordon/sandbox/confine.h"
#include "person.h"
#include "resume.h"
#include "session.h"
#include "staging.h"

namespace cordon::supervisor {
namespace {

bool HasMounts(const RunPlan& plan) {
  return plan.profile.containment.backend == profile::Backend::kNamespaces;
}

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
          .resumed_from = plan.resumed_from,
          .lineage = plan.request.lineage};
}

// The keeper's part of a launch.
Status FillView(const RunPlan& plan) {
  CORDON_TRY(worktree::Populate(plan.view));
  // Nobody watches a task of a batch either, even if it is a plain command.
  if (plan.launch || plan.request.lineage) {
    CORDON_TRY(worktree::SaveUncommitted(plan.view, plan.request.environment));
    CORDON_TRY(worktree::SyncView(plan.view));
  }
  return HasMounts(plan) ? Status() : worktree::Lend(plan.view);
}

// Brings up what a session needs, in the order that the kernel and the clock demand. Whatever
// fails is recorded as a failed control, and then the worker never starts.
class Launcher {
 public:
  // With mounts, the sandbox sets itself up from here on, while the keeper fills the view and this
  // process does all the rest.
  Launcher(const RunPlan& plan, sandbox::Hull hull, journal::Writer& writer)
      : plan_(plan), hull_(std::move(hull)), writer_(writer) {
    begun_ = PrepareSources().and_then([&] { return HasMounts(plan) ? MakeSandbox() : Status(); });
  }

  bool begun() const { return begun_.has_value(); }

  // Nothing of the sandbox is left running when this returns.
  journal::Ending Run(Keeper& keeper, Fd signals, const Progress& progress) {
    const Result<journal::Ending> ending = Launch(keeper, std::move(signals), progress);
    box_.reset();
    if (ending) return *ending;
    if (!refusal_) {
      std::ignore = Note({step_, journal::ControlState::kFailed, "", ending.error().message});
    }
    return Refused(refusal_.value_or(journal::ControlFailed(step_, ending.error().message)));
  }

 private:
  Status PrepareSources() {
    step_ = "worktree";
    return worktree::MakeMountSources(plan_.view);
  }

  Status MakeSandbox() {
    step_ = "sandbox";
    CORDON_TRY(sandbox::PrepareHostView(plan_.sandbox, plan_.host));
    const sandbox::Stdio stdio = CORDON_TRY(OpenStdio());
    box_.emplace(CORDON_TRY(sandbox::Sandbox::Create(plan_.sandbox, stdio, std::move(hull_))));
    return {};
  }

  Status AwaitView(Keeper& keeper) {
    step_ = "worktree";
    return keeper.AwaitPrepared();
  }

  // With no mounts, all must be in its place before the sandbox is made.
  Status StageAndMakeSandbox(Keeper& keeper) {
    step_ = "filesystem";
    CORDON_TRY(MakeStaging(plan_.sandbox.staging, plan_.run));
    CORDON_TRY(AwaitView(keeper));
    return MakeSandbox();
  }

  Result<journal::Ending> Launch(Keeper& keeper, Fd signals, const Progress& progress) {
    CORDON_TRY(Status(begun_));
    if (!box_) CORDON_TRY(StageAndMakeSandbox(keeper));
    sandbox::Sandbox& box = box_.value();
    step_ = "keeper";
    if (box.pidfd() >= 0) CORDON_TRY(keeper.Watch(box.pidfd(), box.kill_signal()));
    sandbox::RaiseDescriptorLimit();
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

    CORDON_TRY(AwaitView(keeper));
    step_ = "journal";
    CORDON_TRY(NoteAll(plan_.view.controls));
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
      refusal_ = journal::ControlFailed(control.name, control.detail, seq);
    }
    return {};
  }

  Status NoteAll(const std::vector<journal::Control>& controls) {
    for (const journal::Control& control : controls) CORDON_TRY(Note(control));
    return {};
  }

  const RunPlan& plan_;
  sandbox::Hull hull_;
  journal::Writer& writer_;
  boost::asio::io_context io_{1};
  std::unique_ptr<HarnessStreams> streams_;
  std::unique_ptr<EmulatedTerminal> terminal_;
  std::string step_;  // the control that a failure now would belong to
  std::optional<journal::Cause> refusal_;
  std::optional<sandbox::Sandbox> box_;
  Status begun_;
};

}  // namespace

Result<Conclusion> Supervise(const RunPlan& plan, sandbox::Hull hull, const Progress& progress,
                             std::span<const int> tethers) {
  Fd signals = CORDON_TRY(HoldSignals());
  std::vector<Fd> worktree_locks = CORDON_TRY(worktree::LockView(plan.view));
  journal::LiveRun live = CORDON_TRY(plan.state.Begin(plan.run));
  journal::Writer writer = CORDON_TRY(journal::Writer::Create(plan.run, plan.secrets));
  CORDON_TRY(writer.Append(journal::ToRecord(Opening(plan))));

  Launcher launcher(plan, std::move(hull), writer);
  const auto prepare = [&] { return launcher.begun() ? FillView(plan) : Status(); };
  Keeper keeper = CORDON_TRY(Keeper::Start({.state = plan.state,
                                            .live = std::move(live),
                                            .worktree_locks = std::move(worktree_locks),
                                            .prepare = prepare,
                                            .notify = plan.profile.ask.notify,
                                            .secrets = plan.secrets,
                                            .environment = plan.request.environment,
                                            .untrusted = plan.untrusted,
                                            .tethers = tethers}));
  return keeper.Finish(launcher.Run(keeper, std::move(signals), progress));
}

}  // namespace cordon::supervisor
