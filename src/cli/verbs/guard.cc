#include "cordon/supervisor/guard.h"

#include <unistd.h>

#include <csignal>

#include "cordon/base/file.h"
#include "verb.h"

namespace cordon::cli {
namespace {

int PrintHookReply(const harness::HookReply& reply) {
  // Death by a signal is a failed hook, which some harnesses take as leave to go ahead.
  ::signal(SIGPIPE, SIG_IGN);
  const bool printed = WriteAll(STDOUT_FILENO, reply.out).has_value();
  std::ignore = WriteAll(STDERR_FILENO, reply.err);
  // The output may have held a rewrite or the denial itself.
  return printed ? reply.exit_code : harness::Refusal("").exit_code;
}

Result<int> GuardOneCall(Arguments& arguments, const Environment& environment) {
  supervisor::GuardRequest request{.environment = environment};
  arguments.Positional("DIALECT", request.dialect,
                       "The harness whose hook this is, as in `claude`");
  arguments.Option("-p,--profile", "PROFILE", request.selection.names,
                   "A shipped name or a path; may be repeated. Default: exec");
  arguments.Option("--root", "DIR", request.root,
                   "The worktree, in POSIX or Windows form. Default: the current one");
  CORDON_TRY(arguments.Parse());
  if (request.selection.names.empty()) request.selection.names = {"exec"};

  const Result<harness::HookReply> reply = supervisor::Guard(request, STDIN_FILENO);
  return PrintHookReply(reply ? *reply
                              : harness::Refusal("Cordon denied this call, having no verdict: " +
                                                 reply.error().message));
}

}  // namespace

extern const Verb kGuardVerb{"guard", Group::kWork,
                             "Decide and record one hook call, with no sandbox", GuardOneCall};

}  // namespace cordon::cli
