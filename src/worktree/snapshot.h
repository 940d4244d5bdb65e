#pragma once

#include <string>
#include <vector>

#include "config.h"
#include "manifest.h"

// The state of a git directory, real or private, as plain values.
namespace cordon::worktree {

// Where its parts are, and its format. `local` is its own configuration.
Result<Checkout> DescribeCheckout(const Repository& repository, const Config& local);

// The refs that a worktree of the real repository sees.
Result<Refs> ReadRealRefs(const Checkout& checkout);
Refs LaunchRefs(const Checkout& checkout);

// A commit that git holds on to by other means than a ref.
struct LooseEnd {
  std::string name;  // fit to end a ref's
  std::string commit;
  enum class Kind { kStash, kUnfinished, kGitlink } kind = Kind::kUnfinished;
};
std::vector<LooseEnd> ReadLooseEnds(Tree& git_directory);

// Whether an entry of a git directory belongs to a merge, rebase or the like in progress.
bool IsOperationState(std::string_view name);
// The ref that a rebase in progress will return to; empty if there is none.
std::string BranchBeingRebased(Tree& git_directory);

}  // namespace cordon::worktree
