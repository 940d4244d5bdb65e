#include "cordon/base/close_others.h"

#include <unistd.h>

#include <algorithm>
#include <climits>

namespace cordon {

Status CloseOthers(std::vector<int> kept) {
  kept.push_back(INT_MAX);
  std::ranges::sort(kept);
  int last_kept = STDERR_FILENO;
  for (const int fd : kept) {
    if (fd > last_kept + 1 && ::close_range(last_kept + 1, fd - 1, 0) != 0) {
      return FailErrno("cannot close inherited descriptors");
    }
    last_kept = std::max(last_kept, fd);
  }
  return {};
}

}  // namespace cordon
