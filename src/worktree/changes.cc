#include "changes.h"

#include <algorithm>
#include <set>

#include "cordon/base/text.h"
#include "inventory.h"

namespace cordon::worktree {
namespace {

using Changes = std::vector<Change>;

Result<Changes> Compare(const ChangeRules& rules, std::string_view lines) {
  Changes changes;
  for (const Edit& edit : CORDON_TRY(rules.quarantine.Compare(lines))) {
    const std::string path = Below(rules.quarantine.checkout().path, edit.path);
    auto refusal = rules.protection.JudgeChange(path, edit.version.mode);
    if (refusal || edit.version.mode == kGitlinkMode) {
      changes.push_back({edit.commit, path, edit.version, std::move(refusal)});
    }
  }
  return changes;
}

// Rebasing or amending the user's commits makes the user's changes anew. A commit that descends
// from the launch commit has those already, so what it repeats is a reversal.
Status ExcuseReplayed(const ChangeRules& rules, const ObjectIds& tips, Changes& changes) {
  if (rules.launch.empty()) return {};
  const Git& git = rules.quarantine.git();
  // What any one tip left behind lies outside the history that they all share.
  std::vector<std::string> command = {"merge-base", "--octopus", rules.launch};
  command.insert(command.end(), tips.begin(), tips.end());
  const auto shared = git.Line(command);
  const std::string replaced = CORDON_TRY(
      git.Run({"rev-list", "--max-count=1000", "--stdin"},
              {.input = RevisionLines({rules.launch}, shared ? ObjectIds{*shared} : ObjectIds())}));
  std::set<std::pair<std::string, Version>> users;
  for (const Change& change : CORDON_TRY(Compare(rules, replaced))) {
    users.emplace(change.path, change.version);
  }
  const std::string descendants = CORDON_TRY(git.Run(
      {"rev-list", "--ancestry-path", "--stdin"}, {.input = RevisionLines(tips, {rules.launch})}));
  for (Change& change : changes) {
    if (users.contains({change.path, change.version}) &&
        descendants.find(change.commit) == std::string::npos) {
      change.refusal.reset();
    }
  }
  return {};
}

// `git add -A` takes in a protected file that the user had edited or not yet added.
void ExcuseLaunchContent(const ChangeRules& rules, Changes& changes) {
  const auto& files = rules.inventory.files;
  ObjectIds ids;
  for (const Change& change : changes) {
    if (files.contains(change.path) && rules.protection.IsWritable(change.path)) {
      ids.insert(change.version.id);
    }
  }
  const auto blobs = rules.quarantine.ReadBlobs(ids);
  for (Change& change : changes) {
    const auto file = files.find(change.path);
    if (file == files.end() || !blobs || !blobs->contains(change.version.id)) continue;
    const SavedFile& saved = file->second;
    if (IsWhole(saved) && IsSameKind(saved.stamp.mode, change.version.mode) &&
        saved.content == blobs->at(change.version.id) && rules.protection.IsWritable(change.path)) {
      change.refusal.reset();
    }
  }
}

// A merge that takes every file from one parent or the other can still undo a change, by taking the
// side that lacks it. Its result is then the merge base's.
Result<Changes> FindUndone(const ChangeRules& rules, const CommitGraph& commits) {
  constexpr std::size_t kMostExamined = 500;
  std::string lines;
  for (const auto& [id, parents] : commits) {
    if (parents.size() < 2) continue;
    for (const std::string& parent : parents) lines += fmt::format("{} {}\n", id, parent);
  }
  Changes undone = CORDON_TRY(Compare(rules, lines));
  std::erase_if(undone, [](const Change& change) { return !change.refusal; });
  ObjectIds merges;
  for (const Change& change : undone) {
    if (commits.at(change.commit).size() == 2 && merges.size() < kMostExamined) {
      merges.insert(change.commit);
    }
  }
  lines.clear();
  for (const std::string& id : merges) {
    const std::vector<std::string>& parents = commits.at(id);
    const auto base = rules.quarantine.git().Line({"merge-base", parents[0], parents[1]});
    if (base) lines += fmt::format("{} {}\n", id, *base);
  }
  std::set<std::pair<std::string, std::string>> advanced;
  for (const Change& change : CORDON_TRY(Compare(rules, lines))) {
    advanced.emplace(change.commit, change.path);
  }
  std::erase_if(undone, [&](const Change& change) {
    return advanced.contains({change.commit, change.path});
  });
  return undone;
}

}  // namespace

Result<Changes> FindChanges(const ChangeRules& rules, const CommitGraph& commits,
                            const ObjectIds& tips) {
  std::string lines;
  for (const auto& [id, parents] : commits) {
    // A commit with no parents would otherwise drop any file without a change to show for it.
    const std::string others = parents.empty() ? rules.launch : Join(parents, " ");
    lines += others.empty() ? id + '\n' : fmt::format("{} {}\n", id, others);
  }
  Changes changes = CORDON_TRY(Compare(rules, lines));
  if (std::ranges::any_of(changes,
                          [](const Change& change) { return change.refusal.has_value(); })) {
    CORDON_TRY(ExcuseReplayed(rules, tips, changes));
    ExcuseLaunchContent(rules, changes);
  }
  std::ranges::move(CORDON_TRY(FindUndone(rules, commits)), std::back_inserter(changes));
  return changes;
}

}  // namespace cordon::worktree
