#include "outlet.h"

#include "cordon/base/file.h"

namespace cordon::sandbox {

Status Outlet::Write(std::string_view data) {
  constexpr std::size_t kLeastKept = 512 << 10;
  if (!room_) return WriteAll(fd_, data);
  const std::string_view fits = data.substr(0, *room_);
  *room_ -= fits.size();
  end_ += data.substr(fits.size());
  if (end_.size() > 2 * kLeastKept) {
    dropped_ += end_.size() - kLeastKept;
    end_.erase(0, end_.size() - kLeastKept);
  }
  return WriteAll(fd_, fits);
}

Status Outlet::Finish() {
  if (dropped_ > 0) {
    CORDON_TRY(WriteAll(fd_, fmt::format("\ncordon: {} bytes of output are left out\n", dropped_)));
  }
  return WriteAll(fd_, end_);
}

}  // namespace cordon::sandbox
