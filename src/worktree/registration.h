#pragma once

#include "cordon/worktree/worktree.h"

namespace cordon::worktree {

// Makes a linked worktree with no files yet, whose HEAD names `branch`, and returns its root. Like
// git, it gives it the sparse checkout and the settings of `from`.
//
// `git worktree add` would read every other worktree first, and would leave a half-made entry for
// a moment, on which other git commands fail. This writes what gitrepository-layout(5) describes,
// and puts it in place with one rename.
Result<Path> Register(const Repository& from, const std::string& branch,
                      const Environment& environment);

}  // namespace cordon::worktree
