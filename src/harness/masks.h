#pragma once

#include <vector>

#include "cordon/harness/launch.h"

namespace cordon::harness {

// Those of the profile's `mask` that exist, from the worktree's root down to where the worker
// starts. Fails on a link that leads where no mask can follow.
Result<std::vector<Path>> FindMasked(const profile::Harness& harness, const LaunchRequest& request);

}  // namespace cordon::harness
