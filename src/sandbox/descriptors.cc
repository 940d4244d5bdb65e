#include "descriptors.h"

#include <fcntl.h>
#include <unistd.h>

#include "cordon/base/close_others.h"

namespace cordon::sandbox {

Result<Attached> SweepDescriptors(const std::array<int, 3>& streams, int kept) {
  // By way of copies, since one stream may have the number that another is to get.
  std::array<int, 3> copies{};
  for (int i = 0; i < 3; ++i) copies.at(i) = ::fcntl(streams.at(i), F_DUPFD, 3);
  for (int i = 0; i < 3; ++i) {
    if (::dup2(copies.at(i), i) < 0) return FailErrno("cannot pass on standard stream {}", i);
  }
  CORDON_TRY(CloseOthers({kept}));
  return Attached{"close_range", "only the three standard streams are passed on"};
}

}  // namespace cordon::sandbox
