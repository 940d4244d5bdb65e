#include "history.h"

#include <algorithm>
#include <set>

#include "cordon/base/text.h"

namespace cordon::worktree {
namespace {

struct GuardedChange {
  std::string commit;
  std::string path;
  Version version;
  Refusal refusal;
};

// Each line of `commits` is a commit and its parents. A merge counts as changing only what differs
// from all of them.
Result<std::vector<GuardedChange>> FindGuardedChanges(const Git& git, std::string_view commits,
                                                      const std::string& prefix,
                                                      const Protection& protection) {
  std::vector<GuardedChange> changes;
  if (commits.empty()) return changes;
  const std::string output =
      CORDON_TRY(git.Run({"diff-tree", "--stdin", "--root", "-r", "-c", "--raw", "-z",
                          "--no-abbrev", "--no-renames", "--ignore-submodules=none"},
                         {.input = commits}));
  const std::vector<std::string_view> records = RecordsOf(output, '\0');
  std::string commit;
  for (std::size_t i = 0; i < records.size(); ++i) {
    if (!records[i].starts_with(':')) {
      commit = records[i];
      continue;
    }
    // The modes and then the ids, each with the result's last, then a status, then the path.
    const std::vector<std::string_view> words = Split(records[i], ' ');
    if (words.size() < 5 || ++i == records.size()) return Fail("git diff-tree was cut short");
    const Version version{ModeOf(words[(words.size() / 2) - 1]), std::string(words.end()[-2])};
    const std::string path = Below(prefix, records[i]);
    if (auto refusal = protection.JudgeChange(path, version.mode)) {
      changes.push_back({commit, path, version, std::move(*refusal)});
    }
  }
  return changes;
}

// Rebasing or amending the user's commits makes the user's changes anew, and those are not the
// worker's.
Status ExcuseReplayed(const Git& git, const std::string& launch, const ObjectIds& tips,
                      const std::string& prefix, const Protection& protection,
                      std::vector<GuardedChange>& changes) {
  if (changes.empty() || launch.empty()) return {};
  // What any one tip left behind lies outside the history that they all share.
  std::vector<std::string> command = {"merge-base", "--octopus", launch};
  command.insert(command.end(), tips.begin(), tips.end());
  const auto shared = git.Line(command);
  const std::string replaced = CORDON_TRY(
      git.Run({"rev-list", "--max-count=1000", "--stdin"},
              {.input = RevisionLines({launch}, shared ? ObjectIds{*shared} : ObjectIds())}));
  std::set<std::pair<std::string, Version>> users;
  for (const auto& change : CORDON_TRY(FindGuardedChanges(git, replaced, prefix, protection))) {
    users.emplace(change.path, change.version);
  }
  std::erase_if(changes,
                [&](const auto& change) { return users.contains({change.path, change.version}); });
  return {};
}

}  // namespace

Result<History> History::Read(const Quarantine& quarantine, const ObjectIds& tips,
                              const ObjectIds& users, const std::string& launch,
                              const std::string& prefix, const Protection& protection) {
  History history;
  if (tips.empty()) return history;
  const Git& git = quarantine.git();
  const std::string listing =
      CORDON_TRY(git.Run({"rev-list", "--topo-order", "--reverse", "--parents", "--stdin"},
                         {.input = RevisionLines(tips, users)}));
  std::vector<Commit*> oldest_first;
  std::string comparisons;
  for (const std::string_view line : RecordsOf(listing, '\n')) {
    const std::vector<std::string_view> ids = Split(line, ' ');
    Commit& commit = history.own_[std::string(ids.front())];
    commit.parents.assign(ids.begin() + 1, ids.end());
    oldest_first.push_back(&commit);
    // A commit with no parents would otherwise drop any file without a change to show for it.
    comparisons += ids.size() > 1 || launch.empty() ? fmt::format("{}\n", line)
                                                    : fmt::format("{} {}\n", line, launch);
  }

  auto changes = CORDON_TRY(FindGuardedChanges(git, comparisons, prefix, protection));
  CORDON_TRY(ExcuseReplayed(git, launch, tips, prefix, protection, changes));
  for (GuardedChange& change : changes) {
    const auto commit = history.own_.find(change.commit);
    if (commit == history.own_.end()) return Fail("git diff-tree named an unknown commit");
    change.refusal.reason = fmt::format("commit {:.12} changes a path that it may not: {}",
                                        change.commit, change.refusal.reason);
    if (!commit->second.refusal) commit->second.refusal = std::move(change.refusal);
  }
  for (Commit* commit : oldest_first) {
    for (const std::string& parent : commit->parents) {
      if (!commit->refusal) commit->refusal = history.Judge(parent);
    }
  }
  return history;
}

std::optional<Refusal> History::Judge(const std::string& tip) const {
  const auto commit = own_.find(tip);
  return commit == own_.end() ? std::nullopt : commit->second.refusal;
}

ObjectIds History::BasesOf(const std::string& tip) const {
  ObjectIds bases;
  ObjectIds seen;
  for (std::vector<std::string> pending = {tip}; !pending.empty();) {
    const std::string id = std::move(pending.back());
    pending.pop_back();
    const auto commit = own_.find(id);
    if (commit == own_.end()) {
      bases.insert(id);
    } else if (seen.insert(id).second) {
      std::ranges::copy(commit->second.parents, std::back_inserter(pending));
    }
  }
  return bases;
}

}  // namespace cordon::worktree
