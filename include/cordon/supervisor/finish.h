#pragma once

#include <functional>

#include "cordon/base/environment.h"
#include "cordon/base/json.h"
#include "cordon/journal/records.h"
#include "cordon/journal/state_directory.h"

namespace cordon::supervisor {

struct Conclusion {
  journal::Ending ending;
  // Cordon stopped the run, denied something or kept something aside, so there is a story to tell.
  bool eventful = false;
};

// Lands a run's work and seals its journal, from what is on disk. No process of the worker may be
// left. After a failure the run stays unsealed, to be tried again. `announce` is told as soon as
// all is settled, before disk space is given back, which is slow where the disk is told of it.
Result<Conclusion> Finish(const journal::StateDirectory& state, const journal::LiveRun& live,
                          journal::Ending ending, const Environment& environment,
                          std::vector<std::string> secrets = {},
                          const std::function<void(const Conclusion&)>& announce = nullptr);

// Finishes the runs that lost both their supervisor and their keeper.
Status FinishAbandonedRuns(const journal::StateDirectory& state, const Environment& environment);

}  // namespace cordon::supervisor
