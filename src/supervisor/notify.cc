#include "notify.h"

#include <sys/wait.h>
#include <unistd.h>

#include <tuple>

#include "cordon/base/close_others.h"
#include "cordon/base/log.h"
#include "cordon/base/subprocess.h"
#include "cordon/base/text.h"
#include "cordon/base/untrusted.h"

namespace cordon::supervisor {
namespace {

[[noreturn]] void RunAndReport(const Result<Invocation>& command, std::string_view input) {
  // A slow command must not hold the run's locks, nor a pipe that someone reads to its end.
  std::ignore = CloseOthers({});
  if (const Result<Fd> null = Open("/dev/null", O_RDWR)) {
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
      if (::isatty(stream) == 0) ::dup2(null->get(), stream);
    }
  }
  const Result<Finished> finished = command.and_then([&](const Invocation& planned) {
    // Not in the worktree, where a relative name would be the worker's to choose.
    return RunSubprocess({.argv = planned.Argv(),
                          .environment = planned.environment,
                          .directory = "/",
                          .input = input});
  });
  if (!finished) {
    log::Warning("the notify command did not start: {}", finished.error().message);
  } else if (finished->exit_code != 0) {
    log::Warning("the notify command exited {}: {}", finished->exit_code, Trim(finished->err));
  }
  ::_exit(0);
}

}  // namespace

void Notify(const std::vector<std::string>& command, Json ask, const std::string& run,
            Environment environment, const std::vector<Path>& untrusted) {
  if (command.empty()) return;
  ask["run"] = run;
  environment["CORDON_RUN"] = run;
  environment["CORDON_ASK_ID"] = StringMember(ask, "id");
  const std::string input = Dump(ask) + '\n';

  // Forked twice, so that nobody has to reap it.
  const pid_t child = ::fork();
  if (child == 0) {
    if (::fork() != 0) ::_exit(0);
    RunAndReport(PlanInvocation(command, environment, untrusted), input);
  }
  if (child > 0) TEMP_FAILURE_RETRY(::waitpid(child, nullptr, 0));
}

}  // namespace cordon::supervisor
