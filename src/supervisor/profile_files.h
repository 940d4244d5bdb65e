#pragma once

#include <string>
#include <vector>

#include "cordon/policy/event.h"
#include "cordon/profile/profile.h"
#include "cordon/sandbox/plan.h"

// A worker that could edit its profile would choose the rules for its next call or run.
namespace cordon::supervisor {

// Globs for the profile's files below `root`, and for the links there that led to them.
std::vector<std::string> ProfileGlobs(const profile::Profile& profile, const std::string& root,
                                      paths::Flavor flavor = paths::Flavor::kPosix);

// No sweep covers what lies outside the worktree. A read-only mount would not do either, since the
// worker could rename a directory above it.
Status RefuseWritableProfile(const profile::Profile& profile, const sandbox::Plan& host_view,
                             const Path& worktree);

}  // namespace cordon::supervisor
