#include "worker_image.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <csignal>

namespace cordon::sandbox {
namespace {

std::vector<char*> Pointers(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  for (std::size_t i = 0; i < strings.size(); ++i) pointers[i] = strings[i].data();
  return pointers;
}

}  // namespace

WorkerImage::WorkerImage(const Plan& plan, int terminal)
    : words_(plan.argv),
      assignments_(Assignments(plan.environment)),
      argv_(Pointers(words_)),
      environment_(Pointers(assignments_)),
      terminal_(terminal) {}

Result<pid_t> WorkerImage::Spawn() {
  const pid_t pid = ::vfork();  // NOLINT(bugprone-unsafe-functions): the child only execs
  if (pid == 0) {
    TryExec();
    ::_exit(127);
  }
  if (pid < 0) return FailErrno("cannot start {}", words_.front());
  if (error_ == 0) return pid;
  return WhyNot();
}

Error WorkerImage::Exec() {
  TryExec();
  return WhyNot().value();
}

void WorkerImage::TryExec() {
  environ = environment_.data();  // execvp searches this PATH
  sigset_t none;
  ::sigemptyset(&none);
  if (::setsid() >= 0 && (terminal_ < 0 || ::ioctl(terminal_, TIOCSCTTY, 0) == 0) &&
      ::sigprocmask(SIG_SETMASK, &none, nullptr) == 0) {
    ::execvp(argv_.front(), argv_.data());
  }
  error_ = errno;
}

Failure WorkerImage::WhyNot() const {
  return FailCode(error_, fmt::format("cannot run {}", words_.front()));
}

}  // namespace cordon::sandbox
