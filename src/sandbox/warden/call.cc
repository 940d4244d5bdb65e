#include "warden/call.h"

#include <sys/ioctl.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstring>
#include <utility>

namespace cordon::sandbox::warden {
namespace {

iovec RemoteRange(std::uint64_t address, std::size_t size) {
  return {reinterpret_cast<void*>(address), size};  // NOLINT(performance-no-int-to-ptr)
}

bool CopyFrom(pid_t process, std::uint64_t address, void* data, std::size_t size) {
  const iovec local{data, size};
  const iovec remote = RemoteRange(address, size);
  return std::cmp_equal(::process_vm_readv(process, &local, 1, &remote, 1, 0), size);
}

}  // namespace

Result<Reply> OutcomeOf(long returned) {
  if (returned < 0) return Errno(errno);
  return Reply{};
}

Result<Call> Call::Receive(int listener) {
  Call call;
  call.listener_ = listener;
  if (::ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &call.notice_) != 0) return Errno(errno);
  return call;
}

Result<std::string> Call::Bytes(int index, std::size_t size) const {
  std::string bytes(size, '\0');
  if (!CopyFrom(thread(), argument(index), bytes.data(), size)) return Errno(EFAULT);
  return bytes;
}

Result<std::string> Call::Text(int index) const {
  // An aligned piece never runs into the next page, which may not be mapped.
  std::array<char, 512> piece;
  std::string text;
  while (text.size() < PATH_MAX) {
    const std::uint64_t address = argument(index) + text.size();
    const std::size_t size = piece.size() - (address % piece.size());
    if (!CopyFrom(thread(), address, piece.data(), size)) return Errno(EFAULT);
    const std::size_t length = ::strnlen(piece.data(), size);
    text.append(piece.data(), length);
    if (length < size) return text;
  }
  return Errno(ENAMETOOLONG);
}

Status Call::Store(int index, const void* data, std::size_t size) const {
  // A thread that has left the call may use the memory for something else.
  if (::ioctl(listener_, SECCOMP_IOCTL_NOTIF_ID_VALID, &notice_.id) != 0) return Errno(EINTR);
  const iovec local{const_cast<void*>(data), size};
  const iovec remote = RemoteRange(argument(index), size);
  if (std::cmp_equal(::process_vm_writev(thread(), &local, 1, &remote, 1, 0), size)) return {};
  return Errno(EFAULT);
}

std::string Call::Descriptor(int fd) const {
  return fd == AT_FDCWD ? fmt::format("/proc/{}/cwd", thread())
                        : fmt::format("/proc/{}/fd/{}", thread(), fd);
}

Result<Fd> Call::Find(int directory, std::string_view path, int flags) const {
  const int how = O_PATH | ((flags & AT_SYMLINK_NOFOLLOW) != 0 ? O_NOFOLLOW : 0);
  // These would otherwise mean the broker. The C library changes a mode by way of the first.
  for (const std::string_view own : {"/proc/self/fd", "/proc/thread-self/fd", "/dev/fd"}) {
    if (!StartsAt(path, own)) continue;
    return Open(fmt::format("/proc/{}/fd{}", thread(), path.substr(own.size())), how);
  }
  if (path.starts_with('/')) return Open(path, how);
  if (path.empty() && (flags & AT_EMPTY_PATH) == 0) return Errno(ENOENT);
  Result<Fd> start = Open(Descriptor(directory), O_PATH);
  if (!start) return Errno(start.error().code == ENOENT ? EBADF : start.error().code);
  return path.empty() ? std::move(start) : OpenAt(start->get(), path, how);
}

Result<int> Call::AddDescriptor(int fd, bool close_on_exec, unsigned flags) const {
  const seccomp_notif_addfd request{.id = notice_.id,
                                    .flags = flags,
                                    .srcfd = static_cast<std::uint32_t>(fd),
                                    .newfd_flags = close_on_exec ? O_CLOEXEC : 0U};
  const int number = ::ioctl(listener_, SECCOMP_IOCTL_NOTIF_ADDFD, &request);
  if (number < 0) return Errno(errno);
  return number;
}

Result<int> Call::Give(int fd, bool close_on_exec) const {
  return AddDescriptor(fd, close_on_exec, 0);
}

void Call::Answer(const Result<Reply>& reply) const {
  seccomp_notif_resp response{.id = notice_.id};
  if (!reply) {
    response.error = -(reply.error().code != 0 ? reply.error().code : EIO);
  } else if (reply->deferred) {
    return;
  } else if (reply->descriptor) {
    const Result<int> sent =
        AddDescriptor(reply->descriptor.get(), reply->close_on_exec, SECCOMP_ADDFD_FLAG_SEND);
    if (sent) return;
    response.error = -sent.error().code;
  } else if (reply->left_to_kernel) {
    response.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
  }
  ::ioctl(listener_, SECCOMP_IOCTL_NOTIF_SEND, &response);  // fails if the caller was killed
}

std::string NameOfOwn(int fd) {
  return fmt::format("/proc/self/fd/{}", fd);
}

bool StartsAt(std::string_view path, std::string_view directory) {
  return path.starts_with(directory) &&
         (path.size() == directory.size() || path[directory.size()] == '/');
}

Status CheckMemoryAccess(pid_t process) {
  static constexpr char kProbe = 1;
  char copy = 0;
  if (CopyFrom(process, reinterpret_cast<std::uintptr_t>(&kProbe), &copy, 1)) return {};
  return FailErrno(
      "cannot read the worker's memory, for which a container must allow process_vm_readv and "
      "kernel.yama.ptrace_scope be at most 1");
}

}  // namespace cordon::sandbox::warden
