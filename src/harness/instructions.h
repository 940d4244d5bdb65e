#pragma once

#include <vector>

#include "cordon/harness/launch.h"

// Instructions and skills. Cordon reads none of them: it puts them where the harness looks, and the
// harness reads them in the sandbox, where a link or an import reaches only what the worker can
// see.
namespace cordon::harness {

// From the worktree's root down to where the worker starts, relative to the root.
std::vector<Path> DirectoriesToCwd(const LaunchRequest& request);

// Adds to `launch.shared` and `launch.links`. Of two for one path, a generated file comes first,
// then the profile's skill, then the user's file, then the repository's.
Status AddInstructions(const profile::Profile& profile, const LaunchRequest& request,
                       Launch& launch);

}  // namespace cordon::harness
