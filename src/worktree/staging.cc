#include "staging.h"

namespace cordon::worktree {
namespace {

bool IsStorable(const IndexEntry& entry) {
  const std::uint32_t mode = entry.version.mode;
  return !entry.intent_to_add && (S_ISREG(mode) || mode == S_IFLNK || mode == kGitlinkMode);
}

Staged StagedIn(const Index& index) {
  Staged staged;
  for (const IndexEntry& entry : index.entries) {
    if (IsStorable(entry)) {
      staged.try_emplace(staged.end(), entry.path)->second[entry.stage] = entry.version;
    }
  }
  return staged;
}

const Stages& StagesAt(const Staged& staged, const std::string& path) {
  static const Stages none;
  const auto found = staged.find(path);
  return found == staged.end() ? none : found->second;
}

Status UpdateIndex(const Git& git, const std::string& option, const std::string& input) {
  if (input.empty()) return {};
  std::vector<std::string> command = {"update-index", "-z", option};
  if (option != "--index-info") command.emplace_back("--stdin");
  CORDON_TRY(git.Run(command, {.input = input}));
  return {};
}

}  // namespace

Result<Staged> ReadStaged(const Quarantine& quarantine, const std::string& text,
                          const Path& git_directory) {
  const std::string whole = CORDON_TRY(quarantine.WholeIndex(text, git_directory));
  return StagedIn(CORDON_TRY(ParseIndex(whole, quarantine.checkout().id_size)));
}

Stages StagesOf(const TreeListing& files, const std::string& path) {
  const auto found = files.find(path);
  return found == files.end() ? Stages() : Stages{{0, found->second}};
}

Staged StagedFrom(const TreeListing& files) {
  Staged staged;
  for (const auto& [path, version] : files) {
    staged.emplace_hint(staged.end(), path, Stages{{0, version}});
  }
  return staged;
}

StagedChanges CompareStaged(const Staged& before, const Staged& after) {
  StagedChanges changes;
  for (const auto& [path, stages] : after) {
    if (const Stages& old = StagesAt(before, path); old != stages) changes[path] = {old, stages};
  }
  for (const auto& [path, stages] : before) {
    if (!after.contains(path)) changes[path] = {.before = stages};
  }
  return changes;
}

ObjectIds BlobsOf(const StagedChanges& changes) {
  ObjectIds blobs;
  for (const auto& [path, change] : changes) {
    for (const auto& [stage, version] : change.after) {
      if (version.mode != kGitlinkMode) blobs.insert(version.id);
    }
  }
  return blobs;
}

Result<std::optional<std::string>> ApplyStaged(const Quarantine& quarantine,
                                               const std::string& text,
                                               const StagedChanges& changes) {
  const Checkout& checkout = quarantine.checkout();
  const std::string whole = CORDON_TRY(quarantine.WholeIndex(text, checkout.git_directory));
  const Index index = CORDON_TRY(ParseIndex(whole, checkout.id_size));
  const Staged now = StagedIn(index);

  std::string removals;
  std::string additions;
  std::string skipped;
  std::string assumed;
  std::set<std::string_view> rewritten;
  for (const auto& [path, change] : changes) {
    if (StagesAt(now, path) != change.before) continue;
    removals += fmt::format("0 {}\t{}{}", std::string(2 * checkout.id_size, '0'), path, '\0');
    for (const auto& [stage, version] : change.after) {
      additions += fmt::format("{:o} {} {}\t{}{}", version.mode, version.id, stage, path, '\0');
    }
    if (change.after.size() != 1 || !change.after.contains(0)) continue;
    rewritten.insert(path);
    if (change.left_out) skipped += path + '\0';
  }
  if (removals.empty()) return std::nullopt;
  // The user's own flags outlast the entries that bore them.
  for (const IndexEntry& entry : index.entries) {
    if (!rewritten.contains(entry.path)) continue;
    if (entry.skip_worktree && !checkout.sparse) skipped += entry.path + '\0';
    if (entry.assume_unchanged) assumed += entry.path + '\0';
  }

  const Path draft = quarantine.directory() / "draft";
  const Git git = quarantine.git().With("GIT_INDEX_FILE", draft);
  CORDON_TRY(WriteFile(draft, whole.empty() ? FormatIndex({}, checkout.id_size) : whole));
  CORDON_TRY(UpdateIndex(git, "--index-info", removals + additions));
  CORDON_TRY(UpdateIndex(git, "--skip-worktree", skipped));
  CORDON_TRY(UpdateIndex(git, "--assume-unchanged", assumed));
  return CORDON_TRY(ReadFile(draft, kMaxIndexSize));
}

}  // namespace cordon::worktree
