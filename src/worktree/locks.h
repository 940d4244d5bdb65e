#pragma once

#include <vector>

#include "manifest.h"

namespace cordon::worktree {

// Keeps other runs out of the worktree and its submodules, unless this one can change nothing.
Result<std::vector<Fd>> LockCheckouts(const Manifest& manifest);

}  // namespace cordon::worktree
