#include "places.h"

#include <sys/file.h>
#include <unistd.h>

namespace cordon::worktree {

Path MainCheckoutOf(const Repository& repository) {
  const Path& common = repository.common_directory;
  return common.filename() == ".git" ? common.parent_path() : common;
}

Path WorktreesDirectoryOf(const Repository& repository) {
  Path directory = MainCheckoutOf(repository) += ".worktrees";
  // It may be a link to a larger disk.
  std::error_code absent;
  return std::filesystem::is_symlink(directory, absent)
             ? std::filesystem::weakly_canonical(directory, absent)
             : directory;
}

Result<Fd> TakeWorktreeTurn(const Repository& repository) {
  Fd turn = CORDON_TRY(Open(repository.common_directory / "refs", O_RDONLY | O_DIRECTORY));
  if (TEMP_FAILURE_RETRY(::flock(turn.get(), LOCK_EX)) != 0) {
    return FailErrno("cannot lock the repository");
  }
  return turn;
}

}  // namespace cordon::worktree
