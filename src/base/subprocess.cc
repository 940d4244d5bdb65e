#include "cordon/base/subprocess.h"

#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <limits>
#include <utility>

#include <boost/asio/io_context.hpp>
#include <boost/process/v2/environment.hpp>
#include <boost/process/v2/process.hpp>
#include <boost/process/v2/start_dir.hpp>
#include <boost/process/v2/stdio.hpp>

#include "cordon/base/pidfd.h"
#include "cordon/base/signals.h"
#include "cordon/base/units.h"

namespace cordon {
namespace {

namespace bp = boost::process::v2;

Result<std::string> ContentOf(const Fd& file) {
  ::lseek(file.get(), 0, SEEK_SET);
  return ReadAll(file.get(), std::numeric_limits<std::size_t>::max());
}

bool EndsWithin(pid_t child, Duration patience) {
  const Result<Fd> pidfd = PidfdOf(child, "a subprocess");
  // gVisor has no pidfds, and `doctor` must get far enough to say so.
  if (!pidfd) return true;
  pollfd ended{.fd = pidfd->get(), .events = POLLIN};
  return TEMP_FAILURE_RETRY(::poll(&ended, 1, static_cast<int>(patience.count()))) != 0;
}

struct ChildSetup {
  const std::function<bool()>& before_exec;

  template <typename... Unused>
  bp::error_code on_exec_setup(Unused&&...) const {
    RestoreSignals();
    if (!before_exec || before_exec()) return {};
    // The launcher reports errno and not what is returned, and takes 0 for success.
    if (errno == 0) errno = EPERM;
    return {errno, boost::system::system_category()};
  }
};

}  // namespace

Result<Finished> RunSubprocess(const Subprocess& subprocess) {
  const std::string& name = subprocess.argv.at(0);
  const std::optional<Path> program =
      name.find('/') == std::string::npos ? FindOnPath(name, subprocess.environment) : name;
  if (!program) return Failure(Error{fmt::format("{} is not on PATH", name), ENOENT});

  // Files in memory cannot deadlock as pipes can, and a daemon that the program leaves behind
  // cannot hold us up.
  const Fd in = CORDON_TRY(MemoryFile(subprocess.input));
  const Fd out = CORDON_TRY(MemoryFile());
  const Fd err = CORDON_TRY(MemoryFile());
  const std::vector<std::string> arguments(subprocess.argv.begin() + 1, subprocess.argv.end());
  const std::vector<std::string> assignments = Assignments(subprocess.environment);
  Finished finished;
  try {
    boost::asio::io_context io(1);
    bp::process child(
        io, program->native(), arguments, bp::process_environment(assignments),
        bp::process_start_dir(subprocess.directory.empty() ? "." : subprocess.directory.native()),
        bp::process_stdio{subprocess.input_fd < 0 ? in.get() : subprocess.input_fd,
                          subprocess.output_fd < 0 ? out.get() : subprocess.output_fd, err.get()},
        ChildSetup{subprocess.before_exec});
    if (subprocess.patience && !EndsWithin(child.id(), *subprocess.patience)) {
      ::kill(child.id(), SIGKILL);
      child.wait();
      return Failure(Error{fmt::format("{} had not finished after {}, and was killed", name,
                                       FormatDuration(*subprocess.patience)),
                           ETIMEDOUT});
    }
    child.wait();
    // exit_code() reports `exit 9` and SIGKILL alike.
    finished.exit_code = ExitCodeOf(child.native_exit_code());
  } catch (const boost::system::system_error& error) {
    return FailCode(error.code().value(), fmt::format("cannot run {}", name));
  }
  finished.out = CORDON_TRY(ContentOf(out));
  finished.err = CORDON_TRY(ContentOf(err));
  return finished;
}

int ExitCodeOf(int wait_status) {
  return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

}  // namespace cordon
