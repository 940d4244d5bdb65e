#pragma once

#include "cordon/worktree/worktree.h"

// Where the worktrees that Cordon makes are kept, and how it takes turns to change them.
namespace cordon::worktree {

// For a bare repository, the repository itself.
Path MainCheckoutOf(const Repository& repository);

// Beside the main checkout, so that the tools that search it do not come upon a second copy.
Path WorktreesDirectoryOf(const Repository& repository);

// For adding or removing one. `git worktree` fails on an entry that is half gone.
Result<Fd> TakeWorktreeTurn(const Repository& repository);

}  // namespace cordon::worktree
