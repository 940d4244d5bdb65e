#include "network.h"

#include <net/if.h>
#include <netinet/in.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <algorithm>
#include <array>

#include "cordon/base/channel.h"
#include "cordon/base/ip_address.h"
#include "cordon/sandbox/sandbox.h"
#include "kernel.h"
#include "namespaces.h"
#include "veth_link.h"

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

Result<Fd> ListenOnPath(const std::string& path) {
  sockaddr_un address{.sun_family = AF_UNIX};
  if (path.size() >= sizeof address.sun_path) return Fail("{} is too long for a socket", path);
  path.copy(address.sun_path, path.size());
  Fd socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (!socket ||
      ::bind(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      ::listen(socket.get(), SOMAXCONN) != 0) {
    return FailErrno("cannot listen on {}", path);
  }
  return socket;
}

Result<Fd> ListenOnPort(std::string_view address, std::uint16_t port, Transport transport) {
  return ListenOn(CORDON_TRY(IpAddress::Parse(address)), port,
                  transport == Transport::kUdp ? SOCK_DGRAM : SOCK_STREAM);
}

bool NeedsLink(const Plan& plan) {
  return std::ranges::any_of(plan.listeners, [](const Listener& listener) {
    return std::holds_alternative<RemoteListener>(listener.address);
  });
}

}  // namespace

Status Network::Begin(int proc) {
  current_ = CORDON_TRY(Unshare(proc, CLONE_NEWNET, "net"));
  return RaiseLoopback();
}

Result<Attached> Network::Complete(int proc, const Plan& plan) {
  std::optional<VethLink> link;
  if (NeedsLink(plan)) {
    link = CORDON_TRY(VethLink::FromFarSide(proc, plan.remote_addresses));
    for (const Listener& listener : plan.listeners) {
      const auto* remote = std::get_if<RemoteListener>(&listener.address);
      if (remote == nullptr) continue;
      remote_listeners_[listener.name] = CORDON_TRY(
          ListenOnPort(link->has_v6() ? "::" : "0.0.0.0", remote->port, remote->transport));
    }
    CORDON_TRY(Begin(proc));
    CORDON_TRY(link->Join());
  }
  Attached attached = current_;
  attached.detail +=
      link ? ", loopback and a veth link to the supervisor's sockets" : ", loopback only";
  if (!WriteSetting(proc, "sys/net/ipv4/ip_unprivileged_port_start", "0")) {
    attached.detail += "; ports below 1024 cannot be bound, since /proc/sys cannot be written";
  }
  return attached;
}

Result<Fd> Network::OpenListener(const Listener& listener) {
  if (const auto* local = std::get_if<UnixListener>(&listener.address)) {
    return ListenOnPath(local->path);
  }
  if (const auto* loopback = std::get_if<LoopbackListener>(&listener.address)) {
    return ListenOnPort(loopback->address, loopback->port, loopback->transport);
  }
  if (std::holds_alternative<RemoteListener>(listener.address)) {
    return std::move(remote_listeners_[listener.name]);
  }
  auto [ours, theirs] = CORDON_TRY(MakeSocketPair(SOCK_STREAM));
  socket_requests_ = std::move(ours);
  return std::move(theirs);
}

Result<std::vector<Fd>> Network::OpenListeners(std::span<const Listener> listeners) {
  std::vector<Fd> sockets;
  for (const Listener& listener : listeners) sockets.push_back(CORDON_TRY(OpenListener(listener)));
  return sockets;
}

Status GiveSocket(int requests) {
  if (!CORDON_TRY(ReceiveMessage(requests))) return Fail("the supervisor wants no more sockets");
  const Fd socket(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  return socket ? SendMessage(requests, "", std::array{socket.get()}) : SendMessage(requests, "");
}

// The supervisor's loop waits here for pid 1, which a busy worker can delay. One socket is as good
// as another, so a late answer serves the next request.
Result<Fd> TakeSocket(int source) {
  constexpr timeval kPatience{.tv_sec = 2};
  for (const int option : {SO_SNDTIMEO, SO_RCVTIMEO}) {
    if (::setsockopt(source, SOL_SOCKET, option, &kPatience, sizeof kPatience) != 0) {
      return FailErrno("cannot limit the wait for a socket");
    }
  }
  CORDON_TRY(SendMessage(source, ""));
  std::optional<Message> reply = CORDON_TRY(ReceiveMessage(source));
  if (!reply || reply->descriptors.empty()) return Fail("the sandbox gave no socket");
  return std::move(reply->descriptors.front());
}

}  // namespace cordon::sandbox
