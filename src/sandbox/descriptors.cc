#include "descriptors.h"

#include <fcntl.h>
#include <unistd.h>

#include <climits>

namespace cordon::sandbox {

Result<Attached> SweepDescriptors(const std::array<int, 3>& streams, int kept) {
  // By way of copies, since one stream may have the number that another is to get.
  std::array<int, 3> copies{};
  for (int i = 0; i < 3; ++i) copies.at(i) = ::fcntl(streams.at(i), F_DUPFD, 3);
  for (int i = 0; i < 3; ++i) {
    if (::dup2(copies.at(i), i) < 0) return FailErrno("cannot pass on standard stream {}", i);
  }
  if ((kept > 3 && ::close_range(3, kept - 1, 0) != 0) ||
      ::close_range(kept + 1, UINT_MAX, 0) != 0) {
    return FailErrno("cannot close inherited descriptors");
  }
  return Attached{"close_range", "only the three standard streams are passed on"};
}

}  // namespace cordon::sandbox
