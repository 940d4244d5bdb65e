#pragma once

#include <string>
#include <vector>

#include "protection.h"
#include "quarantine.h"

// Finds what a worker's commits change that they may not.
namespace cordon::worktree {

struct Change {
  std::string commit;
  std::string path;  // in the worktree
  Version version;
  // Nothing for a submodule's commit, which is judged in the submodule.
  std::optional<Refusal> refusal;
};

// By id, each with its parents.
using CommitGraph = std::map<std::string, std::vector<std::string>>;

struct ChangeRules {
  const Quarantine& quarantine;
  const Protection& protection;
  const Inventory& inventory;
  // The commit that was checked out at launch, if it still exists.
  std::string launch;
};

// The forbidden changes of the commits, and their changes to submodules.
Result<std::vector<Change>> FindChanges(const ChangeRules& rules, const CommitGraph& commits,
                                        const ObjectIds& tips);

}  // namespace cordon::worktree
