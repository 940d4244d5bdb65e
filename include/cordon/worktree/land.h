#pragma once

#include <vector>

#include "cordon/base/environment.h"
#include "cordon/journal/records.h"
#include "cordon/journal/state_directory.h"

namespace cordon::worktree {

struct Landing {
  journal::Landed landed;
  // A `git` decision for each thing that landed or was refused.
  std::vector<journal::Decided> decisions;
};

// Sweeps the worktree and lands the worker's commits. Call once every process of the worker is
// dead. It works from the run's directory alone, may be repeated after a crash at any point, and
// does nothing for a run whose view was never populated.
Landing Land(const journal::Run& run, const Environment& environment);

// The same, for a run whose locks were lost with its processes. It takes them again first, and
// fails with EWOULDBLOCK if another run is working there now.
Result<Landing> LandAbandoned(const journal::Run& run, const Environment& environment);

// For a run whose landing was incomplete, as on a full disk. The sweep is not repeated, since what
// has changed in the worktree since then is not this worker's doing.
Result<journal::Landed> LandAgain(const journal::Run& run, const Environment& environment);

// Gives up the worker's git data, in one step. Call once a landing with no error is on record.
Status Discard(const journal::Run& run);
// Frees its space. Whatever this leaves goes when the run is pruned.
void RemoveDiscarded(const journal::Run& run);

}  // namespace cordon::worktree
