#include "warden/sockets.h"

#include <netinet/in.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <fstream>
#include <sstream>
#include <system_error>
#include <thread>

#include "kernel.h"

namespace cordon::sandbox::warden {
namespace {

// Nothing tells the broker when the worker closes a socket that it never used, so the oldest go.
constexpr std::size_t kMaxHeldSockets = 512;
constexpr std::size_t kMaxServersOfAPort = 256;
constexpr std::size_t kMaxSocketFiles = 100'000;
constexpr int kMaxWaitingConnections = 256;
constexpr int kSocketFlags = SOCK_NONBLOCK | SOCK_CLOEXEC;

Result<std::string> AddressIn(const Call& call) {
  const auto size = static_cast<unsigned>(call.integer(2));
  if (size > sizeof(sockaddr_storage)) return Errno(EINVAL);
  return call.Bytes(1, size);
}

// The inodes of all the host's sockets that listen on a port. The kernel lists listeners first.
std::vector<ino_t> ListenersOn(std::uint16_t port) {
  const std::string suffix = fmt::format(":{:04X}", port);
  std::vector<ino_t> inodes;
  for (const char* table : {"/proc/net/tcp", "/proc/net/tcp6"}) {
    std::ifstream rows(table);
    std::string row;
    std::getline(rows, row);
    while (std::getline(rows, row)) {
      std::istringstream words(row);
      std::array<std::string, 10> columns;
      for (std::string& column : columns) words >> column;
      if (columns[3] != "0A") break;
      if (columns[1].ends_with(suffix)) inodes.push_back(NumberAfter(columns[9], ""));
    }
  }
  return inodes;
}

Result<mode_t> UmaskOf(pid_t thread) {
  const std::string status =
      CORDON_TRY(ReadSetting(AT_FDCWD, fmt::format("/proc/{}/status", thread)));
  // The digits are octal.
  const std::uint64_t digits = NumberAfter(status, "\nUmask:");
  return static_cast<mode_t>((digits / 100 * 64) + (digits / 10 % 10 * 8) + (digits % 10));
}

}  // namespace

Sockets::Sockets(Doors doors, const Plan& plan)
    : doors_(std::move(doors)),
      abstract_prefix_(fmt::format("{}{}/", '\0',
                                   plan.staging.filename().native() + std::to_string(::getpid()))) {
  for (const Mount& mount : plan.mounts) {
    const auto* bind = std::get_if<Bind>(&mount.what);
    struct stat status{};
    if (bind != nullptr && bind->access == Access::kWritable &&
        ::lstat(bind->source.c_str(), &status) == 0 && S_ISSOCK(status.st_mode)) {
      socket_files_.insert(Identify(status));
    }
  }
}

Sockets::SocketFile Sockets::Identify(const struct stat& status) {
  return {status.st_dev, status.st_ino, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
}

Result<Reply> Sockets::ServeSocket(const Call& call) {
  const int family = call.integer(0);
  const int type = call.integer(1) & ~kSocketFlags;
  const int protocol = call.integer(2);
  // A datagram needs no connection, and MPTCP opens further ones by itself.
  const bool stream = family == AF_UNIX
                          ? type == SOCK_STREAM || type == SOCK_SEQPACKET
                          : type == SOCK_STREAM && (protocol == 0 || protocol == IPPROTO_TCP);
  if (!stream) return Errno(EPROTONOSUPPORT);
  Fd socket(::socket(family, call.integer(1), protocol));
  // Whatever it is bound to, no other interface then reaches it. Undoing this takes CAP_NET_RAW.
  if (!socket || (family != AF_UNIX &&
                  ::setsockopt(socket.get(), SOL_SOCKET, SO_BINDTODEVICE, "lo", 2) != 0)) {
    return Errno(errno);
  }
  const ino_t inode = CORDON_TRY(StatusOf(socket.get())).st_ino;
  Fd copy = CORDON_TRY(Duplicate(socket.get()));
  if (held_.size() == kMaxHeldSockets) held_.pop_front();
  held_.push_back({inode, std::move(copy), family});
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

Result<std::deque<Sockets::Held>::iterator> Sockets::FindHeld(const Call& call) {
  struct stat status{};
  if (call.integer(0) < 0 || ::stat(call.Descriptor(call.integer(0)).c_str(), &status) != 0) {
    return Errno(EBADF);
  }
  if (!S_ISSOCK(status.st_mode)) return Errno(ENOTSOCK);
  return std::ranges::find(held_, status.st_ino, &Held::inode);
}

// No bind needs refusing: a port is on loopback alone, and Landlock says where a path may be. The
// broker binds so as to know what is the worker's.
Result<Reply> Sockets::ServeBind(const Call& call) {
  const auto held = CORDON_TRY(FindHeld(call));
  if (held == held_.end()) return LeaveToKernel();
  const int socket = held->socket.get();
  std::string address = CORDON_TRY(AddressIn(call));
  if (held->family != AF_UNIX) return BindPort(socket, held->family, address);
  const std::string name = ParseUnixName(address);
  if (name.starts_with('\0')) {
    address = FormatUnixName(abstract_prefix_ + name.substr(1));
  } else if (!name.empty()) {
    return BindPath(call, socket, name);
  }
  return OutcomeOf(BindTo(socket, address));
}

Result<Reply> Sockets::BindPort(int socket, int family, const std::string& address) {
  // Programs find a free port by binding and closing a socket, whose copy here would still hold it.
  const std::uint16_t port =
      ParseEndpoint(family, address).value_or(Endpoint{IpAddress::V4(0)}).port;
  Result<Reply> bound = OutcomeOf(BindTo(socket, address));
  if (bound || bound.error().code != EADDRINUSE || port == 0) return bound;
  std::erase_if(held_, [&](const Held& other) {
    return other.family != AF_UNIX && other.socket.get() != socket &&
           PortOf(other.socket.get()) == port;
  });
  return OutcomeOf(BindTo(socket, address));
}

Result<Reply> Sockets::BindPath(const Call& call, int socket, const std::string& path) {
  if (socket_files_.size() == kMaxSocketFiles) return Errno(ENOBUFS);
  CORDON_TRY(OutcomeOf(::chdir(call.Descriptor(AT_FDCWD).c_str())));
  timespec before{};
  ::clock_gettime(CLOCK_REALTIME_COARSE, &before);
  const std::string address = FormatUnixName(path);
  const mode_t own_mask = ::umask(CORDON_TRY(UmaskOf(call.thread())));
  Result<Reply> bound = OutcomeOf(BindTo(socket, address));
  ::umask(own_mask);
  // The worker could have moved a socket of the host's there by now, which would be older.
  struct stat status{};
  if (bound && ::lstat(path.c_str(), &status) == 0 && S_ISSOCK(status.st_mode) &&
      std::tie(status.st_mtim.tv_sec, status.st_mtim.tv_nsec) >=
          std::tuple(before.tv_sec, status.st_mtim.tv_nsec == 0 ? 0 : before.tv_nsec)) {
    socket_files_.insert(Identify(status));
  }
  return bound;
}

Result<Reply> Sockets::ServeListen(const Call& call) {
  const auto held = CORDON_TRY(FindHeld(call));
  if (held == held_.end()) return LeaveToKernel();
  CORDON_TRY(OutcomeOf(::listen(held->socket.get(), call.integer(1))));
  if (held->family != AF_UNIX) {
    std::deque<ino_t>& servers = servers_[PortOf(held->socket.get())];
    if (servers.size() == kMaxServersOfAPort) servers.pop_front();
    servers.push_back(held->inode);
  }
  held_.erase(held);
  return Reply{};
}

// Asked anew each time: the worker's server may have gone, and one of the host's taken the port.
bool Sockets::OnlyWorkerListensOn(std::uint16_t port) const {
  const auto own = servers_.find(port);
  if (own == servers_.end()) return false;
  const std::vector<ino_t> listeners = ListenersOn(port);
  return !listeners.empty() && std::ranges::all_of(listeners, [&](ino_t inode) {
    return std::ranges::count(own->second, inode) != 0;
  });
}

Result<Sockets::Route> Sockets::RouteToPort(const Held& held, const std::string& address) const {
  std::optional<Endpoint> wanted = ParseEndpoint(held.family, address);
  if (!wanted) return Errno(EAFNOSUPPORT);
  if (const std::optional<Endpoint> door = doors_.Find(*wanted)) {
    CORDON_TRY(doors_.AddPassword(held.socket.get()));
    return Route{FormatEndpoint(held.family, *door)};
  }
  if (!wanted->address.IsLoopback()) return Errno(ENETUNREACH);
  if (!OnlyWorkerListensOn(wanted->port)) return Errno(ECONNREFUSED);
  // Other addresses of 127/8 can be redirected, as Docker does for its name server.
  if (wanted->address.is_v4()) wanted->address = IpAddress::V4(INADDR_LOOPBACK);
  return Route{FormatEndpoint(held.family, *wanted)};
}

Result<Sockets::Route> Sockets::RouteToName(const Call& call, const std::string& name) const {
  if (name.empty()) return Errno(EINVAL);
  if (name.starts_with(abstract_prefix_)) return Route{FormatUnixName(name)};
  if (name.starts_with('\0')) return Route{FormatUnixName(abstract_prefix_ + name.substr(1))};
  const std::optional<Path> door = doors_.Find(name);
  Fd file = CORDON_TRY(door ? Open(*door, O_PATH) : call.Find(AT_FDCWD, name, 0));
  if (!door && !socket_files_.contains(Identify(CORDON_TRY(StatusOf(file.get()))))) {
    return Errno(ECONNREFUSED);
  }
  std::string address = FormatUnixName(NameOfOwn(file.get()));
  return Route{std::move(address), std::move(file)};
}

Result<Reply> Sockets::ServeConnect(const Call& call) {
  const auto held = CORDON_TRY(FindHeld(call));
  if (held == held_.end()) return Errno(EISCONN);
  const std::string address = CORDON_TRY(AddressIn(call));
  Route route = CORDON_TRY(held->family == AF_UNIX ? RouteToName(call, ParseUnixName(address))
                                                   : RouteToPort(*held, address));
  if (connecting_ >= kMaxWaitingConnections) return Errno(EAGAIN);
  // A server whose queue is full keeps the call waiting, and may itself be waiting for the broker.
  const auto connect = [this, call](Fd socket, const Route& to) {
    const auto outcome = OutcomeOf(ConnectTo(socket.get(), to.address));
    socket.Reset();
    call.Answer(outcome);
    --connecting_;
  };
  Fd socket = std::move(held->socket);
  held_.erase(held);
  try {
    std::thread(connect, std::move(socket), std::move(route)).detach();
  } catch (const std::system_error&) {
    return Errno(EAGAIN);
  }
  ++connecting_;
  return Reply{.deferred = true};
}

}  // namespace cordon::sandbox::warden
