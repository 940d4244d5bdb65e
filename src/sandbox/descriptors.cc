#include "descriptors.h"

#include <unistd.h>

#include "cordon/base/close_others.h"

namespace cordon::sandbox {

Result<Attached> PassOnStreams(const std::array<Fd, 3>& streams) {
  for (int i = 0; i < 3; ++i) {
    if (::dup2(streams.at(i).get(), i) < 0) {
      return FailErrno("cannot pass on standard stream {}", i);
    }
  }
  return Attached{"close_range", "only the three standard streams are passed on"};
}

Result<Attached> SweepDescriptors(const std::array<int, 3>& streams, int kept) {
  // By way of copies, since one stream may have the number that another is to get.
  std::array<Fd, 3> copies;
  for (int i = 0; i < 3; ++i) copies.at(i) = CORDON_TRY(Duplicate(streams.at(i)));
  Attached attached = CORDON_TRY(PassOnStreams(copies));
  copies = {};
  CORDON_TRY(CloseOthers({kept}));
  return attached;
}

}  // namespace cordon::sandbox
