#include "setup.h"

#include <sched.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <utility>

#include "brief.h"
#include "cordon/base/close_others.h"
#include "descriptors.h"
#include "file_tree.h"
#include "init.h"
#include "mask_watch.h"
#include "mounts.h"
#include "network.h"
#include "privileges.h"
#include "proc_fs.h"
#include "protocol.h"
#include "resource_limits.h"
#include "seccomp/filter.h"
#include "worker_rules.h"

namespace cordon::sandbox {
namespace {

class Setup {
 public:
  explicit Setup(const Launch& launch)
      : launch_(launch), outline_(launch.outline), checklist_(launch.checklist) {}

  // Any failure ends the launch: there is no way back from privileges half dropped.
  Status Run() {
    CORDON_TRY(MakeHull());
    brief_ = CORDON_TRY(checklist_.Require(ControlId::kFilesystem, ReceiveBrief(launch_.channel)));
    CORDON_TRY(Furnish());
    launch_.processors.Restore();
    return Confine();
  }

  const Plan& plan() const { return brief_.plan; }

  // What the supervisor gets, in the order that it expects.
  std::vector<int> Handed() const {
    std::vector<int> handed = {tree_.root.get()};
    for (const Fd& listener : listeners_) handed.push_back(listener.get());
    if (master_) handed.push_back(master_.get());
    return handed;
  }

  Duties TakeDuties() {
    const std::optional<Terminal>& terminal = brief_.terminal;
    const bool sampled = !launch_.in_cgroup && !checklist_.Waived(ControlId::kMemoryLimit);
    return {launch_.channel, terminal ? terminal->substituted() : -1, std::move(masks_),
            sampled ? outline_.limits.memory : std::nullopt, network_.TakeSocketRequests()};
  }

 private:
  template <typename Step>
  Status Attach(ControlId id, const Step& step) {
    return checklist_.Attach(id, step);
  }

  // What needs no plan.
  Status MakeHull() {
    using enum ControlId;
    CORDON_TRY(checklist_.Require(kDescriptors, CloseOthers({launch_.channel})));
    host_proc_ = CORDON_TRY(checklist_.Require(kUserNamespace, Open("/proc", O_PATH)));
    CORDON_TRY(Attach(kPidNamespace, [&] { return CheckPidNamespace(proc()); }));
    CORDON_TRY(Attach(kMountNamespace, [&] { return UnshareMounts(proc()); }));
    CORDON_TRY(checklist_.Require(kNetworkNamespace, network_.Begin(proc())));
    CORDON_TRY(Attach(kIpcNamespace, [&] { return Unshare(proc(), CLONE_NEWIPC, "ipc"); }));
    CORDON_TRY(Attach(kUtsNamespace, [&] { return UnshareHostname(proc(), outline_.hostname); }));
    CORDON_TRY(
        Attach(kCgroupNamespace, [&] { return Unshare(proc(), CLONE_NEWCGROUP, "cgroup"); }));
    // Not sooner: meanwhile the supervisor maps a stranger.
    CORDON_TRY(checklist_.Require(kUserNamespace, TakeIds()));
    CORDON_TRY(Attach(kSessionKeyring, JoinNewKeyring));
    CORDON_TRY(BeginTree());
    // Each kind of call that a host may refuse has been made, so no refusal is blamed on this.
    return checklist_.Require(kSeccomp, LoadAllowList());
  }

  Status Furnish() {
    using enum ControlId;
    CORDON_TRY(
        Attach(kDescriptors, [&] { return PassOnStreams(std::exchange(brief_.streams, {})); }));
    CORDON_TRY(Attach(kNetworkNamespace, [&] { return network_.Complete(proc(), plan()); }));
    CORDON_TRY(Attach(kFilesystem, [&] { return EnterTree(); }));
    CORDON_TRY(Attach(kMaskWatch, [&] { return WatchMasks(); }));
    return Attach(kPrivateTerminal, [&] { return ReplaceTerminal(); });
  }

  Status Confine() {
    using enum ControlId;
    // From here on the mounts and the network cannot be changed.
    CORDON_TRY(Attach(kUserNamespace, [&] { return NestUserNamespace(proc(), inside()); }));
    host_proc_.Reset();
    if (outline_.limits.processes && !launch_.in_cgroup) {
      CORDON_TRY(Attach(kProcessLimit, [&] { return LimitProcesses(*outline_.limits.processes); }));
    }
    CORDON_TRY(Attach(kCapabilities, DropCapabilities));
    // After the last change of credentials, which would undo it.
    CORDON_TRY(checklist_.Require(kPidNamespace, GuardInit()));
    CORDON_TRY(Attach(kLandlock, [&] { return ApplyLandlock(brief_.layout, plan().listeners); }));
    // Last, since this half refuses the calls of the set-up.
    return Attach(kSeccomp, [&] {
      return CompleteSeccompFilter(launch_.identity.root_caller && root_group_);
    });
  }

  Status TakeIds() {
    if (!launch_.identity.stranger) {
      return MapOwnIds(proc(), inside(), launch_.identity.host).map_error(ExplainRefusal);
    }
    CORDON_TRY(Hear(launch_.channel));
    return BecomeStranger(inside());
  }

  Status BeginTree() {
    using enum ControlId;
    Fd store = CORDON_TRY(checklist_.Require(
        kScratchLimit, MakeStore(ScratchSize(outline_.limits)).map_error(ExplainRefusal)));
    CORDON_TRY(Attach(kScratchLimit, [&] { return CheckScratchLimit(store.get()); }));
    Fd proc = CORDON_TRY(checklist_.Waived(kPrivateProc)
                             ? checklist_.Require(kFilesystem, CloneHostProc())
                             : checklist_.Require(kPrivateProc, MakePrivateProc()));
    tree_ = CORDON_TRY(
        checklist_.Require(kFilesystem, FileTree::Begin(std::move(store), std::move(proc))));
    const Layout layout = LayOutHull(outline_.displaced);
    const auto grow = [&](const BindSources& sources) { return tree_.Grow(layout, sources); };
    CORDON_TRY(
        checklist_.Require(kFilesystem, OpenBindSources(layout, "/", Share::kAll).and_then(grow)));
    return Attach(kPrivateProc,
                  [&] { return ProtectProc(tree_.proc.get(), launch_.identity.host.uid == 0); });
  }

  Result<BindSources> GatherBindSources() {
    const bool stranger = launch_.identity.stranger;
    BindSources sources = CORDON_TRY(OpenBindSources(
        brief_.layout, plan().cwd, stranger ? Share::kStrangers : Share::kAll, tree_.placed));
    if (!stranger) return sources;
    MappedBinds sent = CORDON_TRY(ReceiveBindSources(launch_.channel, brief_.layout));
    root_group_ = sent.root_group;
    sources.merge(sent.sources);
    return sources;
  }

  Result<Attached> EnterTree() {
    CORDON_TRY(tree_.Grow(brief_.layout, CORDON_TRY(GatherBindSources())));
    CORDON_TRY(PivotInto(tree_.root.get()));
    const auto binds = std::ranges::count_if(brief_.layout, &Node::Is<Bind>);
    listeners_ = CORDON_TRY(network_.OpenListeners(plan().listeners));
    CORDON_TRY(MakeMountReadOnly(tree_.root.get()));
    if (::chdir(plan().cwd.c_str()) != 0) return FailErrno("cannot enter {}", plan().cwd);
    return Attached{"pivot_root into a read-only tmpfs",
                    fmt::format("{} binds, {} masks", binds, tree_.masks.size())};
  }

  Result<Attached> WatchMasks() {
    if (tree_.masks.empty()) return NotRequested("nothing is masked");
    masks_ = CORDON_TRY(MaskWatch::Begin(brief_.layout, tree_));
    return Attached{masks_.mechanism(), fmt::format("{} masks", tree_.masks.size())};
  }

  Result<Attached> ReplaceTerminal() {
    const std::optional<Terminal>& terminal = brief_.terminal;
    if (!terminal) return NotRequested("no standard stream is a terminal");
    master_ = CORDON_TRY(terminal->Substitute());
    return Attached{"a pty of a private devpts", "relayed by the supervisor"};
  }

  // This process has the worker's uid and a copy of the supervisor's memory, keys included. If the
  // supervisor has died already, the word to run the worker never comes.
  static Status GuardInit() {
    if (::prctl(PR_SET_DUMPABLE, 0) != 0 || ::prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 ||
        ::setsid() < 0) {
      return FailErrno("cannot shield pid 1");
    }
    return {};
  }

  int proc() const { return host_proc_.get(); }
  Ids inside() const { return {outline_.uid, outline_.gid}; }

  const Launch& launch_;
  const Outline& outline_;
  Checklist& checklist_;
  Fd host_proc_;
  Brief brief_;
  bool root_group_ = true;
  FileTree tree_;
  Network network_;
  std::vector<Fd> listeners_;
  Fd master_;
  MaskWatch masks_;
};

// Nothing that the set-up has opened is left open when this returns, but for the duties.
Result<std::pair<Plan, Duties>> SetUpAndReport(const Launch& launch) {
  Setup setup(launch);
  const Status done = setup.Run();
  CORDON_TRY(Tell(launch.channel, Word::kReport, 0, launch.checklist.Encode(),
                  done ? setup.Handed() : std::vector<int>()));
  if (!done) return Failure(done.error());
  return std::pair(setup.plan(), setup.TakeDuties());
}

}  // namespace

void BecomeInit(const Launch& launch) noexcept {
  ResetSignals();
  const auto ready = SetUpAndReport(launch);
  ::_exit(ready && ServeAsInit(ready->first, ready->second) ? 0 : 125);
}

}  // namespace cordon::sandbox
