#pragma once

#include <sys/file.h>
#include <unistd.h>

#include "cordon/base/file.h"

namespace cordon {

// Waits for the lock, LOCK_SH or LOCK_EX, which lasts until every copy of the descriptor is closed.
inline Result<Fd> OpenLocked(const Path& path, int flags, int lock) {
  Fd fd = CORDON_TRY(Open(path, flags, 0600));
  if (TEMP_FAILURE_RETRY(::flock(fd.get(), lock)) != 0) return FailErrno("cannot lock {}", path);
  return fd;
}

}  // namespace cordon
