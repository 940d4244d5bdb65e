#pragma once

#include <map>
#include <optional>
#include <string>

#include "check/mirror.h"
#include "cordon/paths/normalize.h"

namespace cordon::worktree::check {

// The symbolic links of one version of a tree, as any checkout of it would follow them.
class Links final : private paths::View {
 public:
  static Result<Links> Of(const TreeListing& files, Mirror& mirror);

  // By path.
  const std::map<std::string, std::string>& targets() const { return targets_; }

  // Where in the tree `path` leads. The error completes "<path> is a link that ...".
  Result<std::string> Follow(const std::string& path) const;
  // The same for a link at `path` with this target, whatever is there now.
  Result<std::string> Follow(const std::string& path, const std::string& target) const;

 private:
  std::optional<std::string> ReadLink(const std::string& path) const override;
  bool FoldsCase(const std::string& /*directory*/) const override { return false; }

  // A checkout can have any name, so a link that goes out and comes back by name has left. This one
  // is made from the targets, so that none of them can spell it.
  std::string root_;
  std::map<std::string, std::string> targets_;
  std::map<std::string, std::string> folded_;  // the same, by paths::CollisionKey
};

}  // namespace cordon::worktree::check
