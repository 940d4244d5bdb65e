#include "cordon/crew/batch.h"

#include "at_once.h"
#include "batch_display.h"
#include "cordon/supervisor/exit_status.h"
#include "kubernetes_options.h"
#include "output.h"
#include "verb.h"

namespace cordon::cli {
namespace {

void PrintRehearsal(crew::Tasks tasks, bool json) {
  for (const journal::TaskSummary& task : tasks) {
    const journal::Child& child = task.latest;
    if (json) {
      PrintJsonLine(ToJson(task));
    } else if (child.completed()) {
      PrintLine(fmt::format("{}: completed earlier", child.task));
    } else {
      PrintLine(fmt::format("{}: would run on {}", child.task, child.branch));
    }
  }
}

Result<int> RunBatchFile(Arguments& arguments, const Environment& environment) {
  std::string file;
  std::string directory = ".";
  std::string at_once;
  crew::BatchOptions options;
  bool json = false;
  bool dry_run = false;
  arguments.Positional("FILE", file, "The tasks, in TOML. Running it again resumes");
  arguments.Option("-j,--jobs", "N", at_once, "How many tasks run at once. Default: 4");
  arguments.Option("-C", "DIR", directory, "Branch from the worktree that holds DIR");
  arguments.Flag("--json", json, "Print one result a task, in place of the table");
  arguments.Flag("--clean", options.clean,
                 "Remove the worktrees of completed tasks, unless they hold uncommitted work");
  arguments.Flag("--fresh", options.fresh, "Forget what earlier runs of FILE did and spent");
  arguments.Flag("--dry-run", dry_run, "Check the file, say what would run, and start nothing");
  KubernetesOptions kubernetes(arguments);
  CORDON_TRY(arguments.Parse());
  options.directory = directory;
  options.at_once = CORDON_TRY(ParseAtOnce(at_once));
  const profile::Batch batch = CORDON_TRY(profile::LoadBatch(file));

  if (CORDON_TRY(kubernetes.Wanted())) {
    if (!at_once.empty() || options.clean || options.fresh) {
      return Fail("-j, --clean and --fresh are for this machine; see docs/kubernetes.md");
    }
    CORDON_TRY(kubernetes.PrintJobs(batch, directory, environment));
    return 0;
  }
  if (dry_run) {
    PrintRehearsal(CORDON_TRY(crew::RehearseBatch(batch, options, environment)), json);
    return 0;
  }
  BatchDisplay display(json, environment);
  const crew::BatchResult result = CORDON_TRY(crew::RunBatch(batch, options, environment, display));
  display.Finish(result.tasks);
  return result.exit_code;
}

}  // namespace

extern const Verb kBatchVerb{"batch", Group::kWork, "Run many tasks side by side, a branch each",
                             RunBatchFile, supervisor::kRefusedStatus};

}  // namespace cordon::cli
