#pragma once

#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "cordon/worktree/worktree.h"

// The later life of a worktree that Create made.
namespace cordon::worktree {

using Branches = std::set<std::string, std::less<>>;

Result<Branches> BranchesOf(const Repository& repository);

// The branch that keeps `branch` from being made: itself, or one whose name holds its name as a
// directory, or the reverse. Empty if there is none.
std::string BranchInTheWay(const Branches& branches, std::string_view branch);

// `environment`, changed so that git is safe on files that a worker has written. A filter such as
// `npx prettier` would run the worker's code on the host, so all are turned off but Git LFS as it
// installs itself.
Result<Environment> WithoutFilters(const Worktree& worktree, Environment environment,
                                   const std::vector<Path>& untrusted);

// As Create, but a branch that exists is carried on with: in the worktree that was made for it, or
// in a new one if that has gone. A branch with no commits of its own moves up to `from`.
Result<Worktree> Reopen(const Worktree& from, std::string_view branch,
                        const Environment& environment, const std::vector<Path>& untrusted);

// Fails, saying why, if a run is using the worktree, or if it holds anything but what is committed
// on `branch` and what the main checkout ignores.
Status CheckRemovable(const Path& root, std::string_view branch, const Environment& environment);
// Checks that, and removes it. The branch stays, unless it is still at `base`.
Status Remove(const Path& root, std::string_view branch, const Environment& environment,
              std::string_view base = {});

// That of a worktree which nobody asked for, and which stands in for a checkout that the run could
// not work in.
inline std::string StandInBranch(std::string_view run) {
  return fmt::format("cordon/{}", run);
}

// Removes a worktree and its branch if both are just as they were made, at `base`. For the run that
// holds its lock.
Status RemoveUnused(const Path& root, std::string_view branch, std::string_view base,
                    const Environment& environment);

enum class DiffForm { kPatch, kStat };

// From `base` to `tip`, which is what a merge takes, and then from there to the worktree's files.
// `path`, unless empty, narrows it. The text is the worker's. Fails while a run is using the
// worktree.
Result<std::string> DiffSince(const Path& root, const std::string& base, const std::string& tip,
                              DiffForm form, const std::string& path,
                              const Environment& environment);

}  // namespace cordon::worktree
