#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "quarantine.h"

// Carries what a worker staged over to the real index. Only paths, modes and ids cross: the flags
// and stat data of the worker's own index could hide an edit from `git status`.
namespace cordon::worktree {

// A path's versions by stage: one at stage 0, several in a conflict, or none.
using Stages = std::map<int, Version>;
using Staged = std::map<std::string, Stages>;

struct StagedChange {
  Stages before;
  Stages after;
  // In a sparse checkout: the file is not checked out, which is no deletion.
  bool left_out = false;
};
using StagedChanges = std::map<std::string, StagedChange>;

// The entries of an index of any form. `git_directory` holds a split index's shared part.
Result<Staged> ReadStaged(const Quarantine& quarantine, const std::string& text,
                          const Path& git_directory);
Stages StagesOf(const TreeListing& files, const std::string& path);
Staged StagedFrom(const TreeListing& files);

StagedChanges CompareStaged(const Staged& before, const Staged& after);
ObjectIds BlobsOf(const StagedChanges& changes);

// The index `text` with the changes made, but for paths that someone else has staged meanwhile.
// Nothing if that leaves none.
Result<std::optional<std::string>> ApplyStaged(const Quarantine& quarantine,
                                               const std::string& text,
                                               const StagedChanges& changes);

}  // namespace cordon::worktree
