#include "warden/warden.h"

#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>

#include "cordon/base/pidfd.h"
#include "cordon/base/units.h"
#include "descriptors.h"
#include "identity.h"
#include "init.h"
#include "kernel.h"
#include "privileges.h"
#include "root_only.h"
#include "warden/broker.h"
#include "warden/family.h"
#include "warden/first_process.h"
#include "warden/limits.h"
#include "warden/rules.h"
#include "worker_rules.h"

namespace cordon::sandbox::warden {
namespace {

// Harnesses look for their settings before they open them. Other workers are spared the cost.
bool HasGeneratedSettings(const Plan& plan) {
  return std::ranges::any_of(plan.mounts, [&](const Mount& mount) {
    const auto* file = std::get_if<Generated>(&mount.what);
    const Path directory = mount.target.parent_path();
    return file != nullptr && file->access == Access::kReadOnly && directory != "/etc" &&
           directory != plan.staging;
  });
}

// The whole life of the warden. Like pid 1, it neither logs nor unwinds.
class Warden final : public Custody {
 public:
  Warden(const Plan& plan, Launched& launched, int channel)
      : plan_(plan), launched_(launched), checklist_(launched.checklist), channel_(channel) {}

  [[noreturn]] void Live() noexcept {
    ResetSignals();
    const bool ready = SetUp().has_value();
    std::vector<int> handed = {root_.get()};
    for (const Fd& listener : listeners_) handed.push_back(listener.get());
    if (master_) handed.push_back(master_.get());
    const Status told =
        Tell(channel_, Word::kReport, 0, checklist_.Encode(), ready ? handed : std::vector<int>());
    listeners_.clear();
    const bool served = ready && told && Serve(*this, TakeDuties());
    KillAll();
    ::_exit(served ? 0 : 125);
  }

  Result<pid_t> Spawn() override {
    return first_->Run().map([&] { return first_->pid(); });
  }
  void KillAll() override { KillDescendants(); }
  int Timeout() const override { return limits_->Timeout(); }
  std::optional<Note> FindBreach() override { return limits_->Check(); }

 private:
  Status SetUp() {
    using enum ControlId;
    CORDON_TRY(checklist_.Attach(kDescriptors, [&] { return Sweep(); }));
    CORDON_TRY(checklist_.Attach(kProcessTree, Shield));
    CORDON_TRY(checklist_.Require(kLandlock, CheckLandlock()));
    CORDON_TRY(CheckWhatCannotBeHeld());
    CORDON_TRY(checklist_.Attach(kPrivateTerminal, [&] { return ReplaceTerminal(); }));
    CORDON_TRY(checklist_.Attach(kRootFiles, [&] { return FindRootsFiles(); }));
    CORDON_TRY(checklist_.Attach(kFilesystem, [&] { return PrepareFiles(); }));
    listeners_ = CORDON_TRY(checklist_.Require(kNetwork, doors_.Open(plan_)));
    CORDON_TRY(PrepareLimits());
    CORDON_TRY(checklist_.Attach(kCapabilities, DropHeldCapabilities));
    CORDON_TRY(checklist_.Require(kLandlock, rules_.warden.Enforce()));
    first_ = CORDON_TRY(FirstProcess::Confine(Confinement(), checklist_));
    tie_ = CORDON_TRY(checklist_.Require(kProcessTree, TieGroupToThisProcess(first_->pid())));
    CORDON_TRY(checklist_.Attach(kNetwork, [&] { return StartBroker(); }));
    RecordBrokersControls();
    return {};
  }

  Result<Attached> Sweep() const { return SweepDescriptors(launched_.streams->handed(), channel_); }

  // This process has a copy of the supervisor's memory, keys included. Its own session spares it a
  // SIGKILL to the supervisor's process group.
  static Result<Attached> Shield() {
    if (::prctl(PR_SET_DUMPABLE, 0) != 0 || ::prctl(PR_SET_CHILD_SUBREAPER, 1) != 0 ||
        ::prctl(PR_SET_PDEATHSIG, kKillWorkerSignal) != 0 ||
        ::prctl(PR_SET_NAME, "cordon-warden") != 0 || ::setsid() < 0) {
      return FailErrno("cannot shield the warden");
    }
    return Attached{"a subreaper", "it kills every descendant when the run or the supervisor ends"};
  }

  static Status CheckLandlock() {
    const Result<Ruleset> trial = Ruleset::Make(Ruleset::Signals::kAnywhere);
    if (trial) return {};
    return WithFix(trial.error(),
                   "this back end needs Linux 5.19 or newer, with landlock among its lsm= modules");
  }

  Status CheckWhatCannotBeHeld() {
    using enum ControlId;
    const auto impossible = [](const char* what) {
      return [what]() -> Result<Attached> {
        return Fail("without namespaces {}, which `-p container` accepts", what);
      };
    };
    CORDON_TRY(checklist_.Attach(kPrivatePaths,
                                 impossible("a worker can tell which files and processes exist")));
    CORDON_TRY(checklist_.Attach(kPrivatePorts,
                                 impossible("a worker's servers share the host's loopback")));
    return checklist_.Attach(kMasks, [&] {
      return CheckNothingIsNarrowed(plan_).map(
          [] { return Attached{"Landlock", "nothing is hidden within a writable place"}; });
    });
  }

  Result<Attached> ReplaceTerminal() {
    const std::optional<Terminal>& terminal = launched_.streams->terminal();
    if (!terminal) return NotRequested("no standard stream is a terminal");
    master_ = CORDON_TRY(terminal->Substitute());
    return Attached{"a new pty", "relayed by the supervisor"};
  }

  Result<Attached> FindRootsFiles() {
    if (!root_caller_) return NotRequested("the caller is not root");
    closed_ = CORDON_TRY(FindRootOnly(CORDON_TRY(LayOut(plan_))));
    return Attached{
        "no grant on what a stranger could not read",
        fmt::format("{} paths; the worker is uid 0, with no capability", closed_.size())};
  }

  Result<Attached> PrepareFiles() {
    if (root_caller_) {
      CORDON_TRY(CheckRootCanWrite(CORDON_TRY(LayOut(plan_)), {"the back end has no mounts"}));
    }
    CORDON_TRY(Stage(plan_));
    rules_ = CORDON_TRY(MakeRules(plan_, std::move(closed_)));
    stand_ins_ = CORDON_TRY(StandIns::Make(plan_));
    root_ = CORDON_TRY(Open("/", O_PATH));
    for (const int stream : {0, 1, 2}) {
      CORDON_TRY(GrantStream(rules_.warden, stream));
      CORDON_TRY(GrantStream(rules_.worker, stream));
    }
    if (::chdir(plan_.cwd.c_str()) != 0) return FailErrno("cannot enter {}", plan_.cwd);
    return Attached{"Landlock", fmt::format("{} grants", rules_.grants)};
  }

  Status PrepareLimits() {
    using enum ControlId;
    const auto sampled = [](const std::string& limit) {
      return Attached{"sampling", fmt::format("{}, checked every {}", limit,
                                              FormatDuration(LimitWatch::kPeriod))};
    };
    Limits watched{.scratch = plan_.limits.scratch};
    checklist_.Record(kScratchLimit, watched.scratch ? sampled(FormatSize(*watched.scratch))
                                                     : NotRequested("no limit is set"));
    if (launched_.cgroup) {
      cgroup_ = CORDON_TRY(checklist_.Require(kProcessTree, launched_.cgroup->OpenEntrance()));
    } else if (plan_.limits.processes && !checklist_.Waived(kProcessLimit)) {
      watched.processes = process_limit_ = plan_.limits.processes;
      checklist_.Record(kProcessLimit,
                        sampled(fmt::format("{} processes and threads", *watched.processes)));
    }
    limits_.emplace(watched, plan_.staging);
    return {};
  }

  FirstProcess::Confinement Confinement() const {
    return {.plan = plan_,
            .rules = rules_.worker,
            .filter = {.old_landlock = !rules_.worker.ScopesSignals(),
                       .lookups = HasGeneratedSettings(plan_)},
            .root = root_caller_,
            .terminal = terminal(),
            .cgroup = cgroup_.get(),
            .process_limit = process_limit_};
  }

  Result<Attached> StartBroker() {
    cgroup_.Reset();
    CORDON_TRY(CheckMemoryAccess(first_->pid()));
    RaiseDescriptorLimit();
    broker_.emplace(Broker::Parts{std::move(*stand_ins_), std::move(doors_), rules_.writable},
                    plan_);
    CORDON_TRY(broker_->Start(first_->TakeListener()));
    return Attached{"the broker makes each connection",
                    "to Cordon's listeners and the worker's own servers; no datagrams"};
  }

  void RecordBrokersControls() {
    checklist_.Record(ControlId::kFileMetadata,
                      {"the broker makes each change",
                       "modes, owners, times and attributes, in writable places only"});
    checklist_.Record(ControlId::kHostProcesses,
                      {rules_.worker.ScopesSignals() ? "Landlock and the broker" : "the broker",
                       "no signal, limit, priority or file in /proc but the worker's own"});
    checklist_.Record(ControlId::kSessionKeyring, {"seccomp", "every call for keys is refused"});
  }

  Duties TakeDuties() const {
    const bool sampled = !launched_.cgroup && !checklist_.Waived(ControlId::kMemoryLimit);
    return {.channel = channel_,
            .terminal = terminal(),
            .memory_limit = sampled ? plan_.limits.memory : std::nullopt,
            .census = WorkersCensus(),
            .kill_signal = kKillWorkerSignal};
  }

  int terminal() const {
    const std::optional<Terminal>& terminal = launched_.streams->terminal();
    return terminal ? terminal->substituted() : -1;
  }

  const Plan& plan_;
  const Launched& launched_;
  Checklist& checklist_;
  int channel_;
  bool root_caller_ = ::geteuid() == 0;
  std::vector<Path> closed_;
  Rules rules_;
  Doors doors_;
  Fd root_;
  Fd master_;
  Fd cgroup_;
  std::vector<Fd> listeners_;
  std::optional<std::uint64_t> process_limit_;
  std::optional<LimitWatch> limits_;
  std::optional<StandIns> stand_ins_;
  std::optional<FirstProcess> first_;
  Pipe tie_;
  std::optional<Broker> broker_;
};

Status Fork(const Plan& plan, Launched& launched) {
  // Should the warden be killed, the worker's processes pass to this one.
  if (::prctl(PR_SET_CHILD_SUBREAPER, 1) != 0) return FailErrno("cannot become a subreaper");
  auto [ours, theirs] = CORDON_TRY(MakeSocketPair(SOCK_STREAM));
  const pid_t pid = ::fork();
  if (pid < 0) return FailErrno("cannot start the warden");
  if (pid == 0) Warden(plan, launched, theirs.get()).Live();
  launched.pid = pid;
  launched.pidfd = CORDON_TRY(PidfdOf(pid, "the warden"));
  launched.channel = std::move(ours);
  launched.streams->ReleaseHanded();
  return {};
}

}  // namespace

Status Spawn(const Plan& plan, Stdio stdio, Launched& launched) {
  Checklist& checklist = launched.checklist;
  launched.streams =
      CORDON_TRY(checklist.Require(ControlId::kDescriptors, Streams::Prepare(stdio, false)));
  return checklist.Require(ControlId::kProcessTree, Fork(plan, launched));
}

}  // namespace cordon::sandbox::warden
