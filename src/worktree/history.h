#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "protection.h"
#include "quarantine.h"

namespace cordon::worktree {

// A worker's own commits: those that none of the user's refs reaches.
class History {
 public:
  struct Commit {
    std::vector<std::string> parents;
    // Set if it, or an own commit before it, changes what the worker may not.
    std::optional<Refusal> refusal;
  };

  History() = default;
  explicit History(std::map<std::string, Commit> own) : own_(std::move(own)) {}

  // `launch` is the commit that was checked out at launch, and `prefix` the checkout's path.
  static Result<History> Read(const Quarantine& quarantine, const ObjectIds& tips,
                              const ObjectIds& users, const std::string& launch,
                              const std::string& prefix, const Protection& protection);

  bool IsOwn(const std::string& commit) const { return own_.contains(commit); }
  std::optional<Refusal> Judge(const std::string& tip) const;
  // The user's commits that `tip` is built on.
  ObjectIds BasesOf(const std::string& tip) const;

 private:
  std::map<std::string, Commit> own_;
};

}  // namespace cordon::worktree
