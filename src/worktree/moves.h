#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "history.h"
#include "work.h"

// Decides which of a worker's refs land. Touches nothing.
namespace cordon::worktree {

// The real repository as it is now.
struct RealState {
  Refs refs;
  std::string head;
  // The branches that other worktrees have checked out.
  std::set<std::string> busy;
};

struct Move {
  std::string ref;   // or "HEAD", or the name of a loose end
  std::string from;  // empty if it is new
  std::string to;    // empty if it was deleted
  std::optional<Refusal> refusal;
  // Where the commit of a refused move is kept, if it has one worth keeping.
  std::string kept_as;
  std::string kept_commit;
};

struct MoveFacts {
  const Checkout& checkout;
  const Work& work;
  const RealState& real;
  const History& history;
  // The commit that each imported tip is or tags.
  const std::map<std::string, std::string>& commits;
  std::string kept_prefix;  // "refs/cordon/<run>/"
  // Refuses whatever would otherwise land.
  std::optional<Refusal> obstacle;
};

// HEAD's move, if it has one, comes last.
std::vector<Move> PlanMoves(const MoveFacts& facts);

// The first refused move that leaves a branch or HEAD short of the worker's work. A tag, a stash,
// or a second name for commits that have landed is no such loss.
const Move* FindStranded(const std::vector<Move>& moves, const Checkout& checkout,
                         const History& history);

// The objects that PlanMoves could want.
ObjectIds TipsOf(const Work& work);

}  // namespace cordon::worktree
