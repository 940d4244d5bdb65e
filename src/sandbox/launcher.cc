#include "launcher.h"

#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <utility>

#include "cordon/base/pidfd.h"
#include "cordon/base/units.h"
#include "identity.h"
#include "memory_watch.h"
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

Status SpawnInit(const Plan& plan, Stdio stdio, const Layout& layout, const Identity& identity,
                 Launched& launched) {
  using enum ControlId;
  Checklist& checklist = launched.checklist;
  launched.streams =
      CORDON_TRY(checklist.Require(kDescriptors, Streams::Prepare(stdio, identity.stranger)));
  auto [ours, theirs] = CORDON_TRY(checklist.Require(kDescriptors, MakeSocketPair(SOCK_STREAM)));
  const int cgroup = launched.cgroup ? launched.cgroup->fd() : -1;
  Cloned init = CORDON_TRY(checklist.Require(kUserNamespace, CloneInit(cgroup)));
  if (init.pid == 0) {
    BecomeInit({plan, layout, identity, *launched.streams, checklist, theirs.get(), cgroup >= 0});
  }
  launched.pid = init.pid;
  launched.pidfd = std::move(init.pidfd);
  launched.channel = std::move(ours);
  launched.streams->ReleaseHanded();
  return {};
}

Status SpawnBehindSeals(const Plan& plan, Stdio stdio, const Layout& layout,
                        const Error& why_no_stranger, Launched& launched) {
  Checklist& checklist = launched.checklist;
  CORDON_TRY(checklist.Require(ControlId::kFilesystem, CheckRootCanWrite(layout, why_no_stranger)));
  Layout sealed = layout;
  const auto seal = [&]() -> Result<Attached> {
    const std::vector<Path> closed = CORDON_TRY(FindRootOnly(layout));
    sealed = CORDON_TRY(LayOut(plan, closed));
    return Attached{"masks over what a stranger could not read",
                    fmt::format("{} masks, for want of idmapped mounts ({})", closed.size(),
                                why_no_stranger.message)};
  };
  CORDON_TRY(checklist.Attach(ControlId::kRootFiles, seal));
  return SpawnInit(plan, stdio, sealed, CallersIdentity(), launched);
}

// Whether the worker can be a stranger is found out by trying, while pid 1 makes its namespaces.
Status SpawnForRoot(const Plan& plan, Stdio stdio, const Layout& layout, Launched& launched) {
  Checklist& checklist = launched.checklist;
  const Identity identity = StrangersIdentity();
  checklist.Record(ControlId::kRootFiles, {"unprivileged uid and idmapped mounts",
                                           fmt::format("host uid {}", identity.host.uid)});
  Status spawned = SpawnInit(plan, stdio, layout, identity, launched);
  checklist.Record(ControlId::kRootFiles, NotReached());  // until pid 1 reports
  CORDON_TRY(std::move(spawned));

  Result<BindSources> sources = OpenBindSources(layout, plan.cwd);
  // Root without CAP_SYS_ADMIN cannot clone a mount until it is in the sandbox.
  if (!sources && sources.error().code != EPERM) {
    return Failure(checklist.Require(ControlId::kFilesystem, std::move(sources)).error());
  }
  const Status mapped =
      sources.and_then([&](const auto& open) { return MapUsersBinds(layout, open, identity.host); })
          .and_then([&] { return MapStranger(launched.pid, {plan.uid, plan.gid}, identity.host); });
  if (mapped) {
    const Status sent =
        SendBindSources(launched.channel.get(), *sources, WritesAsRootsGroup(layout, *sources));
    // If pid 1 has failed already, its report says why.
    const bool gone = !sent && (sent.error().code == EPIPE || sent.error().code == ECONNRESET);
    return gone ? Status() : checklist.Require(ControlId::kFilesystem, sent);
  }
  KillInit(launched);
  ReapInit(launched);
  return SpawnBehindSeals(plan, stdio, layout, mapped.error(), launched);
}

Status SpawnForCaller(const Plan& plan, Stdio stdio, const Layout& layout, Launched& launched) {
  CORDON_TRY(PrepareLimits(plan.limits, launched));
  if (launched.warden) return warden::Spawn(plan, stdio, launched);
  const Identity caller = CallersIdentity();
  if (caller.root_caller) return SpawnForRoot(plan, stdio, layout, launched);
  launched.checklist.Record(ControlId::kRootFiles, NotRequested("the caller is not root"));
  return SpawnInit(plan, stdio, layout, caller, launched);
}

}  // namespace

void KillInit(const Launched& launched) {
  SignalPidfd(launched.pidfd.get(), SIGKILL);
}

void ReapInit(const Launched& launched, int options) {
  siginfo_t ignored{};
  TEMP_FAILURE_RETRY(::waitid(P_PIDFD, launched.pidfd.get(), &ignored, WEXITED | options));
}

Result<Launched> LaunchInit(const Plan& plan, Stdio stdio) {
  if (plan.argv.empty()) return Fail("there is no command to run");
  const bool warden = !plan.staging.empty();
  if (!warden && (plan.uid == 0 || plan.gid == 0)) return Fail("the worker's ids must not be 0");
  for (const int stream : {0, 1, 2}) {
    // A descriptor of the set-up's would get its number, and be overwritten.
    if (::fcntl(stream, F_GETFD) < 0) return Fail("standard stream {} is closed", stream);
  }
  Launched launched{.checklist = CORDON_TRY(Checklist::Make(plan)), .warden = warden};
  const Layout layout = CORDON_TRY(LayOut(plan));
  if (!SpawnForCaller(plan, stdio, layout, launched)) launched.channel.Reset();
  return launched;
}

}  // namespace cordon::sandbox
