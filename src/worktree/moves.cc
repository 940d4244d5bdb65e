#include "moves.h"

#include <algorithm>
#include <climits>

#include "cordon/base/text.h"

namespace cordon::worktree {
namespace {

// Refs are files, so none can be named as another's directory, and each needs room for ".lock".
bool CanBeStored(const Refs& refs, const std::string& name) {
  const auto next = refs.lower_bound(name + '/');
  if (next != refs.end() && next->first.starts_with(name + '/')) return false;
  for (std::string part = name; !part.empty(); part = ParentOf(part)) {
    if (NameOf(part).size() > NAME_MAX - 5 || (part != name && refs.contains(part))) return false;
  }
  return true;
}

// Whether the short name means, or after a fetch could mean, something else to git.
bool Shadows(const std::string& branch, const Refs& refs, const std::vector<std::string>& remotes) {
  const std::string first = branch.substr(0, branch.find('/'));
  const bool is_like_head = branch.ends_with("HEAD") &&
                            branch.find_first_of("abcdefghijklmnopqrstuvwxyz") == std::string::npos;
  if (is_like_head || branch == "@" || branch.starts_with('-') || IsObjectId(AsciiLower(branch)) ||
      std::ranges::count(remotes, first) > 0) {
    return true;
  }
  for (const char* space : {"refs/", "heads/", "tags/", "remotes/"}) {
    if (branch.starts_with(space)) return true;
  }
  return refs.contains("refs/" + branch) || refs.contains("refs/tags/" + branch) ||
         refs.contains("refs/remotes/" + branch) ||
         refs.contains("refs/remotes/" + branch + "/HEAD");
}

Refusal RefuseLooseEnd(LooseEnd::Kind kind) {
  if (kind == LooseEnd::Kind::kStash) return {"stash", "a worker's stash stays apart from yours"};
  if (kind == LooseEnd::Kind::kGitlink) {
    return {"gitlink", "the parent repository names this commit, and no branch here holds it"};
  }
  return {"unfinished", "a merge or extra worktree does not outlast the run"};
}

class MovePlanner {
 public:
  explicit MovePlanner(const MoveFacts& facts) : facts_(facts), after_(facts.real.refs) {}

  std::vector<Move> Plan() {
    const Work& work = facts_.work;
    for (const auto& [name, value] : work.refs) {
      const std::string from = ValueOf(work.launch_refs, name);
      if (from != value && !IsListedStash(name, value)) {
        Add({name, from, value}, Judge(name, from, value));
      }
    }
    for (const auto& [name, value] : work.launch_refs) {
      if (!work.refs.contains(name)) Add({name, value}, OtherRef(name, "deleted"));
    }
    for (const LooseEnd& end : work.loose_ends) {
      Add({.ref = end.name, .to = end.commit}, RefuseLooseEnd(end.kind));
    }
    if (work.head != facts_.checkout.head) PlanHead();
    return std::move(moves_);
  }

 private:
  static Refusal OtherRef(const std::string& name, std::string_view verb) {
    return {"other-ref", fmt::format("{} was {} inside the run only: a worker moves its own branch "
                                     "and makes new ones",
                                     name, verb)};
  }

  bool IsListedStash(const std::string& name, const std::string& value) const {
    return name == "refs/stash" &&
           std::ranges::count(facts_.work.loose_ends, value, &LooseEnd::commit) > 0;
  }

  std::string CommitOf(const std::string& id) const {
    const auto found = facts_.commits.find(id);
    return found == facts_.commits.end() ? "" : found->second;
  }

  std::optional<Refusal> JudgeTip(const std::string& id) const {
    if (id.empty() || CommitOf(id) != id) {
      return Refusal{"bad-object", fmt::format("{} is not a whole and valid commit", id)};
    }
    if (auto refusal = facts_.history.Judge(id)) return refusal;
    return facts_.obstacle;
  }

  std::optional<Refusal> Judge(const std::string& name, const std::string& from,
                               const std::string& to) const {
    const bool own = name == facts_.checkout.own_branch;
    if (!own && (!name.starts_with(kBranchPrefix) || !from.empty())) {
      return OtherRef(name, from.empty() ? "made" : "moved");
    }
    const std::string now = ValueOf(facts_.real.refs, name);
    if (now == to) return std::nullopt;  // an earlier attempt got this far
    if (now != from || (!own && facts_.real.busy.contains(name))) {
      return Refusal{"moved-meanwhile", fmt::format("{} changed on the host during the run", name)};
    }
    const std::string branch = name.substr(kBranchPrefix.size());
    if (!own && Shadows(branch, facts_.real.refs, facts_.checkout.remotes)) {
      return Refusal{
          "shadowing-name",
          fmt::format("a branch named {} could be taken for a tag or remote ref", branch)};
    }
    if (!CanBeStored(after_, name)) {
      return Refusal{"clashing-name", fmt::format("{} clashes with another ref's name", name)};
    }
    return JudgeTip(to);
  }

  // HEAD follows the worker's to a branch that holds the same commit here, and is free. Otherwise
  // it is detached at that commit, which is what the working files show.
  void PlanHead() {
    const Work& work = facts_.work;
    const std::string branch(TargetOf(work.head));
    const std::string commit = Resolve(work.refs, work.head);
    Move move{"HEAD", facts_.checkout.head, work.head};
    const bool attaches = branch.starts_with(kBranchPrefix) && !facts_.real.busy.contains(branch) &&
                          !commit.empty() && ValueOf(after_, branch) == commit;
    if (!attaches) move.to = commit;
    if (work.rebasing && branch.empty()) {
      Add(move, Refusal{"unfinished", "a rebase was left half done"});
    } else if (move.to == facts_.real.head) {
      if (move.to != move.from) Add(move, std::nullopt);
    } else if (facts_.real.head != move.from) {
      Add(move, Refusal{"moved-meanwhile", "HEAD changed on the host during the run"});
    } else if (commit.empty()) {
      Add(move, Refusal{"bad-object", "HEAD was left with no commit"});
    } else {
      Add(move, attaches ? facts_.obstacle : JudgeTip(commit));
    }
  }

  void Add(Move move, std::optional<Refusal> refusal) {
    move.refusal = std::move(refusal);
    if (!move.refusal) {
      after_[move.ref] = move.to;
    } else if (const std::string commit = CommitOf(move.to); IsWorthKeeping(move, commit)) {
      move.kept_as = KeptName(move.ref);
      move.kept_commit = after_[move.kept_as] = commit;
      kept_.insert(commit);
    }
    moves_.push_back(std::move(move));
  }

  bool IsWorthKeeping(const Move& move, const std::string& commit) const {
    if (commit.empty()) return false;
    if (move.ref.starts_with(kBranchPrefix)) return true;
    return (facts_.history.IsOwn(commit) || facts_.work.rebasing) && !kept_.contains(commit);
  }

  std::string KeptName(const std::string& ref) const {
    std::string name = ref;
    if (ref == "HEAD") {
      name = facts_.work.rebasing ? "rebase" : "detached";
    } else if (ref.starts_with(kBranchPrefix) || ref.starts_with("refs/tags/")) {
      name = Inside("refs", ref);
    }
    name.insert(0, facts_.kept_prefix);
    if (IsRefName(name) && CanBeStored(after_, name)) return name;
    return fmt::format("{}renamed-{}", facts_.kept_prefix, moves_.size());
  }

  const MoveFacts& facts_;
  Refs after_;
  ObjectIds kept_;
  std::vector<Move> moves_;
};

}  // namespace

std::vector<Move> PlanMoves(const MoveFacts& facts) {
  return MovePlanner(facts).Plan();
}

const Move* FindStranded(const std::vector<Move>& moves, const Checkout& checkout,
                         const History& history) {
  ObjectIds tips;
  for (const Move& move : moves) {
    if (!move.refusal && move.ref.starts_with(kBranchPrefix)) tips.insert(move.to);
  }
  const ObjectIds landed = history.Reach(tips);
  const auto found = std::ranges::find_if(moves, [&](const Move& move) {
    if (move.kept_commit.empty()) return false;
    if (move.ref == checkout.own_branch) return true;
    if (landed.contains(move.kept_commit)) return false;
    return move.ref == "HEAD" ||
           (move.ref.starts_with(kBranchPrefix) && history.IsOwn(move.kept_commit));
  });
  return found == moves.end() ? nullptr : &*found;
}

ObjectIds TipsOf(const Work& work) {
  ObjectIds tips;
  for (const auto& [name, value] : work.refs) {
    if (IsObjectId(value) && value != ValueOf(work.launch_refs, name)) tips.insert(value);
  }
  for (const LooseEnd& end : work.loose_ends) tips.insert(end.commit);
  if (const std::string head = Resolve(work.refs, work.head); !head.empty()) tips.insert(head);
  return tips;
}

}  // namespace cordon::worktree
