#include "child_process.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <csignal>
#include <exception>
#include <span>

#include "cordon/base/close_others.h"
#include "cordon/base/log.h"
#include "cordon/base/text.h"
#include "cordon/profile/batch.h"
#include "cordon/supervisor/exit_status.h"
#include "cordon/supervisor/run.h"
#include "cordon/worktree/task_worktree.h"

namespace cordon::crew {
namespace {

// A session of its own keeps the terminal's signals, and a SIGKILL to the parent's process group,
// from the child, which is left to stop its worker in good order.
Status LeaveParent(pid_t parent, int output, int report, int tether) {
  ::setsid();
  ::prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (::getppid() != parent) ::raise(SIGTERM);

  const Fd null = CORDON_TRY(Open("/dev/null", O_RDONLY));
  if (::dup2(null.get(), STDIN_FILENO) < 0 || ::dup2(output, STDOUT_FILENO) < 0 ||
      ::dup2(output, STDERR_FILENO) < 0) {
    return FailErrno("cannot redirect the task's output");
  }
  // A supervisor reads what its worker writes, so it must not hold the parent's journal.
  return CloseOthers({report, tether, null.get()});
}

// Signals are blocked, as they are in the parent.
bool WasAskedToStop() {
  sigset_t pending;
  return ::sigpending(&pending) == 0 && ::sigismember(&pending, SIGTERM) == 1;
}

// Nothing if the job had a run, whose journal then says how it ended.
std::optional<journal::Ending> Perform(const Job& job, std::span<const int> tethers) {
  const auto open = job.resumes ? worktree::Reopen : worktree::Create;
  const Result<worktree::Worktree> place =
      open(job.origin, profile::BranchOfTask(job.name), job.request.environment, *job.untrusted);
  if (!place) return RefusedBy(kBranchControl, place.error().message);
  const Result<supervisor::RunPlan> plan = PlanMovedRun(job.request, job.origin.root, place->root);
  if (!plan) return RefusedBy("plan", plan.error().message);
  if (WasAskedToStop()) {
    return journal::Ending{
        journal::Outcome::kStopped,
        supervisor::kStoppedStatus,
        {journal::CauseCode::kOperatorStop, "operator", {}, "it was stopped before it started"}};
  }
  const Result<supervisor::Conclusion> concluded = Supervise(*plan, {}, nullptr, tethers);
  if (!concluded) return RefusedBy("supervisor", concluded.error().message);
  return std::nullopt;
}

[[noreturn]] void BeChild(const Job& job, pid_t parent, int output, int report, int tether) {
  try {
    const Status left = LeaveParent(parent, output, report, tether);
    const auto unrecorded = left ? Perform(job, std::array{report, tether})
                                 : RefusedBy("supervisor", left.error().message);
    if (unrecorded) {
      log::Error("{}", unrecorded->cause.detail);
      std::ignore = WriteAll(report, Dump(journal::ToJson(*unrecorded)));
    }
  } catch (const std::exception& error) {
    // Unwinding any further would run the parent's code a second time.
    log::Error("{}", error.what());
  }
  // The keeper. In a container, pid 1 may reap nothing, and a batch would leave a zombie a task.
  while (::wait(nullptr) > 0) {
  }
  ::_exit(0);
}

}  // namespace

journal::Ending RefusedBy(std::string_view control, std::string_view why) {
  constexpr std::size_t kMaxWhy = 1000;
  return {journal::Outcome::kRefused, supervisor::kRefusedStatus,
          journal::ControlFailed(std::string(control), Abbreviate(why, kMaxWhy))};
}

Result<ChildProcess> ChildProcess::Start(const Job& job, const Path& output, int tether) {
  CORDON_TRY(MakeDirectories(output.parent_path()));
  const Fd file = CORDON_TRY(Open(output, O_WRONLY | O_CREAT | O_APPEND, 0600));
  // The keeper inherits the writing end, so the pipe closes only when the work has landed.
  Pipe report = CORDON_TRY(MakePipe());
  const pid_t parent = ::getpid();
  const pid_t pid = ::fork();
  if (pid < 0) return FailErrno("cannot start a process");
  if (pid == 0) BeChild(job, parent, file.get(), report.write.get(), tether);
  return ChildProcess(pid, std::move(report.read));
}

void ChildProcess::Signal(int number) const {
  ::kill(pid_, number);
}

bool ChildProcess::Read() {
  std::array<char, PIPE_BUF> block{};
  const ssize_t size = TEMP_FAILURE_RETRY(::read(fd(), block.data(), block.size()));
  if (size > 0) {
    reported_.append(block.data(), size);
    return false;
  }
  TEMP_FAILURE_RETRY(::waitpid(pid_, nullptr, 0));
  return true;
}

journal::Ending ChildProcess::Unrecorded() const {
  return ParseJson(reported_)
      .and_then(journal::EndingFromJson)
      .value_or(journal::Ending{.cause = {.code = journal::CauseCode::kSupervisorLost,
                                          .detail = "its supervisor died before it had started"}});
}

}  // namespace cordon::crew
