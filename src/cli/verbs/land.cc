#include "cordon/worktree/land.h"

#include "cordon/journal/show.h"
#include "output.h"
#include "reading.h"
#include "verb.h"

namespace cordon::cli {
namespace {

Result<int> LandLeftovers(Arguments& arguments, const Environment& environment) {
  std::string name;
  arguments.Positional("RUN", name, kRunHelp);
  CORDON_TRY(arguments.Parse());

  const journal::Run run = CORDON_TRY(LookUpRun(name, environment)).run;
  if (journal::ListRun(run).unsealed) return Fail("run {} has not ended", run.id);
  const journal::Landed landed = CORDON_TRY(worktree::LandAgain(run, environment));
  PrintDiagnostic(journal::Summary(landed));
  if (!landed.error.empty()) return 1;
  CORDON_TRY(worktree::Discard(run));
  worktree::RemoveDiscarded(run);
  return 0;
}

}  // namespace

extern const Verb kLandVerb{"land", Group::kHousekeeping,
                            "Land the commits that a run could not, as on a full disk",
                            LandLeftovers};

}  // namespace cordon::cli
