#pragma once

#include "cordon/worktree/worktree.h"

// Where the worktrees that Cordon makes are kept, and how it takes turns to list or change them.
namespace cordon::worktree {

// For a bare repository, the repository itself.
Path MainCheckoutOf(const Repository& repository);

// Beside the main checkout, so that the tools that search it do not come upon a second copy.
Path WorktreesDirectoryOf(const Repository& repository);

// `git worktree` fails on the half-made entry of another that runs beside it.
Result<Fd> TakeWorktreeTurn(const Repository& repository);

}  // namespace cordon::worktree
