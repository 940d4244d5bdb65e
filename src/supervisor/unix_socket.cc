#include "unix_socket.h"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

namespace cordon::supervisor {
namespace {

struct UnixAddress {
  sockaddr_un address{.sun_family = AF_UNIX};
  Fd directory;

  const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&address); }
};

// An address holds 107 bytes, so a longer path is reached through its directory's descriptor.
Result<UnixAddress> AddressOf(const Path& path) {
  UnixAddress result;
  std::string name = path;
  if (name.size() >= sizeof result.address.sun_path) {
    result.directory = CORDON_TRY(Open(path.parent_path(), O_PATH | O_DIRECTORY));
    name = fmt::format("/proc/self/fd/{}/{}", result.directory.get(), path.filename());
  }
  name.copy(result.address.sun_path, sizeof result.address.sun_path - 1);
  return result;
}

Result<Fd> UnixSocket() {
  Fd socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (!socket) return FailErrno("cannot make a socket");
  return socket;
}

}  // namespace

Result<Fd> ListenAt(const Path& path) {
  const UnixAddress address = CORDON_TRY(AddressOf(path));
  Fd socket = CORDON_TRY(UnixSocket());
  if (::bind(socket.get(), address.get(), sizeof address.address) != 0 ||
      ::listen(socket.get(), SOMAXCONN) != 0) {
    return FailErrno("cannot listen at {}", path);
  }
  return socket;
}

Result<Fd> ConnectTo(const Path& path, std::chrono::seconds patience) {
  const UnixAddress address = CORDON_TRY(AddressOf(path));
  Fd socket = CORDON_TRY(UnixSocket());
  CORDON_TRY(SetPatience(socket.get(), patience));
  if (TEMP_FAILURE_RETRY(::connect(socket.get(), address.get(), sizeof address.address)) != 0) {
    return FailErrno("cannot connect to {}", path);
  }
  return socket;
}

Status SetPatience(int socket, std::chrono::seconds patience) {
  const timeval limit{.tv_sec = patience.count()};
  for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO}) {
    if (::setsockopt(socket, SOL_SOCKET, option, &limit, sizeof limit) != 0) {
      return FailErrno("cannot set a socket's timeout");
    }
  }
  return {};
}

}  // namespace cordon::supervisor
