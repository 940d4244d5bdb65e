#include <unistd.h>

#include <algorithm>

#include "config.h"
#include "cordon/base/text.h"
#include "cordon/worktree/task_worktree.h"
#include "discover.h"
#include "git.h"
#include "places.h"
#include "refs.h"

namespace cordon::worktree {
namespace {

Path PlaceFor(const Repository& repository, std::string branch) {
  std::ranges::replace(branch, '/', '-');
  Path place = WorktreesDirectoryOf(repository) / branch;
  std::error_code ignored;
  for (int n = 2; std::filesystem::exists(place, ignored); ++n) {
    place.replace_filename(fmt::format("{}-{}", branch, n));
  }
  return place;
}

// The worktree that Cordon made for a branch. Its directory may have been deleted.
std::optional<Path> PlaceOf(const Repository& repository, const std::string& ref) {
  for (const Path& path : GitDirectoriesOf(repository.common_directory)) {
    Result<Tree> directory = Tree::At(path);
    if (!directory || TargetOf(ReadRefFile(*directory, "HEAD")) != ref) continue;
    const Path dot_git = path / Trim(ReadUserFile(path / "gitdir").value_or(""));
    const Path root = dot_git.lexically_normal().parent_path();
    if (root.parent_path() == WorktreesDirectoryOf(repository)) return root;
  }
  return std::nullopt;
}

class Maker {
 public:
  Maker(const Worktree& from, std::string_view branch, const Environment& environment,
        const std::vector<Path>& untrusted)
      : from_(from), branch_(branch), environment_(environment), untrusted_(untrusted) {}

  Result<Path> RegisterNew() const {
    const Fd turn = CORDON_TRY(TakeWorktreeTurn(*from_.repository));
    Path place = PlaceFor(*from_.repository, branch_);
    CORDON_TRY(GitIn(from_.root)
                   .Run({"worktree", "add", "--quiet", "--no-checkout", "--no-track", "-b", branch_,
                         place, from_.repository->commit}));
    return place;
  }

  // Git refuses a branch that is checked out anywhere else, such as in the user's own checkout.
  Result<Path> RegisterAgain(const std::string& ref) const {
    const Fd turn = CORDON_TRY(TakeWorktreeTurn(*from_.repository));
    if (const std::optional<Path> old = PlaceOf(*from_.repository, ref)) {
      if (::access(old->c_str(), F_OK) == 0) return *old;
      CORDON_TRY(GitIn(from_.root).Run({"worktree", "remove", *old}));
    }
    Path place = PlaceFor(*from_.repository, branch_);
    CORDON_TRY(
        GitIn(from_.root).Run({"worktree", "add", "--quiet", "--no-checkout", place, branch_}));
    return place;
  }

  // The index is written last, so a worktree that has one is whole, and may hold work.
  Result<Worktree> CheckOut(const Path& root) const {
    Worktree made{root, CORDON_TRY(RepositoryAt(root))};
    if (!made.repository) return Fail("{} has lost its .git; see `git worktree repair`", root);
    if (::access((made.repository->git_directory / "index").c_str(), F_OK) != 0) {
      CORDON_TRY(
          GitIn(root).Run({"read-tree", "--reset", "-u", "--no-recurse-submodules", "HEAD"}));
    }
    return made;
  }

 private:
  Git GitIn(const Path& root) const {
    return Git::ForUser(root, environment_, untrusted_)
        .As(OtherOwnerOf(from_.repository->common_directory));
  }

  const Worktree& from_;
  std::string branch_;
  const Environment& environment_;
  const std::vector<Path>& untrusted_;
};

}  // namespace

Result<Worktree> Create(const Worktree& from, std::string_view branch,
                        const Environment& environment, const std::vector<Path>& untrusted) {
  if (!from.repository || from.repository->commit.empty()) {
    return Fail("a new worktree needs a git repository with a commit, and {} has none", from.root);
  }
  if (branch.starts_with('-') || !IsRefName(fmt::format("{}{}", kBranchPrefix, branch))) {
    return Fail("\"{}\" is not a valid name for a branch", branch);
  }
  const Maker maker(from, branch, environment, untrusted);
  return maker.CheckOut(CORDON_TRY(maker.RegisterNew()));
}

Result<Worktree> Reopen(const Worktree& from, std::string_view branch,
                        const Environment& environment, const std::vector<Path>& untrusted) {
  const std::string ref = fmt::format("{}{}", kBranchPrefix, branch);
  Tree common = CORDON_TRY(Tree::At(from.repository->common_directory));
  if (CORDON_TRY(ReadRef(common, ref)).empty()) return Create(from, branch, environment, untrusted);
  const Maker maker(from, branch, environment, untrusted);
  return maker.CheckOut(CORDON_TRY(maker.RegisterAgain(ref)));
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
