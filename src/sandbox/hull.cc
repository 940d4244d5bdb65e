#include "cordon/sandbox/hull.h"

#include <poll.h>

#include <utility>

#include "launcher.h"

namespace cordon::sandbox {

Hull::Hull() = default;
Hull::Hull(Hull&&) noexcept = default;
Hull::~Hull() = default;

Hull::Hull(Outline outline) : outline_(std::move(outline)) {
  // These may need a cgroup, which bad input or a Ctrl-C during planning must not leave behind.
  if (outline_.limits.memory || outline_.limits.processes) return;
  Result<Fd> table = Open("/proc/self/mounts", O_RDONLY);
  if (!table) return;
  mount_table_ = std::move(*table);
  if (auto launched = BeginLaunch(outline_)) launched_ = std::move(*launched);
}

std::unique_ptr<Launched> Hull::TakeFor(const Plan& plan) && {
  std::unique_ptr<Launched> launched = std::move(launched_);
  // The hull has a copy of the mounts as they were, and planning may have woken an automounter.
  pollfd changed{.fd = mount_table_.get(), .events = POLLPRI};
  if (outline_ != OutlineOf(plan) || ::poll(&changed, 1, 0) != 0) return nullptr;
  return launched;
}

}  // namespace cordon::sandbox
