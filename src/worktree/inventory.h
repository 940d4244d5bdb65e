#pragma once

#include <optional>
#include <string>
#include <vector>

#include "config.h"
#include "manifest.h"
#include "protection.h"

// Finds the protected files of a worktree, at launch and again at the end.
namespace cordon::worktree {

// Adds the paths in the tree that git runs or obeys in the repository at `root`.
void NoteObeyedPaths(const Path& root, const Repository& repository, const Config& user,
                     const Config& local, const Environment& environment, Manifest& manifest);

// Fills in the manifest's inventory, and adds what it discovers to the bounds. The
// environments that it comes upon are parted from the user's package caches.
Status TakeInventory(Manifest& manifest, const Store& store, const Environment& environment);

// A protected path that is not as it was at launch.
struct Suspect {
  std::string path;
  std::optional<Stamp> now;  // nothing if it is gone
};

struct Suspicions {
  std::vector<Suspect> suspects;
  // Protected files, and files of nested repositories, that have gained another name.
  std::vector<std::string> linked;
};

// Reads only the directories that have changed since launch.
Result<Suspicions> FindSuspects(Tree& tree, const Manifest& manifest, const Protection& protection);

// Whether `content` holds all of the file.
bool IsWhole(const SavedFile& file);
// Whether two modes are the same to git.
bool IsSameKind(std::uint32_t a, std::uint32_t b);
// Whether the file at `path` has this content, and is a link or a program just if `mode` is.
bool Holds(Tree& tree, const std::string& path, std::uint32_t mode, std::string_view content);

}  // namespace cordon::worktree
