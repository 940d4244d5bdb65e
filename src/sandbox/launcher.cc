#include "launcher.h"

#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <utility>

#include "brief.h"
#include "cordon/base/pidfd.h"
#include "cordon/base/units.h"
#include "identity.h"
#include "memory_watch.h"
#include "protocol.h"
#include "root_only.h"
#include "setup.h"
#include "warden/warden.h"

namespace cordon::sandbox {
namespace {

Result<Attached> DescribeSampling(const Launched& launched, std::uint64_t limit,
                                  const Error& no_cgroup) {
  if (!launched.warden && launched.checklist.Waived(ControlId::kPrivateProc)) {
    return Fail("memory cannot be sampled without a private /proc, and {}", no_cgroup.message);
  }
  return Attached{"sampling", fmt::format("{}, checked every {}, since {}", FormatSize(limit),
                                          FormatDuration(MemoryWatch::kPeriod), no_cgroup.message)};
}

// Without a cgroup, the limits are left to pid 1.
Status PrepareLimits(Limits limits, Launched& launched) {
  Checklist& checklist = launched.checklist;
  for (auto [id, limit] : {std::pair(ControlId::kMemoryLimit, &limits.memory),
                           std::pair(ControlId::kProcessLimit, &limits.processes)}) {
    if (checklist.Waived(id)) {
      limit->reset();
    } else if (!*limit) {
      checklist.Record(id, NotRequested("no limit is set"));
    }
  }
  if (!limits.memory && !limits.processes) return {};
  // pid 1 is in the cgroup, and the warden is not.
  if (limits.processes && !launched.warden) ++*limits.processes;

  Result<std::unique_ptr<Cgroup>> cgroup = Cgroup::Make(limits);
  if (cgroup) launched.cgroup = std::move(*cgroup);
  if (limits.processes && cgroup) {
    CORDON_TRY(checklist.Attach(ControlId::kProcessLimit,
                                [&] { return launched.cgroup->ReadBack("pids.max"); }));
  }
  if (!limits.memory) return {};
  return checklist.Attach(ControlId::kMemoryLimit, [&] {
    return cgroup ? launched.cgroup->ReadBack("memory.max")
                  : DescribeSampling(launched, *limits.memory, cgroup.error());
  });
}

Status SpawnInit(const Outline& outline, Launched& launched) {
  using enum ControlId;
  Checklist& checklist = launched.checklist;
  auto [ours, theirs] = CORDON_TRY(checklist.Require(kDescriptors, MakeSocketPair(SOCK_STREAM)));
  const int cgroup = launched.cgroup ? launched.cgroup->fd() : -1;
  const Processors processors;
  Cloned init = CORDON_TRY(checklist.Require(kUserNamespace, CloneInit(cgroup)));
  if (init.pid == 0) {
    BecomeInit({outline, launched.identity, processors, checklist, theirs.get(), cgroup >= 0});
  }
  processors.SendElsewhere(init.pid);
  launched.pid = init.pid;
  launched.pidfd = std::move(init.pidfd);
  launched.channel = std::move(ours);
  return {};
}

void KillInit(Launched& launched) {
  SignalPidfd(launched.pidfd.get(), SIGKILL);
  ReapInit(launched);
}

// If pid 1 has failed already, its report says why.
Status RequireTold(Launched& launched, const Status& told) {
  const bool gone = !told && (told.error().code == EPIPE || told.error().code == ECONNRESET);
  return gone ? Status() : launched.checklist.Require(ControlId::kFilesystem, told);
}

// Whether the worker can be a stranger is found out by trying.
Status SpawnStranger(const Outline& outline, Launched& launched) {
  Checklist& checklist = launched.checklist;
  launched.identity = StrangersIdentity();
  const Ids host = launched.identity.host;
  checklist.Record(ControlId::kRootFiles,
                   {"unprivileged uid and idmapped mounts", fmt::format("host uid {}", host.uid)});
  Status spawned = SpawnInit(outline, launched);
  checklist.Record(ControlId::kRootFiles, NotReached());  // until pid 1 reports
  CORDON_TRY(std::move(spawned));
  const Status mapped = MapStranger(launched.pid, {outline.uid, outline.gid}, host);
  if (mapped) return RequireTold(launched, Tell(launched.channel.get(), Word::kMapped));
  launched.no_stranger = mapped.error();
  return {};
}

Status Begin(const Outline& outline, Launched& launched) {
  CORDON_TRY(PrepareLimits(outline.limits, launched));
  if (launched.warden) return {};
  launched.identity = CallersIdentity();
  if (launched.identity.root_caller) return SpawnStranger(outline, launched);
  launched.checklist.Record(ControlId::kRootFiles, NotRequested("the caller is not root"));
  return SpawnInit(outline, launched);
}

Status BriefInit(const Plan& plan, const Layout& layout, Stdio stdio, Launched& launched) {
  launched.streams = CORDON_TRY(launched.checklist.Require(
      ControlId::kDescriptors, Streams::Prepare(stdio, launched.identity.stranger)));
  const Status sent = SendBrief(launched.channel.get(), plan, layout, *launched.streams);
  launched.streams->ReleaseHanded();
  return RequireTold(launched, sent);
}

Status SendStrangersBinds(const Plan& plan, const Layout& layout, Launched& launched) {
  Result<BindSources> sources = OpenBindSources(layout, plan.cwd, Share::kSupervisors);
  // Root without CAP_SYS_ADMIN cannot clone a mount until it is in the sandbox.
  if (!sources && sources.error().code != EPERM) {
    return Failure(launched.checklist.Require(ControlId::kFilesystem, std::move(sources)).error());
  }
  const Status mapped = sources.and_then(
      [&](const BindSources& open) { return MapUsersBinds(layout, open, launched.identity.host); });
  if (!mapped) {
    launched.no_stranger = mapped.error();
    return {};
  }
  return RequireTold(launched, SendBindSources(launched.channel.get(), *sources,
                                               WritesAsRootsGroup(layout, *sources)));
}

// Starts over with a worker that stays root.
Status RespawnBehindSeals(const Plan& plan, Layout layout, Stdio stdio, Launched& launched,
                          const Error& no_stranger) {
  KillInit(launched);
  Checklist& checklist = launched.checklist;
  CORDON_TRY(checklist.Require(ControlId::kFilesystem, CheckRootCanWrite(layout, no_stranger)));
  Outline outline = OutlineOf(plan);
  const auto seal = [&]() -> Result<Attached> {
    const std::vector<Path> closed = CORDON_TRY(FindRootOnly(layout));
    layout = CORDON_TRY(LayOut(plan, closed));
    outline.displaced = FindDisplaced(plan, closed);
    return Attached{"masks over what a stranger could not read",
                    fmt::format("{} masks, for want of idmapped mounts ({})", closed.size(),
                                no_stranger.message)};
  };
  CORDON_TRY(checklist.Attach(ControlId::kRootFiles, seal));
  launched.identity = CallersIdentity();
  CORDON_TRY(SpawnInit(outline, launched));
  return BriefInit(plan, layout, stdio, launched);
}

Status Complete(const Plan& plan, const Layout& layout, Stdio stdio, Launched& launched) {
  if (launched.warden) return warden::Spawn(plan, stdio, launched);
  if (!launched.no_stranger) {
    CORDON_TRY(BriefInit(plan, layout, stdio, launched));
    if (launched.identity.stranger) CORDON_TRY(SendStrangersBinds(plan, layout, launched));
  }
  if (!launched.no_stranger) return {};
  return RespawnBehindSeals(plan, layout, stdio, launched, *launched.no_stranger);
}

}  // namespace

Launched::~Launched() {
  if (pidfd) KillInit(*this);
}

void ReapInit(Launched& launched, int options) {
  siginfo_t ignored{};
  TEMP_FAILURE_RETRY(::waitid(P_PIDFD, launched.pidfd.get(), &ignored, WEXITED | options));
  launched.pidfd.Reset();
}

Outline OutlineOf(const Plan& plan) {
  return {plan.staging.empty(), plan.uid,    plan.gid,           plan.hostname,
          plan.limits,          plan.waived, FindDisplaced(plan)};
}

Result<std::unique_ptr<Launched>> BeginLaunch(const Outline& outline) {
  if (outline.namespaces && (outline.uid == 0 || outline.gid == 0)) {
    return Fail("the worker's ids must not be 0");
  }
  for (const int stream : {0, 1, 2}) {
    // A descriptor of the set-up's would get its number, and be overwritten.
    if (::fcntl(stream, F_GETFD) < 0) return Fail("standard stream {} is closed", stream);
  }
  auto launched =
      std::make_unique<Launched>(CORDON_TRY(Checklist::Make(outline)), !outline.namespaces);
  launched->failed = !Begin(outline, *launched);
  return launched;
}

Status CompleteLaunch(const Plan& plan, Stdio stdio, Launched& launched) {
  if (plan.argv.empty()) return Fail("there is no command to run");
  const Layout layout = CORDON_TRY(LayOut(plan));
  launched.failed = launched.failed || !Complete(plan, layout, stdio, launched);
  return {};
}

}  // namespace cordon::sandbox
