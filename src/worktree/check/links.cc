#include "check/links.h"

#include <algorithm>

#include "cordon/base/sha256.h"
#include "cordon/paths/portable.h"
#include "walk.h"

namespace cordon::worktree::check {
namespace {

// Windows takes a backslash for a separator, and a drive for the start of an absolute path.
std::string OnAnySystem(std::string target) {
  if (paths::FlavorOf(target) == paths::Flavor::kWindows) return "/";
  std::ranges::replace(target, '\\', '/');
  return target;
}

}  // namespace

Result<Links> Links::Of(const TreeListing& files, Mirror& mirror) {
  ObjectIds ids;
  for (const auto& [path, version] : files) {
    if (S_ISLNK(version.mode)) ids.insert(version.id);
  }
  CORDON_TRY(mirror.Prefetch(ids));
  Links links;
  links.root_ = "/" + Sha256Hex(RevisionLines(ids));
  for (const auto& [path, version] : files) {
    const std::string* target = S_ISLNK(version.mode) ? mirror.Blob(version.id) : nullptr;
    if (target == nullptr) continue;
    links.targets_.emplace(path, *target);
    links.folded_.emplace(paths::CollisionKey(path), *target);
  }
  return links;
}

std::optional<std::string> Links::ReadLink(const std::string& path) const {
  if (!path.starts_with(root_)) return std::nullopt;
  const std::string inside = Inside(root_, path);
  if (const auto exact = targets_.find(inside); exact != targets_.end()) {
    return OnAnySystem(exact->second);
  }
  const auto folded = folded_.find(paths::CollisionKey(inside));
  // `readme -> README` would otherwise be its own target.
  if (folded == folded_.end() ||
      paths::CollisionKey(folded->second) == paths::CollisionKey(NameOf(inside))) {
    return std::nullopt;
  }
  return OnAnySystem(folded->second);
}

Result<std::string> Links::Follow(const std::string& path) const {
  const paths::Normal normal = paths::Normalize("./" + path, {.root = root_, .view = this});
  if (!normal.problem.empty()) return Fail("cannot be followed, as {}", normal.problem);
  if (!normal.relative) return Fail("leaves the tree");
  if (IsInDotGit(paths::CollisionKey(*normal.relative))) return Fail("leads into git's directory");
  return *normal.relative;
}

Result<std::string> Links::Follow(const std::string& path, const std::string& target) const {
  const std::string spelling = OnAnySystem(target);
  if (spelling.starts_with('/')) return Fail("leaves the tree");
  return Follow(Below(ParentOf(path), spelling));
}

}  // namespace cordon::worktree::check
