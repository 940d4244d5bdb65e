#include "host/scratch.h"

#include <set>

#include "cordon/base/names.h"

namespace cordon::sandbox::host {

void LinkHome(Plan& plan, const Landmarks& landmarks) {
  const Path& home = landmarks.personal;
  if (home == plan.home) return;
  // Paths sort by component, so each is followed directly by those below it.
  std::set<Path> shown = {landmarks.worktree};
  for (const Mount& mount : plan.mounts) {
    if (IsWithin(mount.target, home) && !std::holds_alternative<Mask>(mount.what)) {
      shown.insert(mount.target);
    }
  }
  Path linked;
  for (const Path& path : shown) {
    if (!IsWithin(path, home) || IsWithin(path, linked)) continue;
    plan.mounts.push_back({plan.home / path.lexically_relative(home), Symlink{path}});
    linked = path;
  }
}

void SealWithinScratch(Plan& plan, const Visibility& visibility, std::span<const Path> relatives) {
  const auto& [home, personal, worktree, state, worker_home] = visibility.landmarks();
  std::vector<Path> places = {personal, worktree, state};
  places.insert(places.end(), relatives.begin(), relatives.end());

  std::set<Path> tops;
  for (const Path scratch : Names("/tmp", "/var/tmp", "/dev/shm")) {
    for (const Path& place : places) {
      if (place == scratch || !IsWithin(place, scratch)) continue;
      tops.insert(scratch / *place.lexically_relative(scratch).begin());
    }
  }
  for (const Path& top : tops) {
    const Sight sight = visibility.At(top);
    if (sight == Sight::kNothing || sight == Sight::kHidden) plan.mounts.push_back({top, Mask{}});
  }
}

}  // namespace cordon::sandbox::host
