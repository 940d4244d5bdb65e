#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "changes.h"

namespace cordon::worktree {

// A worker's own commits: those that none of the user's refs reaches.
class History {
 public:
  static Result<History> Read(const ChangeRules& rules, const ObjectIds& tips,
                              const ObjectIds& users);

  bool IsOwn(const std::string& commit) const { return parents_.contains(commit); }
  // Set if `tip`, or an own commit before it, changes what the worker may not.
  std::optional<Refusal> Judge(const std::string& tip) const;

  // The own commits that `tips` reach, and the user's commits that those are built on.
  ObjectIds Reach(const ObjectIds& tips) const;

  // The commits of the submodule at `path` that own commits name.
  ObjectIds GitlinksTo(const std::string& path) const;
  // Holds a refused commit of that submodule against every commit that names it.
  void Inherit(const std::string& path, const History& submodule);

 private:
  void Propagate();

  CommitGraph parents_;
  std::vector<std::string> oldest_first_;
  std::vector<Change> gitlinks_;
  std::map<std::string, Refusal> refusals_;
};

}  // namespace cordon::worktree
