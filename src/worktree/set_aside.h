#pragma once

#include <string>

#include "manifest.h"

namespace cordon::worktree {

// Moves a file, link or directory out of `tree` into the run's directory, and says where it went.
Result<Path> SetAside(Tree& tree, const std::string& path, const Store& store);
// Writes a saved file there.
Result<Path> SaveAside(const std::string& path, const SavedFile& file, const Store& store);

}  // namespace cordon::worktree
