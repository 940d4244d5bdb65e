#include "cordon/base/log.h"
#include "cordon/supervisor/steering.h"
#include "reading.h"
#include "verb.h"

namespace cordon::cli {
namespace {

Result<int> StopLiveRun(Arguments& arguments, const Environment& environment) {
  std::string name;
  arguments.Positional("RUN", name, kRunHelp);
  CORDON_TRY(arguments.Parse());

  const auto [state, run] = CORDON_TRY(LookUpRun(name, environment));
  CORDON_TRY(supervisor::StopRun(state, run));
  log::Info("run {} has ended", run.id);
  return 0;
}

}  // namespace

extern const Verb kStopVerb{"stop", Group::kSteer, "Stop a run, and land its work", StopLiveRun};

}  // namespace cordon::cli
