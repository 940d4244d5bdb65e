#include "locks.h"

#include "cordon/worktree/worktree.h"

namespace cordon::worktree {
namespace {

// What a run that started in `root` now would lock: its git directory or, if that has gone, the
// plain directory. No run starts where neither is left.
Result<Fd> LockWhatIsLeft(const Path& root, const Path& git_directory) {
  if (!git_directory.empty()) {
    Result<Fd> lock = Lock({root, Repository{git_directory}});
    if (lock || !IsAbsence(lock.error())) return lock;
  }
  Result<Tree> tree = Tree::At(root, Tree::Modes::kOverride);
  if (!tree) return IsAbsence(tree.error()) ? Result<Fd>() : Failure(tree.error());
  CORDON_TRY(tree->OpenDirectory(""));  // which a worker may have closed
  return Lock({root});
}

}  // namespace

Result<std::vector<Fd>> LockCheckouts(const Manifest& manifest) {
  std::vector<Fd> locks;
  if (manifest.bounds.writable.empty()) return locks;
  if (manifest.checkouts.empty()) locks.push_back(CORDON_TRY(LockWhatIsLeft(manifest.root, {})));
  for (const Checkout& checkout : manifest.checkouts) {
    const Path root = checkout.path.empty() ? manifest.root : manifest.root / checkout.path;
    locks.push_back(CORDON_TRY(LockWhatIsLeft(root, checkout.git_directory)));
  }
  return locks;
}

}  // namespace cordon::worktree
