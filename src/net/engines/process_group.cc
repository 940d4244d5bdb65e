#include "engines/process_group.h"

#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <utility>

#include <boost/asio/io_context.hpp>
#include <boost/process/v2/environment.hpp>
#include <boost/process/v2/process.hpp>
#include <boost/process/v2/start_dir.hpp>
#include <boost/process/v2/stdio.hpp>

#include "cordon/base/signals.h"

namespace cordon::net::engines {
namespace {

namespace bp = boost::process::v2;

[[noreturn]] void Guard(int lifeline) noexcept {
  sigset_t all;
  ::sigfillset(&all);
  ::sigprocmask(SIG_SETMASK, &all, nullptr);
  ::dup2(lifeline, STDIN_FILENO);
  ::close_range(1, ~0U, 0);
  char nothing = 0;
  [[maybe_unused]] const ssize_t ended = ::read(STDIN_FILENO, &nothing, 1);
  ::kill(-::getpid(), SIGKILL);
  ::_exit(1);
}

struct JoinGroup {
  pid_t group;

  template <typename... Unused>
  bp::error_code on_exec_setup(Unused&&...) const {
    RestoreSignals();
    return {::setpgid(0, group) == 0 ? 0 : errno, boost::system::system_category()};
  }
};

}  // namespace

Result<ProcessGroup> ProcessGroup::Start(const Invocation& invocation, int input, int output) {
  auto ends = CORDON_TRY(MakeSocketPair(SOCK_STREAM));
  const pid_t guardian = ::fork();
  if (guardian < 0) return FailErrno("cannot start a process");
  if (guardian == 0) Guard(ends.second.get());
  ProcessGroup group(guardian, std::move(ends.first));
  if (::setpgid(guardian, guardian) != 0) return FailErrno("cannot make a process group");

  const std::vector<std::string> assignments = Assignments(invocation.environment);
  try {
    boost::asio::io_context io(1);
    bp::process(io, invocation.program.native(), invocation.arguments,
                bp::process_environment(assignments), bp::process_start_dir("/"),
                bp::process_stdio{input, output, STDERR_FILENO}, JoinGroup{guardian})
        .detach();
  } catch (const boost::system::system_error& error) {
    return FailCode(error.code().value(), fmt::format("cannot run {}", invocation.program));
  }
  return group;
}

ProcessGroup::~ProcessGroup() {
  if (!lifeline_) return;
  // Closing would not do while a process forked since then holds a copy.
  ::shutdown(lifeline_.get(), SHUT_RDWR);
  while (::waitpid(-guardian_, nullptr, 0) > 0 || errno == EINTR) {
  }
}

}  // namespace cordon::net::engines
