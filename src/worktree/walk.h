#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "manifest.h"
#include "protection.h"

namespace cordon::worktree {

struct Findings {
  // The directories that were read.
  std::map<std::string, KnownDirectory> directories;
  // Protected files in those.
  std::set<std::string> files;
  // Nested and bare repositories, in all directories.
  std::set<std::string> git_directories;
  // Directories so deep that paths below them could not be opened.
  std::vector<std::string> too_deep;
};

// Whether a file whose stamp was `then` in the inventory is certainly untouched.
bool IsUntouched(const Stamp& then, const Stamp& now, const Inventory& inventory);

// Whether `path` is at or below an entry named .git.
bool IsInDotGit(std::string_view path);

// Walks the writable part of the tree. A directory that is untouched since the manifest's inventory
// has gained no names, and is not read.
Result<Findings> Walk(Tree& tree, const Manifest& manifest, const Protection& protection);

}  // namespace cordon::worktree
