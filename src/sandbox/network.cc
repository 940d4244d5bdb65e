#include "network.h"

#include <net/if.h>
#include <netinet/in.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "kernel.h"
#include "namespaces.h"

namespace cordon::sandbox {
namespace {

Status RaiseLoopback() {
  const Fd socket(::socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  ifreq request{.ifr_ifrn = {"lo"}};
  if (!socket || ::ioctl(socket.get(), SIOCGIFFLAGS, &request) != 0) {
    return FailErrno("cannot find the loopback interface");
  }
  if ((request.ifr_flags & IFF_UP) != 0) return {};  // gVisor, which refuses to raise it again
  request.ifr_flags |= IFF_UP;
  if (::ioctl(socket.get(), SIOCSIFFLAGS, &request) != 0) {
    return Failure(ExplainRefusal(FailErrno("cannot raise the loopback interface").value()));
  }
  return {};
}

template <typename Address>
Result<Fd> ListenAt(int family, const Address& address, std::string_view shown) {
  Fd socket(::socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (!socket ||
      ::bind(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      ::listen(socket.get(), SOMAXCONN) != 0) {
    return FailErrno("cannot listen on {}", shown);
  }
  return socket;
}

Result<Fd> OpenListener(const UnixListener& listener) {
  sockaddr_un address{.sun_family = AF_UNIX};
  const std::string& path = listener.path.native();
  if (path.size() >= sizeof address.sun_path) return Fail("{} is too long for a socket", path);
  path.copy(address.sun_path, path.size());
  return ListenAt(AF_UNIX, address, path);
}

Result<Fd> OpenListener(const LoopbackListener& listener) {
  const sockaddr_in address{.sin_family = AF_INET,
                            .sin_port = htons(listener.port),
                            .sin_addr = {htonl(INADDR_LOOPBACK)}};
  return ListenAt(AF_INET, address, fmt::format("127.0.0.1:{}", listener.port));
}

}  // namespace

Result<Attached> UnshareNetwork(int proc) {
  Attached attached = CORDON_TRY(Unshare(proc, CLONE_NEWNET, "net"));
  CORDON_TRY(RaiseLoopback());
  attached.detail += ", loopback only";
  if (!WriteSetting(proc, "sys/net/ipv4/ip_unprivileged_port_start", "0")) {
    attached.detail += "; ports below 1024 cannot be bound, since /proc/sys cannot be written";
  }
  return attached;
}

Result<std::vector<Fd>> OpenListeners(std::span<const Listener> listeners) {
  std::vector<Fd> sockets;
  for (const Listener& listener : listeners) {
    sockets.push_back(CORDON_TRY(
        std::visit([](const auto& address) { return OpenListener(address); }, listener.address)));
  }
  return sockets;
}

}  // namespace cordon::sandbox
