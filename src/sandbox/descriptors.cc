#include "descriptors.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <climits>

namespace cordon::sandbox {

Result<Attached> SweepDescriptors(const std::array<int, 3>& streams, std::vector<int> kept) {
  // By way of copies, since one stream may have the number that another is to get.
  std::array<int, 3> copies{};
  for (int i = 0; i < 3; ++i) copies.at(i) = ::fcntl(streams.at(i), F_DUPFD, 3);
  for (int i = 0; i < 3; ++i) {
    if (::dup2(copies.at(i), i) < 0) return FailErrno("cannot pass on standard stream {}", i);
  }
  kept.push_back(INT_MAX);
  std::ranges::sort(kept);
  unsigned first = 3;
  for (const unsigned next : kept) {
    if (next > first && ::close_range(first, next - 1, 0) != 0) {
      return FailErrno("cannot close inherited descriptors");
    }
    first = next + 1;
  }
  return Attached{"close_range", "only the three standard streams are passed on"};
}

}  // namespace cordon::sandbox
