#include "places.h"

#include "cordon/base/lock.h"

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
  return OpenLocked(repository.common_directory / "refs", O_RDONLY | O_DIRECTORY, LOCK_EX);
}

}  // namespace cordon::worktree
