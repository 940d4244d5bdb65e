#include "save.h"

#include <unistd.h>

#include <algorithm>

#include "blueprint.h"
#include "config.h"
#include "cordon/base/text.h"
#include "cordon/worktree/task_worktree.h"
#include "cordon/worktree/view.h"
#include "git.h"
#include "originals.h"

namespace cordon::worktree {
namespace {

journal::KeptRef BeforeRef(const journal::Run& run) {
  return {.ref = fmt::format("{}{}/before", kKeptPrefix, run.id),
          .why = "your uncommitted work from before the run"};
}

struct SavedTrees {
  std::string staged;
  std::string working;  // untracked files too, but not ignored ones
};

// `git` works on a copy of the index.
Result<SavedTrees> WriteTrees(const Git& git, const Checkout& checkout, const Bounds& bounds) {
  const auto staged = git.Line({"write-tree"});  // which fails during a conflict
  const std::string listed =
      CORDON_TRY(git.Run({"ls-files", "-z", "--modified", "--others", "--exclude-standard"}));
  std::string paths;
  for (const std::string_view path : RecordsOf(listed, '\0')) {
    const bool hidden = std::ranges::any_of(bounds.hidden, [&](const std::string& other) {
      return IsAtOrBelow(Below(checkout.path, path), other);
    });
    // A hidden file must stay out of the objects, which the worker can read. A nested repository,
    // listed with a slash, holds its own work.
    if (!hidden && !path.ends_with('/')) paths.append(path).push_back('\0');
  }
  if (paths.empty() && staged) return SavedTrees{*staged, *staged};
  CORDON_TRY(git.Run({"update-index", "--add", "--remove", "--replace", "-z", "--stdin"},
                     {.input = paths}));
  const std::string working = CORDON_TRY(git.Line({"write-tree"}));
  return SavedTrees{staged.value_or(working), working};
}

Result<std::string> CommitTree(const Git& git, const std::string& tree, const std::string& parent,
                               const std::string& message) {
  std::vector<std::string> command = {"commit-tree", "--no-gpg-sign", "-m", message, tree};
  if (!parent.empty()) command.insert(command.end(), {"-p", parent});
  return git.Line(command);
}

// The commit holds the working files, and its parent the index. Empty if there is nothing to save.
Result<std::string> SaveCheckout(const Git& git, const Checkout& checkout, const Bounds& bounds,
                                 const std::string& ref) {
  const SavedTrees trees = CORDON_TRY(WriteTrees(git, checkout, bounds));
  const std::string head = git.Line({"rev-parse", "--quiet", "--verify", "HEAD"}).value_or("");
  const std::string clean =
      CORDON_TRY(head.empty() ? git.Line({"mktree"}) : git.Line({"rev-parse", head + "^{tree}"}));
  if (trees.staged == clean && trees.working == clean) return "";
  const std::string staged =
      CORDON_TRY(CommitTree(git, trees.staged, head, "Index before the run"));
  std::string working = CORDON_TRY(CommitTree(git, trees.working, staged, "Files before the run"));
  CORDON_TRY(git.Run({"update-ref", ref, working}));
  return working;
}

// What that commit leaves out: ignored files, and nested repositories. A directory that is left out
// whole is one path.
Status ListUnheld(const Git& git, const Checkout& checkout, std::vector<std::string>& paths) {
  const std::string listed = CORDON_TRY(git.Run({"ls-files", "-z", "--others", "--directory"}));
  for (const std::string_view path : RecordsOf(listed, '\0')) {
    paths.push_back(Below(checkout.path, path.substr(0, path.find_last_not_of('/') + 1)));
  }
  return {};
}

// The copy lies beside the index, where the repository's owner can write it.
Result<std::string> SaveWithScratchIndex(const View& view, const Checkout& checkout,
                                         const std::string& ref, const Environment& environment,
                                         std::vector<std::string>& unheld) {
  const Manifest& manifest = view.blueprint->manifest;
  // An earlier worker may have written these files.
  const Worktree files{manifest.root / checkout.path,
                       Repository{checkout.git_directory, checkout.common_directory}};
  const Environment unfiltered = CORDON_TRY(WithoutFilters(files, environment, manifest.untrusted));
  const std::string name = "index.cordon-" + view.run.id;
  const Path scratch = checkout.git_directory / name;
  Tree directory = CORDON_TRY(Tree::At(checkout.git_directory));
  if (const auto index = directory.OpenFile("index")) {
    CORDON_TRY(CopyFile(index->get(), scratch));
    const Fd parent = CORDON_TRY(directory.OpenDirectory(""));
    CORDON_TRY(HandOver(parent.get(), name));
  }
  const Git git = Git::ForUser(files.root, unfiltered, manifest.untrusted)
                      .Within(std::chrono::minutes(10))
                      .As(OtherOwnerOf(checkout.common_directory))
                      .With("GIT_INDEX_FILE", scratch);
  const auto save = [&]() -> Result<std::string> {
    std::string commit = CORDON_TRY(SaveCheckout(git, checkout, manifest.bounds, ref));
    CORDON_TRY(ListUnheld(git, checkout, unheld));
    if (const auto index = directory.OpenFile(name); index && checkout.path.empty()) {
      CORDON_TRY(CopyFile(index->get(), Store(view.run).working_index()));
    }
    return commit;
  };
  Result<std::string> commit = save();
  ::unlink(scratch.c_str());
  return commit;
}

Status SavePlainDirectory(const Manifest& manifest, const Store& store) {
  std::vector<std::string> names;
  for (DirectoryEntry& entry : CORDON_TRY(CORDON_TRY(Tree::At(manifest.root)).List(""))) {
    names.push_back(std::move(entry.name));
  }
  return SaveOriginals(names, manifest, store);
}

}  // namespace

Result<std::optional<journal::KeptRef>> SaveUncommitted(const View& view,
                                                        const Environment& environment) {
  const Manifest& manifest = view.blueprint->manifest;
  const Store store(view.run);
  if (manifest.bounds.writable.empty()) return std::nullopt;
  if (manifest.checkouts.empty()) {
    CORDON_TRY(SavePlainDirectory(manifest, store));
    return std::nullopt;
  }
  const std::string excluded =
      CORDON_TRY(ReadUserFile(manifest.checkouts.front().common_directory / "info/exclude"));
  CORDON_TRY(WriteFile(store.ignored(), view.blueprint->global_ignore + '\n' + excluded));
  journal::KeptRef kept = BeforeRef(view.run);
  std::vector<std::string> commands;
  std::vector<std::string> unheld;
  for (const Checkout& checkout : manifest.checkouts) {
    const auto commit = SaveWithScratchIndex(view, checkout, kept.ref, environment, unheld);
    if (!commit) return Fail("cannot save your uncommitted work: {}", commit.error().message);
    if (commit->empty()) continue;
    if (kept.commit.empty()) kept.commit = *commit;
    const Path root = checkout.path.empty() ? manifest.root : manifest.root / checkout.path;
    commands.push_back(
        fmt::format("git -C {0} restore --source={1} --worktree :/ && git -C {0} restore "
                    "--source={1}~ --staged :/",
                    ShellQuote(root.native()), kept.ref));
  }
  CORDON_TRY(SaveOriginals(unheld, manifest, store));
  if (commands.empty()) return std::nullopt;
  kept.remedy = Join(commands, " && ");
  CORDON_TRY(ReplaceFile(store.saved(), kept.commit + '\n' + kept.remedy));
  return kept;
}

std::optional<journal::KeptRef> SavedWork(const journal::Run& run) {
  const auto text = ReadFile(Store(run).saved(), kMaxConfigSize);
  if (!text) return std::nullopt;
  journal::KeptRef kept = BeforeRef(run);
  const std::size_t end = text->find('\n');
  kept.commit = text->substr(0, end);
  kept.remedy = text->substr(end + 1);
  return kept;
}

}  // namespace cordon::worktree
