#pragma once

#include "cordon/profile/profile.h"
#include "cordon/worktree/worktree.h"
#include "manifest.h"

namespace cordon::worktree {

// A manifest with the profile's paths resolved against the worktree, and no checkouts yet.
Result<Manifest> PlanBounds(const Worktree& worktree, const profile::Profile& profile,
                            const Environment& environment);

}  // namespace cordon::worktree
