#include "setup.h"

#include <sched.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>
#include <utility>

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
      : launch_(launch), plan_(launch.plan), checklist_(launch.checklist) {}

  // Any failure ends the launch: there is no way back from privileges half dropped.
  Status Run() {
    using enum ControlId;
    CORDON_TRY(Attach(kDescriptors, [&] { return Sweep(); }));
    host_proc_ = CORDON_TRY(checklist_.Require(kUserNamespace, Open("/proc", O_PATH)));
    CORDON_TRY(Attach(kPidNamespace, [&] { return CheckPidNamespace(proc()); }));
    CORDON_TRY(Attach(kMountNamespace, [&] { return UnshareMounts(proc()); }));
    CORDON_TRY(Attach(kNetworkNamespace, [&] { return network_.Unshare(proc(), plan_); }));
    CORDON_TRY(Attach(kIpcNamespace, [&] { return Unshare(proc(), CLONE_NEWIPC, "ipc"); }));
    CORDON_TRY(Attach(kUtsNamespace, [&] { return UnshareHostname(proc(), plan_.hostname); }));
    CORDON_TRY(
        Attach(kCgroupNamespace, [&] { return Unshare(proc(), CLONE_NEWCGROUP, "cgroup"); }));
    // Not sooner: meanwhile the supervisor maps a stranger and opens its binds.
    CORDON_TRY(checklist_.Require(kUserNamespace, TakeIds()));
    CORDON_TRY(EnterTree());
    CORDON_TRY(Attach(kMaskWatch, [&] { return WatchMasks(); }));
    CORDON_TRY(Attach(kPrivateTerminal, [&] { return ReplaceTerminal(); }));
    CORDON_TRY(Attach(kSessionKeyring, JoinNewKeyring));
    // From here on the mounts and the network cannot be changed.
    CORDON_TRY(Attach(kUserNamespace, [&] { return NestUserNamespace(proc(), inside()); }));
    host_proc_.Reset();
    if (plan_.limits.processes && !launch_.in_cgroup) {
      CORDON_TRY(Attach(kProcessLimit, [&] { return LimitProcesses(*plan_.limits.processes); }));
    }
    CORDON_TRY(Attach(kCapabilities, DropCapabilities));
    // After the last change of credentials, which would undo it.
    CORDON_TRY(checklist_.Require(kPidNamespace, GuardInit()));
    CORDON_TRY(Attach(kLandlock, [&] { return ApplyLandlock(launch_.layout, plan_.listeners); }));
    // Last, so that the filter need not allow any call of the set-up.
    return Attach(kSeccomp, [&] {
      return LoadSeccompFilter(launch_.identity.root_caller && idmapped_.root_group);
    });
  }

  // What the supervisor gets, in the order that it expects.
  std::vector<int> Handed() const {
    std::vector<int> handed = {tree_.root.get()};
    for (const Fd& listener : listeners_) handed.push_back(listener.get());
    if (master_) handed.push_back(master_.get());
    return handed;
  }

  Duties TakeDuties() {
    const std::optional<Terminal>& terminal = launch_.streams.terminal();
    const bool sampled = !launch_.in_cgroup && !checklist_.Waived(ControlId::kMemoryLimit);
    return {launch_.channel, terminal ? terminal->substituted() : -1, std::move(masks_),
            sampled ? plan_.limits.memory : std::nullopt, network_.TakeSocketRequests()};
  }

 private:
  template <typename Step>
  Status Attach(ControlId id, const Step& step) {
    return checklist_.Attach(id, step);
  }

  Result<Attached> Sweep() const {
    return SweepDescriptors(launch_.streams.handed(), launch_.channel);
  }

  Status TakeIds() {
    if (!launch_.identity.stranger) {
      return MapOwnIds(proc(), inside(), launch_.identity.host).map_error(ExplainRefusal);
    }
    idmapped_ = CORDON_TRY(ReceiveBindSources(launch_.channel, launch_.layout));
    return BecomeStranger(inside());
  }

  Status EnterTree() {
    using enum ControlId;
    TreeParts parts;
    parts.store = CORDON_TRY(checklist_.Require(
        kScratchLimit, MakeStore(ScratchSize(plan_.limits)).map_error(ExplainRefusal)));
    CORDON_TRY(Attach(kScratchLimit, [&] { return CheckScratchLimit(parts.store.get()); }));
    parts.proc = CORDON_TRY(checklist_.Waived(kPrivateProc)
                                ? checklist_.Require(kFilesystem, CloneHostProc())
                                : checklist_.Require(kPrivateProc, MakePrivateProc()));
    CORDON_TRY(Attach(kFilesystem, [&] { return BuildTree(std::move(parts)); }));
    return Attach(kPrivateProc, [&] { return ProtectProc(launch_.identity.host.uid == 0); });
  }

  Result<Attached> BuildTree(TreeParts parts) {
    parts.sources = launch_.identity.stranger
                        ? std::move(idmapped_.sources)
                        : CORDON_TRY(OpenBindSources(launch_.layout, plan_.cwd));
    const std::size_t binds = parts.sources.size();
    tree_ = CORDON_TRY(EnterFileTree(launch_.layout, std::move(parts)));
    listeners_ = CORDON_TRY(network_.OpenListeners(plan_.listeners));
    CORDON_TRY(MakeMountReadOnly(tree_.root.get()));
    if (::chdir(plan_.cwd.c_str()) != 0) return FailErrno("cannot enter {}", plan_.cwd);
    return Attached{"pivot_root into a read-only tmpfs",
                    fmt::format("{} binds, {} masks", binds, tree_.masks.size())};
  }

  Result<Attached> WatchMasks() {
    if (tree_.masks.empty()) return NotRequested("nothing is masked");
    masks_ = CORDON_TRY(MaskWatch::Begin(launch_.layout, tree_));
    return Attached{masks_.mechanism(), fmt::format("{} masks", tree_.masks.size())};
  }

  Result<Attached> ReplaceTerminal() {
    const std::optional<Terminal>& terminal = launch_.streams.terminal();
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
  Ids inside() const { return {plan_.uid, plan_.gid}; }

  const Launch& launch_;
  const Plan& plan_;
  Checklist& checklist_;
  Fd host_proc_;
  MappedBinds idmapped_;
  FileTree tree_;
  Network network_;
  std::vector<Fd> listeners_;
  Fd master_;
  MaskWatch masks_;
};

Result<Duties> SetUpAndReport(const Launch& launch) {
  Setup setup(launch);
  const Status done = setup.Run();
  CORDON_TRY(Tell(launch.channel, Word::kReport, 0, launch.checklist.Encode(),
                  done ? setup.Handed() : std::vector<int>()));
  if (!done) return Failure(done.error());
  return setup.TakeDuties();
}

}  // namespace

void BecomeInit(const Launch& launch) noexcept {
  ResetSignals();
  const Result<Duties> duties = SetUpAndReport(launch);
  ::_exit(duties && ServeAsInit(launch.plan, *duties) ? 0 : 125);
}

}  // namespace cordon::sandbox
