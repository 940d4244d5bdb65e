#include "listing.h"

#include <fnmatch.h>

#include <algorithm>

#include "cordon/base/links.h"

namespace cordon::harness {

std::vector<DirectoryEntry> ListBeneath(int root, const Path& directory) {
  std::vector<DirectoryEntry> entries =
      OpenBeneath(root, directory.empty() ? "." : directory, O_RDONLY | O_DIRECTORY)
          .and_then([](const Fd& opened) { return ListDirectory(opened.get()); })
          .value_or(std::vector<DirectoryEntry>());
  std::ranges::sort(entries, {}, &DirectoryEntry::name);
  return entries;
}

Path ResolveUpTo(const Path& path, const Path& worktree) {
  const Arrival arrival = FollowLinks(path.native(), [&](const Path& step) {
    return IsWithin(step, worktree) ? "" : DestinationOf(step);
  });
  return arrival.looped ? "" : arrival.path;
}

bool MatchesName(const Path& wildcard, const std::string& name) {
  return ::fnmatch(wildcard.c_str(), name.c_str(), FNM_PERIOD) == 0;
}

}  // namespace cordon::harness
