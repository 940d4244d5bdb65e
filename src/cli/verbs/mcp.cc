#include "cordon/crew/mcp.h"

#include <unistd.h>

#include "at_once.h"
#include "cordon/supervisor/exit_status.h"
#include "launch_options.h"
#include "verb.h"

namespace cordon::cli {
namespace {

Result<int> RunMcpServer(Arguments& arguments, const Environment& environment) {
  crew::McpOptions options;
  std::string directory = ".";
  std::string at_once;
  std::string spend;
  arguments.Option("-p,--profile", "PROFILE", options.profiles,
                   "A profile that the agent may choose; repeat it for each. Default: none");
  arguments.Option("-j,--jobs", "N", at_once, "How many workers run at once. Default: 4");
  arguments.Option("--spend", "USD", spend, "One ceiling over all the workers");
  arguments.Option("-C", "DIR", directory, "Branch from the worktree that holds DIR");
  CORDON_TRY(arguments.Parse());
  options.directory = directory;
  options.at_once = CORDON_TRY(ParseAtOnce(at_once));
  if (!spend.empty()) options.spend_usd = CORDON_TRY(ParseDollars("--spend", spend));
  if (options.spend_usd && *options.spend_usd < 0) return Fail("--spend must not be negative");
  return crew::ServeMcp(options, environment, STDIN_FILENO, STDOUT_FILENO);
}

}  // namespace

extern const Verb kMcpVerb{"mcp", Group::kWork,
                           "Let an orchestrating agent start workers, over MCP", RunMcpServer,
                           supervisor::kRefusedStatus};

}  // namespace cordon::cli
