#include <cstdlib>

#include "cordon/base/log.h"
#include "cordon/supervisor/exit_status.h"
#include "cordon/supervisor/run.h"
#include "launch_options.h"
#include "verb.h"

namespace cordon::cli {
namespace {

Result<int> ExecCommand(Arguments& arguments, const Environment& environment) {
  LaunchOptions options(arguments, "Default: exec");
  supervisor::CommandTask task;
  arguments.Rest("COMMAND...", task.argv, "The program and its arguments");
  CORDON_TRY(arguments.Parse());
  if (task.argv.empty()) return Fail("no command was given; try `cordon exec -- make test`");

  auto launch = CORDON_TRY(options.Prepare(std::move(task), environment));
  if (!launch) return 0;
  auto& [plan, hull] = *launch;
  const supervisor::Conclusion conclusion =
      CORDON_TRY(supervisor::Supervise(plan, std::move(hull), nullptr));
  // Standard error is the command's too, so Cordon speaks only when it has intervened.
  if (conclusion.eventful) {
    PrintSummary(CORDON_TRY(journal::DigestRun(plan.run.journal())), environment);
  } else if (const std::string& why = conclusion.ending.cause.detail; !why.empty()) {
    log::Error("{}", why);
  }
  // Nothing is left to write, and freeing the plan takes a fiftieth of a short run.
  std::quick_exit(conclusion.ending.exit_code.value_or(supervisor::kRefusedStatus));
}

}  // namespace

extern const Verb kExecVerb{"exec", Group::kWork, "Run any command in the sandbox", ExecCommand,
                            supervisor::kRefusedStatus};

}  // namespace cordon::cli
