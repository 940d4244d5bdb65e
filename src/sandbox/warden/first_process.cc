#include "warden/first_process.h"

#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>

#include "protocol.h"
#include "resource_limits.h"
#include "warden/mark.h"
#include "worker_image.h"

namespace cordon::sandbox::warden {
namespace {

// Returns the filter's listener.
Result<Fd> ConfineThisProcess(const FirstProcess::Confinement& confinement, Checklist& checklist) {
  using enum ControlId;
  // The broker must be able to read this process. No worker is running yet that could.
  ::prctl(PR_SET_DUMPABLE, 1);
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (confinement.cgroup >= 0) {
    const bool memory = confinement.plan.limits.memory && !checklist.Waived(kMemoryLimit);
    CORDON_TRY(checklist.Require(memory ? kMemoryLimit : kProcessLimit,
                                 WriteAll(confinement.cgroup, "0")));
  }
  if (confinement.process_limit) {
    CORDON_TRY(checklist.Require(kProcessLimit, StemForkBombs(*confinement.process_limit)));
  }
  CORDON_TRY(checklist.Require(kProcessTree, MarkThisProcess(confinement.plan.staging)));
  CORDON_TRY(checklist.Require(kLandlock, confinement.rules.Enforce()));
  checklist.Record(kLandlock, {confinement.rules.Mechanism(), confinement.rules.Coverage()});
  // In this order, since the second filter refuses new listeners.
  Fd listener = CORDON_TRY(checklist.Require(kSeccomp, LoadBrokerFilter(confinement.filter)));
  CORDON_TRY(checklist.Require(kSeccomp, LoadAllowList()));
  CORDON_TRY(checklist.Attach(kSeccomp, [&] { return CompleteSeccompFilter(confinement.root); }));
  return listener;
}

Status ConfineAndAwaitWord(int channel, const FirstProcess::Confinement& confinement,
                           Checklist& checklist) {
  const Result<Fd> listener = ConfineThisProcess(confinement, checklist);
  CORDON_TRY(Tell(channel, Word::kReport, 0, checklist.Encode(),
                  listener ? std::vector{listener->get()} : std::vector<int>()));
  if (!listener) return Failure(listener.error());
  CORDON_TRY(Hear(channel));
  return {};
}

[[noreturn]] void BecomeWorker(int channel, const FirstProcess::Confinement& confinement,
                               Checklist& checklist) {
  if (ConfineAndAwaitWord(channel, confinement, checklist)) {
    const Error error = WorkerImage(confinement.plan, confinement.terminal).Exec();
    std::ignore = Tell(channel, Word::kExited, error.code, error.message);
  }
  ::_exit(127);
}

}  // namespace

Result<FirstProcess> FirstProcess::Confine(const Confinement& confinement, Checklist& checklist) {
  const auto require = [&](auto result) {
    return checklist.Require(ControlId::kProcessTree, std::move(result));
  };
  auto [ours, theirs] = CORDON_TRY(require(MakeSocketPair(SOCK_STREAM)));
  FirstProcess process;
  process.pid_ = ::fork();
  if (process.pid_ < 0) CORDON_TRY(require(Status(FailErrno("cannot start the worker"))));
  if (process.pid_ == 0) {
    ours.Reset();
    BecomeWorker(theirs.get(), confinement, checklist);
  }
  theirs.Reset();
  process.channel_ = std::move(ours);
  Note report = CORDON_TRY(require(Hear(process.channel_.get())));
  CORDON_TRY(require(checklist.Decode(report.text)));
  if (report.descriptors.empty()) return Fail("the worker could not be confined");
  process.listener_ = std::move(report.descriptors.front());
  return process;
}

Status FirstProcess::Run() const {
  CORDON_TRY(Tell(channel_.get(), Word::kRun));
  // A successful exec closes the other end.
  Result<Note> complaint = Hear(channel_.get());
  if (!complaint) return {};
  return Failure(Error{std::move(complaint->text), complaint->number});
}

}  // namespace cordon::sandbox::warden
