#include <sys/file.h>

#include <algorithm>

#include "cordon/worktree/worktree.h"
#include "git.h"
#include "refs.h"

namespace cordon::worktree {
namespace {

// Beside the main checkout, so that the tools that search it do not come upon a second copy.
Path PlaceFor(const Repository& repository, std::string branch) {
  const Path& common = repository.common_directory;
  const Path main = common.filename() == ".git" ? common.parent_path() : common;
  std::ranges::replace(branch, '/', '-');
  Path place = fmt::format("{}.worktrees/{}", main, branch);
  std::error_code ignored;
  for (int n = 2; std::filesystem::exists(place, ignored); ++n) {
    place.replace_filename(fmt::format("{}-{}", branch, n));
  }
  return place;
}

// `git worktree add` fails on the half-made entry of another that runs beside it, so they take
// turns.
Result<Path> Register(const Git& git, const Repository& repository, const std::string& branch) {
  const Fd turn = CORDON_TRY(Open(repository.common_directory / "refs", O_RDONLY | O_DIRECTORY));
  if (::flock(turn.get(), LOCK_EX) != 0) return FailErrno("cannot lock the repository");
  Path place = PlaceFor(repository, branch);
  CORDON_TRY(git.Run({"worktree", "add", "--quiet", "--no-checkout", "--no-track", "-b", branch,
                      place, repository.commit}));
  return place;
}

}  // namespace

Result<Worktree> Create(const Worktree& from, std::string_view branch,
                        const Environment& environment, const std::vector<Path>& untrusted) {
  if (!from.repository || from.repository->commit.empty()) {
    return Fail("a new worktree needs a git repository with a commit, and {} has none", from.root);
  }
  if (branch.starts_with('-') || !IsRefName(fmt::format("{}{}", kBranchPrefix, branch))) {
    return Fail("\"{}\" is not a valid name for a branch", branch);
  }
  const auto owner = OtherOwnerOf(from.repository->common_directory);
  const auto git_in = [&](const Path& root) {
    return Git::ForUser(root, environment, untrusted).As(owner);
  };
  const Path root = CORDON_TRY(Register(git_in(from.root), *from.repository, std::string(branch)));
  CORDON_TRY(git_in(root).Run({"reset", "--quiet", "--hard", "--no-recurse-submodules"}));
  return Discover(root);
}

}  // namespace cordon::worktree
