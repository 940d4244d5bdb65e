#include "launcher.h"

#include <sys/socket.h>

#include "cordon/base/units.h"
#include "identity.h"
#include "memory_watch.h"
#include "protocol.h"
#include "setup.h"

namespace cordon::sandbox {
namespace {

Result<Attached> DescribeSampling(const Checklist& checklist, std::uint64_t limit,
                                  const Error& no_cgroup) {
  if (checklist.Waived(ControlId::kPrivateProc)) {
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

  Result<std::unique_ptr<Cgroup>> cgroup = Cgroup::Make(limits);
  if (cgroup) launched.cgroup = std::move(*cgroup);
  if (limits.processes && cgroup) {
    CORDON_TRY(checklist.Attach(ControlId::kProcessLimit,
                                [&] { return launched.cgroup->ReadBack("pids.max"); }));
  }
  if (!limits.memory) return {};
  return checklist.Attach(ControlId::kMemoryLimit, [&] {
    return cgroup ? launched.cgroup->ReadBack("memory.max")
                  : DescribeSampling(checklist, *limits.memory, cgroup.error());
  });
}

Status SpawnInit(const Plan& plan, Stdio stdio, Layout layout, Launched& launched) {
  using enum ControlId;
  Checklist& checklist = launched.checklist;
  Identity identity = CORDON_TRY(ChooseIdentity(plan, layout, checklist));
  const bool stranger = identity.idmapped.has_value();
  if (!identity.sealed.empty()) {
    layout = CORDON_TRY(checklist.Require(kRootFiles, LayOut(plan, identity.sealed)));
  }
  launched.streams = CORDON_TRY(checklist.Require(kDescriptors, Streams::Prepare(stdio, stranger)));
  CORDON_TRY(PrepareLimits(plan.limits, launched));

  auto [ours, theirs] = CORDON_TRY(checklist.Require(kDescriptors, MakeSocketPair(SOCK_STREAM)));
  const int cgroup = launched.cgroup ? launched.cgroup->fd() : -1;
  Cloned init = CORDON_TRY(checklist.Require(kUserNamespace, CloneInit(cgroup)));
  if (init.pid == 0) {
    BecomeInit({plan, layout, identity, *launched.streams, checklist, theirs.get(), cgroup >= 0});
  }
  launched.pid = init.pid;
  launched.pidfd = std::move(init.pidfd);
  launched.streams->ReleaseHanded();
  if (stranger) {
    const Status mapped = MapStranger(init.pid, {plan.uid, plan.gid}, identity.host);
    CORDON_TRY(checklist.Require(kUserNamespace, mapped));
    CORDON_TRY(checklist.Require(kUserNamespace, Tell(ours.get(), Word::kMapped)));
  }
  launched.channel = std::move(ours);
  return {};
}

}  // namespace

Result<Launched> LaunchInit(const Plan& plan, Stdio stdio) {
  if (plan.argv.empty()) return Fail("there is no command to run");
  if (plan.uid == 0 || plan.gid == 0) return Fail("the worker's ids must not be 0");
  for (const int stream : {0, 1, 2}) {
    // A descriptor of the set-up's would get its number, and be overwritten.
    if (::fcntl(stream, F_GETFD) < 0) return Fail("standard stream {} is closed", stream);
  }
  Launched launched{CORDON_TRY(Checklist::Make(plan.waived))};
  if (!SpawnInit(plan, stdio, CORDON_TRY(LayOut(plan)), launched)) launched.streams.reset();
  return launched;
}

}  // namespace cordon::sandbox
