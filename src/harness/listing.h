#pragma once

#include <string>
#include <vector>

#include "cordon/base/directory.h"

namespace cordon::harness {

// Sorted by name. No link is followed on the way from `root`, and what cannot be read is empty.
std::vector<DirectoryEntry> ListBeneath(int root, const Path& directory);

// Resolves the links of an absolute path until it enters `worktree`, where a worker may have made
// them. Empty for a loop.
Path ResolveUpTo(const Path& path, const Path& worktree);

// The shell's rule: a wildcard matches no name that starts with a dot, unless it does too.
bool MatchesName(const Path& wildcard, const std::string& name);

}  // namespace cordon::harness
