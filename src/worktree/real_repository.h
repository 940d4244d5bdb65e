#pragma once

#include <functional>
#include <string>
#include <vector>

#include "git.h"
#include "moves.h"

namespace cordon::worktree {

// The only code that changes the user's repository once a worker has run.
class RealRepository {
 public:
  // Fails if the git directory is not the one that was there at launch.
  static Result<RealRepository> At(const Manifest& manifest, std::size_t number,
                                   const Environment& environment);

  const Git& git() const { return git_; }

  // Leaves `busy` empty.
  Result<RealState> Read() const;
  // The same, with no refs but those that HEAD leads to.
  Result<RealState> ReadHead() const;
  std::set<std::string> ReadBusyBranches() const;

  // Each of these two changes all of its refs or none.
  Status Keep(const std::vector<Move>& moves, const std::string& reason) const;
  Status MoveBranches(const std::vector<Move>& moves, const std::string& reason) const;
  Status MoveHead(const Move& move, const std::string& reason) const;

  // `edit` turns the index's text into its replacement, or into nothing to leave it alone. It is
  // called again if someone else changes the index first.
  using IndexEdit = std::function<Result<std::optional<std::string>>(const std::string&)>;
  Status EditIndex(const IndexEdit& edit) const;

  // Removes the state of a merge or rebase that the worker has finished.
  Status Conclude(const std::vector<std::string>& names) const;

 private:
  RealRepository(const Checkout& checkout, Git git) : checkout_(&checkout), git_(std::move(git)) {}

  Status UpdateRefs(const std::string& commands, const std::string& reason) const;

  const Checkout* checkout_;
  Git git_;
};

}  // namespace cordon::worktree
