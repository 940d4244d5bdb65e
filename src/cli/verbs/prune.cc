#include "cordon/journal/prune.h"

#include "cordon/base/log.h"
#include "cordon/base/text.h"
#include "cordon/base/units.h"
#include "cordon/crew/cleanup.h"
#include "output.h"
#include "verb.h"

namespace cordon::cli {
namespace {

struct Pruned {
  std::string_view kind;
  std::string id;
  std::string hold;
  std::optional<std::uint64_t> bytes;
};

void PrintPruned(const Pruned& item, bool dry_run, bool json) {
  if (json) {
    Json line = {{"kind", item.kind},
                 {"id", item.id},
                 {"removed", item.hold.empty() && !dry_run},
                 {"hold", item.hold}};
    if (item.bytes) line["bytes"] = *item.bytes;
    PrintJsonLine(line);
  } else if (item.hold.empty()) {
    PrintLine(Printable(
        fmt::format("{} {} {}{}", dry_run ? "would remove" : "removed", item.kind, item.id,
                    item.bytes ? fmt::format(" ({})", FormatSize(*item.bytes)) : "")));
  } else {
    PrintLine(Printable(fmt::format("kept {} {}: {}", item.kind, item.id, item.hold)));
  }
}

Result<int> RunPrune(Arguments& arguments, const Environment& environment) {
  std::string age;
  std::string size;
  bool worktrees = false;
  bool dry_run = false;
  bool json = false;
  arguments.Option("--older-than", "AGE", age, "Remove what ended this long ago, such as 30d");
  arguments.Option("--max-size", "SIZE", size, "Remove the oldest until the rest fits, such as 2G");
  arguments.Flag("--worktrees", worktrees,
                 "Remove the worktrees of completed tasks, unless they hold uncommitted work");
  arguments.Flag("--dry-run", dry_run, "Only list what would go");
  arguments.Flag("--json", json, "One JSON object a run, cache or worktree");
  CORDON_TRY(arguments.Parse());
  if (age.empty() && size.empty() && !worktrees) {
    return Fail("say what to remove, as in `--older-than 30d`, `--max-size 2G` or `--worktrees`");
  }
  journal::Retention retention;
  if (!age.empty()) retention.age = CORDON_TRY(ParseDuration(age));
  if (!size.empty()) retention.size = CORDON_TRY(ParseSize(size));

  const auto state = CORDON_TRY(journal::StateDirectory::Locate(environment));
  // First, since it is the runs that say which worktrees are finished.
  bool listed = false;
  if (worktrees) {
    const auto report = [&](const crew::Removal& removal) {
      listed = true;
      PrintPruned({"worktree", removal.worktree, removal.hold}, dry_run, json);
    };
    const auto removing = dry_run ? crew::Removing::kDryRun : crew::Removing::kReally;
    CORDON_TRY(crew::RemoveWorktrees(state, environment, removing, report));
  }
  const auto plan = CORDON_TRY(PlanPrune(state, retention, std::chrono::system_clock::now()));
  if (!dry_run) CORDON_TRY(Prune(state, plan));
  for (const journal::Surplus& item : plan) {
    PrintPruned({Name(item.stock), item.directory.filename(), item.hold, item.bytes}, dry_run,
                json);
  }
  if (plan.empty() && !listed && !json) log::Info("nothing to remove");
  return 0;
}

}  // namespace

extern const Verb kPruneVerb{"prune", Group::kHousekeeping,
                             "Remove ended runs and package caches by age or size", RunPrune};

}  // namespace cordon::cli
