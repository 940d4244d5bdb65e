#pragma once

#include <set>
#include <string>
#include <vector>

#include "check/mirror.h"

namespace cordon::worktree::check {

// The base's .gitignore and .gitattributes files, and no others: a change cannot hide behind its
// own. They are laid out in a tree that holds nothing else, where git is asked about them.
class Conventions {
 public:
  static Result<Conventions> Of(const TreeListing& base, Mirror& mirror);

  // `entries` have whole paths for names.
  Result<std::set<std::string>> Ignored(const std::vector<DirectoryEntry>& entries);
  // The id that each of the worktree's regular files would have once git had converted its line
  // endings and encoding. No filter is defined here, so none runs.
  Result<std::vector<std::string>> ConvertedIds(const std::vector<std::string>& paths);

 private:
  Conventions(Tree tree, Git git, Path root)
      : tree_(std::move(tree)), git_(std::move(git)), root_(std::move(root)) {}

  Tree tree_;
  Git git_;
  Path root_;
};

}  // namespace cordon::worktree::check
