#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cordon/base/environment.h"
#include "cordon/base/fd.h"

namespace cordon::worktree {

struct Repository {
  Path git_directory;     // the worktree's own
  Path common_directory;  // the same, except in a linked worktree
  std::string branch;     // empty when HEAD is detached
  std::string commit;     // empty on a branch with no commits
};

struct Worktree {
  Path root;
  std::optional<Repository> repository;  // none for a plain directory
};

// The worktree that holds `directory`. Starts no process.
Result<Worktree> Discover(const Path& directory);

// A new linked worktree of the same repository, on a new branch at the commit of `from`.
Result<Worktree> Create(const Worktree& from, std::string_view branch,
                        const Environment& environment, const std::vector<Path>& untrusted);

// Whether a new worktree would have all that this one has, ignored files aside.
Result<bool> IsCommitted(const Worktree& worktree, const Environment& environment,
                         const std::vector<Path>& untrusted);

// The real git directory, the main checkout and sibling worktrees.
std::vector<Path> Relatives(const Worktree& worktree);

// Keeps other writing runs out until every copy of the descriptor is closed.
Result<Fd> Lock(const Worktree& worktree);

}  // namespace cordon::worktree
