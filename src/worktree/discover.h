#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cordon/worktree/worktree.h"

namespace cordon::worktree {

// The repository whose working tree starts exactly at `root`, which holds no links.
Result<std::optional<Repository>> RepositoryAt(const Path& root);

// The repository's object directory, then those that it borrows from.
Result<std::vector<Path>> ObjectDirectories(const Repository& repository);

// The git directories of all the repository's worktrees.
std::vector<Path> GitDirectoriesOf(const Path& common_directory);

// `path` from `root`, with "" for the root itself; nothing if it lies outside.
std::optional<std::string> RelativeTo(const Path& root, const Path& path);

}  // namespace cordon::worktree
