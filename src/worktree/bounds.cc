#include "bounds.h"

#include <algorithm>

#include "config.h"
#include "cordon/paths/glob.h"
#include "discover.h"

namespace cordon::worktree {
namespace {

// Sorts the paths, and drops those that lie below another.
void KeepOutermost(std::vector<std::string>& paths) {
  std::ranges::sort(paths);
  std::vector<std::string> kept;
  for (std::string& path : paths) {
    if (std::ranges::none_of(kept, [&](const auto& outer) { return IsAtOrBelow(path, outer); })) {
      kept.push_back(std::move(path));
    }
  }
  paths = std::move(kept);
}

Result<std::string> ResolveWritable(Tree& tree, const std::string& entry) {
  const auto path = RelativeTo(tree.path(), tree.path() / entry);
  if (!path) return Fail("[worktree] writable names {}, which is outside the worktree", entry);
  if (path->empty()) return *path;
  const std::optional<Stamp> stamp = tree.Stat(*path);
  if (!stamp || S_ISLNK(stamp->mode) || IsAtOrBelow(*path, ".git")) {
    return Fail(
        "[worktree] writable names {}, which is absent from {} or is a link: make it "
        "first, or name the directory above it",
        entry, tree.path());
  }
  return *path;
}

Result<std::vector<std::string>> ExpandGlob(Tree& tree, const std::string& pattern) {
  const paths::Glob glob = CORDON_TRY(paths::Glob::Compile(pattern));
  std::vector<std::string> matches;
  for (std::vector<std::string> pending = {""}; !pending.empty();) {
    const std::string directory = std::move(pending.back());
    pending.pop_back();
    for (const auto& [name, type] : tree.List(directory).value_or(std::vector<DirectoryEntry>())) {
      const std::string path = Below(directory, name);
      if (name == ".git") continue;
      if (glob.Matches(path)) {
        matches.push_back(path);
      } else if (type == FileType::kDirectory && glob.MayMatchBelow(path)) {
        pending.push_back(path);
      }
    }
  }
  return matches;
}

// A link cannot be masked, so what it leads to is.
Status AddHidden(Tree& tree, const Path& entry, std::vector<std::string>& hidden) {
  std::vector<Path> named = {entry};
  const std::string pattern = RelativeTo(tree.path(), entry).value_or("");
  if (pattern.find_first_of("*?[") != std::string::npos) {
    for (const auto& path : CORDON_TRY(ExpandGlob(tree, pattern))) {
      named.push_back(tree.path() / path);
    }
  }
  for (const Path& path : named) {
    std::error_code absent;
    const auto real = RelativeTo(tree.path(), std::filesystem::canonical(path, absent));
    if (absent || !real) continue;
    if (real->empty() || *real == ".git") {
      return Fail("[filesystem] hide names {}, which a worker cannot do without", entry);
    }
    if (!IsAtOrBelow(*real, ".git")) hidden.push_back(*real);
  }
  return {};
}

}  // namespace

Result<Manifest> PlanBounds(const Worktree& worktree, const profile::Profile& profile,
                            const Environment& environment) {
  const Path& root = worktree.root;
  Tree tree = CORDON_TRY(Tree::At(root));
  Manifest manifest{
      .root = root,
      .bounds = {.protect = profile.worktree.protect, .unprotect = profile.worktree.unprotect},
      .lands = profile.worktree.commit && !profile.worktree.writable.empty()};
  Bounds& bounds = manifest.bounds;
  for (const std::string& entry : profile.worktree.writable) {
    bounds.writable.push_back(CORDON_TRY(ResolveWritable(tree, entry)));
  }
  for (const std::string& entry : profile.filesystem.write) {
    std::error_code absent;
    const Path path = std::filesystem::canonical(ExpandPath(entry, root, environment), absent);
    if (absent) continue;
    if (const auto inside = RelativeTo(root, path)) bounds.writable.push_back(*inside);
  }
  for (const std::string& entry : profile.filesystem.hide) {
    CORDON_TRY(AddHidden(tree, ExpandPath(entry, root, environment), bounds.hidden));
  }
  // Several agents keep their worktrees inside the main checkout.
  if (worktree.repository && worktree.repository->common_directory == root / ".git") {
    for (const Path& relative : Relatives(worktree)) {
      const std::string path = RelativeTo(root, relative).value_or(".git");
      if (!path.empty() && !IsAtOrBelow(path, ".git") && tree.OpenDirectory(path)) {
        bounds.hidden.push_back(path);
      }
    }
  }
  KeepOutermost(bounds.writable);
  KeepOutermost(bounds.hidden);
  return manifest;
}

}  // namespace cordon::worktree
