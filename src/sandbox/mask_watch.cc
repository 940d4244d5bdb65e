#include "mask_watch.h"

#include <sys/inotify.h>
#include <unistd.h>

#include "kernel.h"

namespace cordon::sandbox {

Result<MaskWatch> MaskWatch::Begin(const Layout& layout, const FileTree& tree) {
  MaskWatch watch;
  std::set<Path> directories;
  for (const std::size_t index : tree.masks) {
    const Node& mask = layout[index];
    watch.masks_.push_back(mask.target);
    for (Path path = mask.target; path != layout[*mask.base].target; path = path.parent_path()) {
      watch.names_.insert(path.filename());
      directories.insert(path.parent_path());
    }
  }
  if (watch.masks_.empty()) return watch;

  constexpr std::string_view kFix = "see the limits in `sysctl fs.inotify`";
  watch.store_ = CORDON_TRY(StatusOf(tree.root.get())).st_dev;
  watch.events_.Reset(::inotify_init1(IN_CLOEXEC | IN_NONBLOCK));
  if (!watch.events_) return WithFix(FailErrno("cannot watch the masks").value(), kFix);
  for (const Path& directory : directories) {
    if (::inotify_add_watch(watch.fd(), directory.c_str(), IN_DELETE | IN_MOVE) < 0) {
      return WithFix(FailErrno("cannot watch {}", directory).value(), kFix);
    }
  }
  if (const auto lifted = watch.FindLifted()) return Fail("{} was just replaced", *lifted);
  return watch;
}

std::optional<Path> MaskWatch::Check() const {
  alignas(inotify_event) char buffer[16 * 1024];
  const ssize_t size = ::read(fd(), buffer, sizeof buffer);
  for (ssize_t at = 0; at < size;) {
    const auto* event = reinterpret_cast<const inotify_event*>(buffer + at);
    // An event with no name tells of an overflow or an unmount.
    if (event->len == 0 || names_.contains(std::string_view(event->name))) return FindLifted();
    at += static_cast<ssize_t>(sizeof *event + event->len);
  }
  return std::nullopt;
}

std::optional<Path> MaskWatch::FindLifted() const {
  for (const Path& mask : masks_) {
    struct stat status{};
    if (::lstat(mask.c_str(), &status) != 0 || status.st_dev != store_) return mask;
  }
  return std::nullopt;
}

}  // namespace cordon::sandbox
