#include "warden/sockets.h"

#include <netinet/in.h>

#include <algorithm>
#include <system_error>
#include <thread>
#include <utility>

#include "kernel.h"

namespace cordon::sandbox::warden {
namespace {

// Nothing tells the broker when the worker closes a socket that it never used, so the oldest go.
constexpr std::size_t kMaxHeldSockets = 512;
constexpr int kMaxWaitingConnections = 256;
constexpr int kSocketFlags = SOCK_NONBLOCK | SOCK_CLOEXEC;

bool IsInternet(int family) {
  return family == AF_INET || family == AF_INET6;
}

// The address as the worker may have it: a wildcard or plain loopback. It is made anew, since a
// scope in it would move the socket to another interface.
Result<std::string> LoopbackAddress(int family, const std::string& address) {
  std::optional<Endpoint> place = ParseEndpoint(family, address);
  if (!place) return Errno(EAFNOSUPPORT);
  if (IsWildcard(place->address)) return FormatEndpoint(family, *place);
  if (!place->address.IsLoopback()) return Errno(EADDRNOTAVAIL);
  if (place->address.is_v4()) place->address = IpAddress::V4(INADDR_LOOPBACK);
  return FormatEndpoint(family, *place);
}

Result<std::string> AddressIn(const Call& call) {
  const auto size = static_cast<unsigned>(call.integer(2));
  if (size > sizeof(sockaddr_storage)) return Errno(EINVAL);
  return call.Bytes(1, size);
}

}  // namespace

Sockets::Sockets(Doors doors, const Plan& plan, std::vector<Path> writable)
    : doors_(std::move(doors)), names_(plan, std::move(writable)) {}

Result<Reply> Sockets::ServeSocket(const Call& call) {
  const int family = call.integer(0);
  const int type = call.integer(1) & ~kSocketFlags;
  const int protocol = call.integer(2);
  // A datagram needs no connection, and MPTCP opens further ones by itself.
  const bool stream = family == AF_UNIX
                          ? type == SOCK_STREAM || type == SOCK_SEQPACKET
                          : type == SOCK_STREAM && (protocol == 0 || protocol == IPPROTO_TCP);
  if (!stream && family != AF_NETLINK) return Errno(EPROTONOSUPPORT);
  Fd socket(::socket(family, call.integer(1), protocol));
  // Whatever it is bound to, no other interface then reaches it. Undoing this takes CAP_NET_RAW.
  if (!socket || (IsInternet(family) &&
                  ::setsockopt(socket.get(), SOL_SOCKET, SO_BINDTODEVICE, "lo", 2) != 0)) {
    return Errno(errno);
  }
  const ino_t inode = CORDON_TRY(StatusOf(socket.get())).st_ino;
  Fd copy = CORDON_TRY(Duplicate(socket.get()));
  Hold({inode, std::move(copy), family});
  return Reply{.descriptor = std::move(socket),
               .close_on_exec = (call.integer(1) & SOCK_CLOEXEC) != 0};
}

// One end of a datagram pair can send to any socket of the host's. A packet pair keeps message
// boundaries just as well, and cannot.
Result<Reply> Sockets::ServeDatagramPair(const Call& call) {
  const int flags = call.integer(1) & kSocketFlags;
  const auto [one, other] = CORDON_TRY(MakeSocketPair(SOCK_SEQPACKET | flags));
  const bool close_on_exec = (flags & SOCK_CLOEXEC) != 0;
  const int numbers[] = {CORDON_TRY(call.Give(one.get(), close_on_exec)),
                         CORDON_TRY(call.Give(other.get(), close_on_exec))};
  CORDON_TRY(call.Store(3, numbers, sizeof numbers));
  return Reply{};
}

Result<ino_t> Sockets::InodeIn(const Call& call) {
  struct stat status{};
  if (call.integer(0) < 0 || ::stat(call.Descriptor(call.integer(0)).c_str(), &status) != 0) {
    return Errno(EBADF);
  }
  if (!S_ISSOCK(status.st_mode)) return Errno(ENOTSOCK);
  return status.st_ino;
}

std::deque<Sockets::Held>::iterator Sockets::FindHeld(ino_t inode) {
  const std::scoped_lock lock(unconnected_mutex_);
  for (Held& held : std::exchange(unconnected_, {})) Hold(std::move(held));
  return std::ranges::find(held_, inode, &Held::inode);
}

void Sockets::Hold(Held held) {
  if (held_.size() == kMaxHeldSockets) held_.pop_front();
  held_.push_back(std::move(held));
}

Result<Reply> Sockets::ServeBind(const Call& call) {
  const auto held = FindHeld(CORDON_TRY(InodeIn(call)));
  if (held == held_.end()) return Errno(EINVAL);
  const int socket = held->socket.get();
  const std::string address = CORDON_TRY(AddressIn(call));
  if (IsInternet(held->family)) {
    return BindPort(socket, held->family, CORDON_TRY(LoopbackAddress(held->family, address)));
  }
  if (held->family == AF_NETLINK) {
    Result<Reply> bound = OutcomeOf(BindTo(socket, address));
    if (bound) held_.erase(held);
    return bound;
  }
  return names_.Bind(call, socket, address);
}

Result<Reply> Sockets::BindPort(int socket, int family, const std::string& address) {
  // Programs find a free port by binding and closing a socket, whose copy here would still hold it.
  const std::uint16_t port = ParseEndpoint(family, address)->port;
  Result<Reply> bound = OutcomeOf(BindTo(socket, address));
  if (bound || bound.error().code != EADDRINUSE || port == 0) return bound;
  std::erase_if(held_, [&](const Held& other) {
    return IsInternet(other.family) && other.socket.get() != socket &&
           PortOf(other.socket.get()) == port;
  });
  return OutcomeOf(BindTo(socket, address));
}

Result<Reply> Sockets::ServeListen(const Call& call) {
  const ino_t inode = CORDON_TRY(InodeIn(call));
  const auto held = FindHeld(inode);
  if (held == held_.end()) {
    if (std::ranges::count(listening_, inode) == 0) return Errno(EINVAL);
    return Reply{};
  }
  const int socket = held->socket.get();
  CORDON_TRY(OutcomeOf(::listen(socket, call.integer(1))));
  if (listening_.size() == kMaxHeldSockets) listening_.pop_front();
  listening_.push_back(inode);
  servers_.Add(socket, inode);
  held_.erase(held);
  return Reply{};
}

Result<Route> Sockets::RouteToPort(const Held& held, const std::string& address) const {
  std::optional<Endpoint> wanted = ParseEndpoint(held.family, address);
  if (!wanted) return Errno(EAFNOSUPPORT);
  const IpAddress loopback = *IpAddress::Parse(wanted->address.is_v4() ? "127.0.0.1" : "::1");
  if (IsWildcard(wanted->address)) wanted->address = loopback;
  if (const std::optional<Endpoint> door = doors_.Find(*wanted)) {
    CORDON_TRY(doors_.AddPassword(held.socket.get()));
    return Route{FormatEndpoint(held.family, *door)};
  }
  if (!wanted->address.IsLoopback()) return Errno(ENETUNREACH);
  // Other addresses of 127/8 can be redirected, as Docker does for its name server.
  wanted->address = loopback;
  if (!servers_.OneListensAt(*wanted)) return Errno(ECONNREFUSED);
  return Route{FormatEndpoint(held.family, *wanted)};
}

Result<Route> Sockets::RouteToName(const Call& call, const std::string& name) const {
  const std::optional<Path> door = doors_.Find(name);
  return door ? RouteToFile(CORDON_TRY(Open(*door, O_PATH))) : names_.Find(call, name);
}

Result<Reply> Sockets::ServeConnect(const Call& call) {
  const auto held = FindHeld(CORDON_TRY(InodeIn(call)));
  if (held == held_.end()) return Errno(EISCONN);
  const std::string address = CORDON_TRY(AddressIn(call));
  Route route = CORDON_TRY(held->family == AF_UNIX ? RouteToName(call, ParseUnixName(address))
                                                   : RouteToPort(*held, address));
  if (connecting_ >= kMaxWaitingConnections) return Errno(EAGAIN);
  Held taken = std::move(*held);
  held_.erase(held);
  // A server whose queue is full keeps the call waiting, and may itself be waiting for the broker.
  try {
    std::thread(&Sockets::Connect, this, call, std::move(taken), std::move(route)).detach();
  } catch (const std::system_error&) {
    return Errno(ENOBUFS);
  }
  ++connecting_;
  return Reply{.deferred = true};
}

void Sockets::Connect(const Call& call, Held held, const Route& route) {
  const Result<Reply> outcome = OutcomeOf(ConnectTo(held.socket.get(), route.address));
  if (outcome || outcome.error().code == EINPROGRESS) {
    held.socket.Reset();
  } else {
    const std::scoped_lock lock(unconnected_mutex_);
    unconnected_.push_back(std::move(held));
  }
  call.Answer(outcome);
  --connecting_;
}

}  // namespace cordon::sandbox::warden
