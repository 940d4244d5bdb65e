#include "cordon/base/file.h"

#include <linux/openat2.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdio>

namespace cordon {
namespace {

// An inherited descriptor can be non-blocking, and clearing that would change it for its sharers.
bool RetryAfterWaiting(int fd, short events) {
  if (errno != EAGAIN) return errno == EINTR;
  pollfd waited{.fd = fd, .events = events};
  return ::poll(&waited, 1, -1) >= 0 || errno == EINTR;
}

// 0 for anything but a regular file.
std::size_t BytesLeftIn(int fd) {
  struct stat status{};
  if (::fstat(fd, &status) != 0 || !S_ISREG(status.st_mode)) return 0;
  const off_t position = ::lseek(fd, 0, SEEK_CUR);
  return position >= 0 && position < status.st_size ? status.st_size - position : 0;
}

}  // namespace

Result<Fd> Open(const Path& path, int flags, mode_t mode) {
  return OpenAt(AT_FDCWD, path, flags, mode);
}

Result<Fd> OpenAt(int directory, const Path& path, int flags, mode_t mode) {
  Fd fd(::openat(directory, path.c_str(), flags | O_CLOEXEC, mode));
  if (!fd) return FailErrno("cannot open {}", path);
  return fd;
}

Result<Fd> OpenBeneath(int directory, const Path& path, int flags, mode_t mode) {
  const open_how how{.flags = static_cast<unsigned>(flags | O_CLOEXEC),
                     .mode = mode,
                     .resolve = RESOLVE_BENEATH | RESOLVE_NO_SYMLINKS};
  Fd fd(static_cast<int>(::syscall(SYS_openat2, directory, path.c_str(), &how, sizeof how)));
  if (!fd) return FailErrno("cannot open {}", path);
  return fd;
}

Result<std::string> ReadAll(int fd, std::size_t limit) {
  std::string data;
  char block[16 * 1024];
  while (true) {
    const ssize_t count = ::read(fd, block, sizeof block);
    if (count == 0) return data;
    if (count < 0) {
      if (RetryAfterWaiting(fd, POLLIN)) continue;
      return FailErrno("cannot read");
    }
    // A large file's size is asked once, so that one past the limit is refused unread.
    const std::size_t rest = data.empty() && count == sizeof block ? BytesLeftIn(fd) : 0;
    if (data.size() + count + rest > limit) {
      return Failure(Error{fmt::format("larger than the limit of {} bytes", limit), EFBIG});
    }
    if (rest > 0) data.reserve(count + rest);
    data.append(block, count);
  }
}

Result<std::string> ReadFile(const Path& path, std::size_t limit) {
  const Fd fd = CORDON_TRY(Open(path, O_RDONLY));
  auto data = ReadAll(fd.get(), limit);
  if (!data) data.error().message.insert(0, path.native() + ": ");
  return data;
}

Status WriteAll(int fd, std::string_view data) {
  while (!data.empty()) {
    const ssize_t count = ::write(fd, data.data(), data.size());
    if (count >= 0) {
      data.remove_prefix(count);
    } else if (!RetryAfterWaiting(fd, POLLOUT)) {
      return FailErrno("cannot write");
    }
  }
  return {};
}

Status WriteFile(const Path& path, std::string_view data, mode_t mode) {
  const Fd fd = CORDON_TRY(Open(path, O_WRONLY | O_CREAT | O_TRUNC, mode));
  if (const Status written = WriteAll(fd.get(), data); !written) {
    return FailCode(written.error().code, fmt::format("cannot write {}", path));
  }
  return {};
}

Status ReplaceFile(const Path& path, std::string_view data, mode_t mode) {
  const Path draft = fmt::format("{}.{}.new", path, ::gettid());
  Status status = WriteFile(draft, data, mode);
  if (status && ::rename(draft.c_str(), path.c_str()) != 0) {
    status = FailErrno("cannot replace {}", path);
  }
  if (!status) ::unlink(draft.c_str());
  return status;
}

Result<Fd> MemoryFile(std::string_view content) {
  Fd fd(::memfd_create("cordon", MFD_CLOEXEC));
  if (!fd) return FailErrno("cannot make a file in memory");
  CORDON_TRY(WriteAll(fd.get(), content));
  ::lseek(fd.get(), 0, SEEK_SET);
  return fd;
}

Status MakeDirectories(const Path& path, mode_t mode) {
  if (::mkdir(path.c_str(), mode) == 0 || errno == EEXIST) return {};
  if (errno == ENOENT && path.has_relative_path() && path.has_parent_path()) {
    CORDON_TRY(MakeDirectories(path.parent_path(), mode));
    if (::mkdir(path.c_str(), mode) == 0 || errno == EEXIST) return {};
  }
  return FailErrno("cannot make the directory {}", path);
}

bool IsWithin(const Path& path, const Path& ancestor) {
  const std::string_view whole = path.native();
  const std::string_view prefix = ancestor.native();
  return !prefix.empty() && whole.starts_with(prefix) &&
         (whole.size() == prefix.size() || prefix.ends_with('/') || whole[prefix.size()] == '/');
}

}  // namespace cordon
