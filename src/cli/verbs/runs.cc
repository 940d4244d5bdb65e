#include "cordon/base/log.h"
#include "cordon/journal/query.h"
#include "output.h"
#include "reading.h"
#include "verb.h"

namespace cordon::cli {
namespace {

Result<int> RunRuns(Arguments& arguments, const Environment& environment) {
  bool json = false;
  const FilterOptions options(arguments);
  arguments.Flag("--json", json, "One JSON object a run");
  CORDON_TRY(arguments.Parse());
  const journal::Filter filter = CORDON_TRY(options.Resolve());
  const auto state = CORDON_TRY(journal::StateDirectory::Locate(environment));

  bool any = false;
  CORDON_TRY(journal::ForEachRun(state, filter, [&](const journal::Listing& listing) {
    if (json) {
      PrintJsonLine(ToJson(listing));
    } else {
      if (!any) PrintLine(journal::ListingHeading());
      PrintLine(journal::ListingLine(listing));
    }
    any = true;
  }));
  if (!any && !json) log::Info("no runs to list in {}", state.path());
  return 0;
}

}  // namespace

extern const Verb kRunsVerb{"runs", Group::kRead, "List runs, oldest first", RunRuns};

}  // namespace cordon::cli
