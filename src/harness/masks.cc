#include "masks.h"

#include "cordon/base/links.h"
#include "instructions.h"

namespace cordon::harness {
namespace {

// `path` with each link in it replaced by its destination. Only one that stays in the worktree and
// leads to no further link means the same to the worker as it does here.
Result<Path> FollowPlainLinks(int root, const Path& worktree, const Path& path) {
  Path real;
  for (const Path& step : path) {
    const Path destination = DestinationOf(worktree / real / step);
    if (destination.empty()) {
      real /= step;
      continue;
    }
    const Result<Fd> found = OpenBeneath(root, real / destination, O_PATH);
    if (!found) {
      return Fail("{} is a link that leads out of the worktree, nowhere, or to another link",
                  real / step);
    }
    real = (real / destination).lexically_normal();
  }
  return real.has_filename() ? real : real.parent_path();
}

}  // namespace

Result<std::vector<Path>> FindMasked(const profile::Harness& harness,
                                     const LaunchRequest& request) {
  std::vector<Path> masked;
  if (harness.mask.empty()) return masked;
  const Fd root = CORDON_TRY(Open(request.worktree, O_PATH | O_DIRECTORY));
  for (const Path& directory : DirectoriesToCwd(request)) {
    for (const std::string& name : harness.mask) {
      const Result<Path> real = FollowPlainLinks(root.get(), request.worktree, directory / name);
      if (!real) {
        return Fail("{} must not read the repository's {}, and {}: remove the link", harness.name,
                    name, real.error().message);
      }
      if (OpenBeneath(root.get(), *real, O_PATH)) masked.push_back(*real);
    }
  }
  return masked;
}

}  // namespace cordon::harness
