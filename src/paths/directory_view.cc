#include <fcntl.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <linux/openat2.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdint>

#include "cordon/base/directory.h"
#include "cordon/base/fd.h"
#include "cordon/paths/normalize.h"

namespace cordon::paths {
namespace {

// File systems that fold case, or serve files from a system that may. WSL 2 reaches Windows drives
// by 9p, and containers on macOS reach the host by FUSE.
constexpr auto kFoldingVolumes = std::to_array<std::uint32_t>({
    MSDOS_SUPER_MAGIC,
    V9FS_MAGIC,
    0x2011bab0,  // exFAT
    0x5346544e,  // NTFS
    0x7366746e,  // ntfs3
    0x53464846,  // WSL 1
    0x65735546,  // FUSE and virtiofs
    0xff534d42,  // CIFS
    0xfe534d42,  // SMB 2
    0x786f4256,  // VirtualBox shares
    0x482b,      // HFS+
});

Fd OpenInRoot(int root, const std::string& path, int flags) {
  open_how how{};
  how.flags = flags | O_CLOEXEC;
  how.resolve = RESOLVE_IN_ROOT | RESOLVE_NO_SYMLINKS;
  return Fd(static_cast<int>(::syscall(SYS_openat2, root, path.c_str(), &how, sizeof how)));
}

}  // namespace

std::optional<std::string> DirectoryView::ReadLink(const std::string& path) const {
  const Fd link = OpenInRoot(root_, path, O_PATH | O_NOFOLLOW);
  if (!link) return std::nullopt;
  std::array<char, PATH_MAX> target;
  const ssize_t length = ::readlinkat(link.get(), "", target.data(), target.size());
  if (length <= 0) return std::nullopt;
  return std::string(target.data(), length);
}

bool DirectoryView::FoldsCase(const std::string& directory) const {
  Fd opened = OpenInRoot(root_, directory, O_RDONLY | O_DIRECTORY);
  for (std::size_t end = directory.rfind('/'); !opened && end != 0 && end != std::string::npos;
       end = directory.rfind('/', end - 1)) {
    opened = OpenInRoot(root_, directory.substr(0, end), O_RDONLY | O_DIRECTORY);
  }
  if (!opened) return false;
  struct statfs volume{};
  if (::fstatfs(opened.get(), &volume) == 0 &&
      std::ranges::count(kFoldingVolumes, static_cast<std::uint32_t>(volume.f_type)) != 0) {
    return true;
  }
  int flags = 0;
  return ::ioctl(opened.get(), FS_IOC_GETFLAGS, &flags) == 0 && (flags & FS_CASEFOLD_FL) != 0;
}

Result<bool> DirectoryView::MayHoldLinks(const std::string& path) const {
  if (OpenInRoot(root_, path, O_PATH)) return false;
  // The kernel walks from the left, so it meets a link before anything that is missing beyond it.
  if (errno == ENOENT || errno == ENOTDIR || errno == EACCES) return false;
  if (errno == ELOOP) return true;
  return FailErrno("it cannot be examined");
}

bool DirectoryView::SameFile(const std::string& a, const std::string& b) const {
  const Fd first = OpenInRoot(root_, a, O_PATH);
  const Fd second = OpenInRoot(root_, b, O_PATH);
  struct stat one{};
  struct stat other{};
  return ::fstat(first.get(), &one) == 0 && ::fstat(second.get(), &other) == 0 &&
         one.st_dev == other.st_dev && one.st_ino == other.st_ino;
}

bool DirectoryView::IsDirectory(const std::string& path) const {
  // Looking up "." takes the permission that entering does.
  return static_cast<bool>(OpenInRoot(root_, path + "/.", O_PATH | O_DIRECTORY));
}

std::vector<std::string> DirectoryView::List(const std::string& directory,
                                             std::size_t limit) const {
  const Fd opened = OpenInRoot(root_, directory, O_RDONLY | O_DIRECTORY);
  std::vector<std::string> names;
  if (auto entries = ListDirectory(opened.get(), limit)) {
    for (DirectoryEntry& entry : *entries) names.push_back(std::move(entry.name));
  }
  return names;
}

}  // namespace cordon::paths
