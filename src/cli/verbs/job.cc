#include "cordon/deploy/job.h"

#include "cordon/base/log.h"
#include "cordon/supervisor/exit_status.h"
#include "launch_options.h"
#include "verb.h"

namespace cordon::cli {
namespace {

Result<int> RunOneJob(Arguments& arguments, const Environment& environment) {
  deploy::JobRequest request{.directory = std::filesystem::current_path(),
                             .environment = environment};
  std::string file;
  std::string credentials;
  bool whole = false;
  arguments.Positional("FILE", file, "A batch file with one task");
  arguments.Option("--repository", "URL", request.repository, "What to clone, and push to",
                   Need::kRequired);
  arguments.Option("--base", "REV", request.base,
                   "The remote's branch, tag or commit to start from. Default: its HEAD");
  arguments.Option("--credentials", "DIR", credentials,
                   "Holds username and password, or ssh-privatekey and known_hosts");
  arguments.Flag("--whole", whole, "Hand back model turns, tool output and the answer too");
  CORDON_TRY(arguments.Parse());
  request.batch = CORDON_TRY(profile::LoadBatch(file));
  if (whole) request.detail = journal::Detail::kWhole;
  std::error_code error;
  if (!credentials.empty()) request.credentials = std::filesystem::canonical(credentials, error);
  if (error) return FailCode(error.value(), "--credentials " + credentials);

  const deploy::JobResult result = CORDON_TRY(deploy::RunJob(request));
  if (!result.run) return 0;
  PrintSummary(*result.run, environment);
  for (const Error& loss : result.losses) log::Error("{}", loss.message);
  const std::string_view outcome = StringMember(result.run->ended, "outcome");
  if (outcome == Name(journal::Outcome::kRefused)) return supervisor::kRefusedStatus;
  return outcome == Name(journal::Outcome::kCompleted) && result.losses.empty() ? 0 : 1;
}

}  // namespace

extern const Verb kJobVerb{"job", Group::kWork,
                           "Clone, run one task at most once, and push its work, as a pod does",
                           RunOneJob, supervisor::kRefusedStatus};

}  // namespace cordon::cli
