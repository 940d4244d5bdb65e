#include "locks.h"

#include "cordon/worktree/land.h"
#include "cordon/worktree/worktree.h"

namespace cordon::worktree {

Result<std::vector<Fd>> LockCheckouts(const Manifest& manifest) {
  std::vector<Fd> locks;
  if (manifest.bounds.writable.empty()) return locks;
  if (manifest.checkouts.empty()) locks.push_back(CORDON_TRY(Lock({manifest.root})));
  for (const Checkout& checkout : manifest.checkouts) {
    const Path root = checkout.path.empty() ? manifest.root : manifest.root / checkout.path;
    const Worktree tree{root, Repository{checkout.git_directory}};
    locks.push_back(CORDON_TRY(Lock(tree)));
  }
  return locks;
}

Result<std::vector<Fd>> LockForLanding(const journal::Run& run) {
  const std::optional<Manifest> manifest = CORDON_TRY(LoadManifest(Store(run)));
  return manifest ? LockCheckouts(*manifest) : std::vector<Fd>();
}

}  // namespace cordon::worktree
