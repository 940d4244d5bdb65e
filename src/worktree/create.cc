#include <unistd.h>

#include "config.h"
#include "cordon/base/text.h"
#include "cordon/worktree/task_worktree.h"
#include "discover.h"
#include "git.h"
#include "places.h"
#include "refs.h"
#include "registration.h"
#include "snapshot.h"

namespace cordon::worktree {
namespace {

Git UserGitIn(const Worktree& worktree, const Environment& environment,
              const std::vector<Path>& untrusted) {
  return Git::ForUser(worktree.root, environment, untrusted)
      .As(OtherOwnerOf(worktree.repository->common_directory));
}

// The worktree that has a branch checked out. Its directory may have been deleted.
std::optional<Path> PlaceOf(const Repository& repository, const std::string& ref) {
  for (const Path& path : GitDirectoriesOf(repository.common_directory)) {
    Result<Tree> directory = Tree::At(path);
    if (!directory || (TargetOf(ReadRefFile(*directory, "HEAD")) != ref &&
                       BranchBeingRebased(*directory) != ref)) {
      continue;
    }
    if (path == repository.common_directory) return MainCheckoutOf(repository);
    const Path dot_git = path / Trim(ReadUserFile(path / "gitdir").value_or(""));
    return dot_git.lexically_normal().parent_path();
  }
  return std::nullopt;
}

// The index is written last, so a worktree that has one is whole, and may hold work.
Result<Worktree> CheckOut(const Path& root, const Environment& environment,
                          const std::vector<Path>& untrusted) {
  Worktree made{root, CORDON_TRY(RepositoryAt(root))};
  if (!made.repository) return Fail("{} has lost its .git; see `git worktree repair`", root);
  if (::access((made.repository->git_directory / "index").c_str(), F_OK) != 0) {
    CORDON_TRY(UserGitIn(made, environment, untrusted)
                   .Run({"read-tree", "--reset", "-u", "--no-recurse-submodules", "HEAD"}));
  }
  return made;
}

Result<Path> FindOrRegister(const Worktree& from, const std::string& branch,
                            const Environment& environment, const std::vector<Path>& untrusted) {
  const Repository& repository = *from.repository;
  if (const std::optional<Path> old = PlaceOf(repository, std::string(kBranchPrefix) + branch)) {
    if (old->parent_path() != WorktreesDirectoryOf(repository)) {
      return Fail("{} is checked out in {}; switch that to another branch", branch, *old);
    }
    if (::access(old->c_str(), F_OK) == 0) return *old;
    const Fd turn = CORDON_TRY(TakeWorktreeTurn(repository));
    CORDON_TRY(UserGitIn(from, environment, untrusted).Run({"worktree", "remove", *old}));
  }
  return Register(repository, branch, environment);
}

}  // namespace

Result<Worktree> Create(const Worktree& from, std::string_view branch,
                        const Environment& environment, const std::vector<Path>& untrusted) {
  if (!from.repository || from.repository->commit.empty()) {
    return Fail("a new worktree needs a git repository with a commit, and {} has none", from.root);
  }
  if (branch.starts_with('-') || branch == "@" ||
      !IsRefName(fmt::format("{}{}", kBranchPrefix, branch))) {
    return Fail("\"{}\" is not a valid name for a branch", branch);
  }
  const std::string name(branch);
  const Git git = UserGitIn(from, environment, untrusted);
  CORDON_TRY(git.Run({"branch", "--no-track", name, from.repository->commit}));
  const Result<Path> root = Register(*from.repository, name, environment);
  Result<Worktree> made =
      root.and_then([&](const Path& place) { return CheckOut(place, environment, untrusted); });
  if (made) return made;
  // Nothing has worked there, and what was left would be in the way of the next attempt.
  if (root) {
    const Fd turn = CORDON_TRY(TakeWorktreeTurn(*from.repository));
    std::ignore = git.Run({"worktree", "remove", "--force", *root});
  }
  std::ignore =
      git.Run({"update-ref", "-d", std::string(kBranchPrefix) + name, from.repository->commit});
  return made;
}

Result<Worktree> Reopen(const Worktree& from, std::string_view branch,
                        const Environment& environment, const std::vector<Path>& untrusted) {
  const Repository& repository = *from.repository;
  const std::string ref = fmt::format("{}{}", kBranchPrefix, branch);
  Tree common = CORDON_TRY(Tree::At(repository.common_directory));
  if (CORDON_TRY(ReadRef(common, ref)).empty()) return Create(from, branch, environment, untrusted);

  const Environment unfiltered = CORDON_TRY(WithoutFilters(from, environment, untrusted));
  const Path root = CORDON_TRY(FindOrRegister(from, std::string(branch), unfiltered, untrusted));
  const Worktree reopened = CORDON_TRY(CheckOut(root, unfiltered, untrusted));
  // The user may have mended what made the task fail. Git refuses if that would undo any work.
  const bool advanced =
      reopened.repository->commit != repository.commit &&
      UserGitIn(reopened, unfiltered, untrusted)
          .Run({"merge", "--quiet", "--ff-only", "--no-autostash", "--no-overwrite-ignore",
                "--no-verify-signatures", repository.commit});
  return advanced ? CheckOut(root, unfiltered, untrusted) : reopened;
}

Result<Branches> BranchesOf(const Repository& repository) {
  Tree common = CORDON_TRY(Tree::At(repository.common_directory));
  Branches branches;
  for (const auto& [name, value] : CORDON_TRY(ReadRefs(common))) {
    if (name.starts_with(kBranchPrefix)) branches.insert(name.substr(kBranchPrefix.size()));
  }
  return branches;
}

std::string BranchInTheWay(const Branches& branches, std::string_view branch) {
  for (std::string name(branch); !name.empty(); name = ParentOf(name)) {
    if (branches.contains(name)) return name;
  }
  const std::string directory = fmt::format("{}/", branch);
  const auto below = branches.lower_bound(directory);
  return below != branches.end() && below->starts_with(directory) ? *below : "";
}

}  // namespace cordon::worktree
