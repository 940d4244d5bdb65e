#include "history.h"

#include <algorithm>

#include "cordon/base/text.h"

namespace cordon::worktree {

Result<History> History::Read(const ChangeRules& rules, const ObjectIds& tips,
                              const ObjectIds& users) {
  History history;
  if (tips.empty()) return history;
  const std::string listing = CORDON_TRY(
      rules.quarantine.git().Run({"rev-list", "--topo-order", "--reverse", "--parents", "--stdin"},
                                 {.input = RevisionLines(tips, users)}));
  for (const std::string_view line : RecordsOf(listing, '\n')) {
    const std::vector<std::string_view> ids = Split(line, ' ');
    history.parents_[history.oldest_first_.emplace_back(ids.front())].assign(ids.begin() + 1,
                                                                             ids.end());
  }
  for (Change& change : CORDON_TRY(FindChanges(rules, history.parents_, tips))) {
    if (!history.IsOwn(change.commit)) return Fail("git diff-tree named an unknown commit");
    if (change.version.mode == kGitlinkMode) history.gitlinks_.push_back(change);
    if (!change.refusal) continue;
    change.refusal->reason = fmt::format("commit {:.12} changes a path that it may not: {}",
                                         change.commit, change.refusal->reason);
    history.refusals_.try_emplace(change.commit, std::move(*change.refusal));
  }
  history.Propagate();
  return history;
}

void History::Propagate() {
  for (const std::string& commit : oldest_first_) {
    for (const std::string& parent : parents_.at(commit)) {
      if (const auto refusal = Judge(parent)) refusals_.try_emplace(commit, *refusal);
    }
  }
}

std::optional<Refusal> History::Judge(const std::string& tip) const {
  const auto found = refusals_.find(tip);
  return found == refusals_.end() ? std::nullopt : std::optional(found->second);
}

ObjectIds History::Reach(const ObjectIds& tips) const {
  ObjectIds reached;
  for (std::vector<std::string> pending(tips.begin(), tips.end()); !pending.empty();) {
    const std::string id = std::move(pending.back());
    pending.pop_back();
    if (reached.insert(id).second && IsOwn(id)) {
      std::ranges::copy(parents_.at(id), std::back_inserter(pending));
    }
  }
  return reached;
}

ObjectIds History::GitlinksTo(const std::string& path) const {
  ObjectIds ids;
  for (const Change& link : gitlinks_) {
    if (link.path == path) ids.insert(link.version.id);
  }
  return ids;
}

void History::Inherit(const std::string& path, const History& submodule) {
  for (const Change& link : gitlinks_) {
    const auto refusal = link.path == path ? submodule.Judge(link.version.id) : std::nullopt;
    if (refusal) refusals_.try_emplace(link.commit, *refusal);
  }
  Propagate();
}

}  // namespace cordon::worktree
