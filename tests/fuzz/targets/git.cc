// The files of a git directory that Cordon reads for itself.
#include <algorithm>

#include "fuzz/targets/targets.h"
#include "support/files.h"
#include "worktree/config_filter.h"
#include "worktree/index.h"
#include "worktree/manifest.h"
#include "worktree/refs.h"
#include "worktree/snapshot.h"

namespace cordon::fuzz {

void GitConfig(std::string_view input) {
  worktree::IsInertConfig(input);
  const auto settings = worktree::ParseConfig(input);
  if (!settings) return;
  const worktree::Config config{.settings = *settings};
  for (const auto& kept :
       {worktree::UserSettingsForWorker(config), worktree::RepositorySettingsForWorker(config)}) {
    Require(worktree::ParseConfig(worktree::FormatConfig(kept)) == kept,
            "no value can add a setting");
  }
}

void GitIndex(std::string_view input) {
  for (const std::size_t id_size : {20, 32}) {
    const Result<worktree::Index> index = worktree::ParseIndex(input, id_size);
    if (!index) continue;
    const std::string text = worktree::FormatIndex(*index, id_size);
    Require(worktree::SameContent(*index, worktree::ParseIndex(text, id_size).value()),
            "an index is written as it was read");
  }
}

void GitRefs(std::string_view input) {
  worktree::Refs refs = worktree::ParsePackedRefs(input);
  Require(worktree::ParsePackedRefs(worktree::FormatPackedRefs(refs)) == refs,
          "refs are written as they were read");
  for (const auto& ref : refs) {
    Require(ref.first.find("..") == std::string::npos, "a ref's name stays below refs/");
  }
  const std::string object = worktree::Resolve(refs, FirstLine(input).first);
  Require(object.empty() || worktree::IsObjectId(object), "a ref leads to an object or to nothing");
}

// The first line is HEAD, and the rest stands for each of the small files that name a commit.
void GitState(std::string_view input) {
  static const test::TempDirectory kRoot;
  const auto [head, rest] = FirstLine(input);
  test::Put(kRoot / ".git/HEAD", head);
  for (const char* file : {"refs/heads/main", "packed-refs", "logs/refs/stash", "MERGE_HEAD",
                           "rebase-merge/head-name"}) {
    test::Put(kRoot / ".git" / file, rest);
  }
  worktree::Tree directory = worktree::Tree::At(kRoot / ".git").value();
  const std::string target(worktree::TargetOf(worktree::ReadRefFile(directory, "HEAD")));
  Require(target.find("..") == std::string::npos, "HEAD's branch stays below refs/");
  if (!target.empty()) {
    const std::string value = worktree::ReadRef(directory, target).value();
    Require(value.empty() || worktree::IsObjectId(value) || !worktree::TargetOf(value).empty(),
            "a ref holds an object, another ref or nothing");
  }
  for (const worktree::LooseEnd& end : worktree::ReadLooseEnds(directory)) {
    Require(worktree::IsObjectId(end.commit), "a loose end is an object");
  }
  RequireInert(worktree::BranchBeingRebased(directory));
  worktree::ReadRefs(directory).value();
}

// Laid over an empty manifest, so that the seeds outlast a change of its fields.
void GitManifest(std::string_view input) {
  static const test::TempDirectory kRun;
  const worktree::Store store(journal::Run{.directory = kRun.path()});
  test::Must(MakeDirectories(store.directory));
  test::Must(worktree::SaveManifest({}, store));
  std::string bytes = test::Get(store.manifest());
  test::Put(store.manifest(), bytes.replace(bytes.find('\n') + 1, input.size(), input));
  const auto manifest = worktree::LoadManifest(store).value_or(std::nullopt);
  if (!manifest) return;
  test::Must(worktree::SaveManifest(*manifest, store));
  const std::string saved = test::Get(store.manifest());
  test::Must(worktree::SaveManifest(worktree::LoadManifest(store).value().value(), store));
  Require(test::Get(store.manifest()) == saved, "a manifest is written as it was read");
}

}  // namespace cordon::fuzz
