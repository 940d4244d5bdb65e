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

// Removes the worker's git data. Call once a landing with no error is on record.
Status Discard(const journal::Run& run);

}  // namespace cordon::worktree
