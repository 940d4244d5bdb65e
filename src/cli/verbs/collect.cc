#include "cordon/base/log.h"
#include "cordon/base/text.h"
#include "cordon/deploy/job.h"
#include "output.h"
#include "verb.h"

namespace cordon::cli {
namespace {

void PrintCollected(const deploy::Collected& one, bool json) {
  if (!one.problem.empty()) log::Error("the record of {}: {}", one.task, one.problem);
  if (json) {
    PrintJsonLine({{"task", one.task},
                   {"state", one.state},
                   {"run", one.run},
                   {"branch", profile::BranchOfTask(one.task)},
                   {"spend_usd", one.spend_usd},
                   {"refs", one.refs}});
    return;
  }
  PrintLine(Printable(fmt::format("{:<26}{:<11}{:>9}  {}", one.run, one.state,
                                  fmt::format("${:.2f}", one.spend_usd), one.task)));
  for (const std::string& ref : one.refs) PrintLine("  not on its branch: " + Printable(ref));
}

Result<int> RunCollect(Arguments& arguments, const Environment& environment) {
  std::string file;
  std::string remote = "origin";
  bool json = false;
  arguments.Positional("FILE", file, "Only the tasks of this batch file", Need::kOptional);
  arguments.Option("--repository", "REMOTE", remote, "A remote's name or URL. Default: origin");
  arguments.Flag("--json", json, "One JSON object a task");
  CORDON_TRY(arguments.Parse());
  std::vector<profile::BatchTask> tasks;
  if (!file.empty()) tasks = CORDON_TRY(profile::LoadBatch(file)).tasks;

  const auto collected = CORDON_TRY(deploy::Collect(remote, tasks, environment));
  if (collected.empty()) log::Info("no Job has claimed a task there");
  if (!collected.empty() && !json) {
    PrintLine(fmt::format("{:<26}{:<11}{:>9}  TASK", "RUN", "STATE", "SPEND"));
  }
  int status = 0;
  for (const deploy::Collected& one : collected) {
    PrintCollected(one, json);
    if (one.state != Name(journal::Outcome::kCompleted)) status = 1;
  }
  return status;
}

}  // namespace

extern const Verb kCollectVerb{"collect", Group::kRead,
                               "Fetch the journals that Kubernetes Jobs handed back", RunCollect};

}  // namespace cordon::cli
