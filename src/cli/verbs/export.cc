#include <unistd.h>

#include "cordon/base/log.h"
#include "cordon/journal/transfer.h"
#include "cordon/journal/tree.h"
#include "reading.h"
#include "verb.h"

namespace cordon::cli {
namespace {

// A batch verifies only beside the runs that it seals.
Result<std::vector<journal::Run>> WithItsTree(const journal::Run& run) {
  const journal::Tree tree = CORDON_TRY(journal::ReadTree(run.journal()));
  std::vector<journal::Run> runs = {run};
  for (const journal::Link& link : tree.earlier) runs.push_back(link.run);
  for (const journal::Child& child : tree.children) {
    if (child.end && !child.end->head.empty()) runs.push_back(child.run);
  }
  return runs;
}

Result<std::vector<journal::Run>> RunsToExport(const journal::StateDirectory& state,
                                               const std::string& name, bool all) {
  if (!all) return WithItsTree(CORDON_TRY(state.Find(name.empty() ? "last" : name)));
  if (!name.empty()) return Fail("give a run or --all, not both");
  std::vector<journal::Run> runs;
  CORDON_TRY(journal::ForEachRun(state, {}, [&](const journal::Listing& listing) {
    const bool unfinished = listing.unsealed && listing.unsealed != journal::Unsealed::kDamaged;
    if (unfinished) log::Info("left out run {}, which is {}", listing.run.id, listing.outcome());
    if (!unfinished && !journal::IsImported(listing.run)) runs.push_back(listing.run);
  }));
  return runs;
}

Result<int> RunExport(Arguments& arguments, const Environment& environment) {
  std::string name;
  std::string directory;
  bool all = false;
  bool whole = false;
  arguments.Positional("RUN", name, kRunHelp, Need::kOptional);
  arguments.Flag("--all", all, "Every run of this machine's that has ended");
  arguments.Flag("--whole", whole, "With model turns, tool output and the answer");
  arguments.Option("-o,--output", "DIR", directory,
                   "Write the journals and the public key here instead of to standard output");
  CORDON_TRY(arguments.Parse());
  if (directory.empty() && ::isatty(STDOUT_FILENO) != 0) {
    return Fail("a journal is not for a terminal: redirect it, or give -o DIR");
  }

  const auto state = CORDON_TRY(journal::StateDirectory::Locate(environment));
  const auto detail = whole ? journal::Detail::kWhole : journal::Detail::kDecisions;
  int status = 0;
  for (const journal::Run& run : CORDON_TRY(RunsToExport(state, name, all))) {
    const Status done = directory.empty() ? journal::Export(state, run, detail, STDOUT_FILENO)
                                          : journal::ExportInto(state, run, detail, directory);
    if (done) continue;
    log::Error("{}", done.error().message);
    status = 1;
  }
  return status;
}

}  // namespace

extern const Verb kExportVerb{"export", Group::kRead,
                              "Write a run's decisions as a journal that verifies anywhere",
                              RunExport};

}  // namespace cordon::cli
