#pragma once

#include "delivery.h"

namespace cordon::worktree {

// Adds the working files that differ from those at launch. That costs a `git status`, so it is
// done only for a run whose starting state SaveUncommitted took.
Status ReportUncommitted(const LandingSite& site);

}  // namespace cordon::worktree
