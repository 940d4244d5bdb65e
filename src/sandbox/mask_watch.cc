#include "mask_watch.h"

#include <sys/inotify.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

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
  const auto added = [&](const Path& directory) {
    return ::inotify_add_watch(watch.fd(), directory.c_str(), IN_DELETE | IN_MOVE) >= 0;
  };
  if (!watch.events_ || !std::ranges::all_of(directories, added)) {
    const Status signalled = watch.AskForSignals(directories);
    if (!signalled) return WithFix(signalled.error(), kFix);
  }
  if (const auto lifted = watch.FindLifted()) return Fail("{} was just replaced", *lifted);
  return watch;
}

// A user has only 128 inotify instances by default, which a batch or a desktop can use up. Dnotify
// has no such limit, but does not say which entry has changed.
Status MaskWatch::AskForSignals(const std::set<Path>& directories) {
  sigset_t io;
  ::sigemptyset(&io);
  ::sigaddset(&io, SIGIO);
  events_.Reset(::signalfd(-1, &io, SFD_CLOEXEC | SFD_NONBLOCK));
  if (!events_) return FailErrno("cannot watch the masks");
  for (const Path& path : directories) {
    const Fd& directory = signalling_.emplace_back(CORDON_TRY(Open(path, O_RDONLY | O_DIRECTORY)));
    if (::fcntl(directory.get(), F_NOTIFY, DN_CREATE | DN_DELETE | DN_RENAME | DN_MULTISHOT) != 0) {
      return FailErrno("cannot watch {}", path);
    }
  }
  return {};
}

std::optional<Path> MaskWatch::Check() const {
  alignas(inotify_event) char buffer[16 * 1024];
  const ssize_t size = ::read(fd(), buffer, sizeof buffer);
  if (!signalling_.empty()) return FindLifted();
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
