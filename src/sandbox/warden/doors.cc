#include "warden/doors.h"

#include <netinet/in.h>
#include <netinet/ip.h>
#include <sys/random.h>

#include <algorithm>
#include <utility>

#include "cordon/sandbox/sandbox.h"
#include "warden/call.h"
#include "warden/staging.h"

namespace cordon::sandbox {
namespace warden {
namespace {

// A record-route option that is already full: eight bytes that need no privilege to send, and that
// the kernel leaves alone.
struct PasswordOption {
  std::array<std::uint8_t, 4> head = {IPOPT_NOP, IPOPT_RR, 11, 12};
  std::array<std::uint32_t, 2> password{};
};

// By way of the directory, since an address holds only 107 bytes.
Result<Fd> ListenInDirectory(const Path& path) {
  const Fd directory = CORDON_TRY(Open(path.parent_path(), O_PATH));
  const std::string name =
      FormatUnixName(NameOfOwn(directory.get()) + '/' + path.filename().native());
  Fd socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (!socket || BindTo(socket.get(), name) != 0 || ::listen(socket.get(), SOMAXCONN) != 0) {
    return FailErrno("cannot listen on {}", path);
  }
  return socket;
}

}  // namespace

Result<std::vector<Fd>> Doors::Open(const Plan& plan) {
  if (::getentropy(password_.data(), sizeof password_) != 0) return FailErrno("getentropy");
  std::vector<Fd> sockets;
  for (const auto& [name, address] : plan.listeners) {
    if (const auto* local = std::get_if<UnixListener>(&address)) {
      const Path& path = paths_[local->path] =
          Staging(plan).sockets / std::to_string(sockets.size());
      sockets.push_back(CORDON_TRY(ListenInDirectory(path)));
    } else if (const auto* near = std::get_if<LoopbackListener>(&address)) {
      sockets.push_back(CORDON_TRY(OpenPort(near->address.c_str(), near->port, near->transport)));
    } else if (const auto* far = std::get_if<RemoteListener>(&address)) {
      sockets.push_back(CORDON_TRY(OpenPort(kRemoteRouter, far->port, far->transport)));
    } else {
      return Fail("the listener \"{}\" needs a network namespace", name);
    }
  }
  return sockets;
}

Result<Fd> Doors::OpenPort(const char* address, std::uint16_t port, Transport transport) {
  if (transport != Transport::kTcp) return Fail("a UDP listener needs a network namespace");
  const IpAddress loopback = IpAddress::V4(INADDR_LOOPBACK);
  Fd socket(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (!socket) return FailErrno("cannot make a socket");
  CORDON_TRY(AddPassword(socket.get()));
  const std::string name = FormatEndpoint(AF_INET, {loopback, 0});
  if (BindTo(socket.get(), name) != 0 || ::listen(socket.get(), SOMAXCONN) != 0) {
    return FailErrno("cannot listen on the loopback interface, which must be up");
  }
  const Endpoint planned{CORDON_TRY(IpAddress::Parse(address)), port};
  ports_.emplace_back(planned, Endpoint{loopback, PortOf(socket.get())});
  return socket;
}

std::optional<Endpoint> Doors::Find(const Endpoint& planned) const {
  const auto door = std::ranges::find(ports_, planned, &std::pair<Endpoint, Endpoint>::first);
  return door == ports_.end() ? std::nullopt : std::optional(door->second);
}

std::optional<Path> Doors::Find(const std::string& planned) const {
  const auto door = paths_.find(planned);
  return door == paths_.end() ? std::nullopt : std::optional(door->second);
}

Status Doors::AddPassword(int socket) const {
  const PasswordOption option{.password = password_};
  if (::setsockopt(socket, IPPROTO_IP, IP_OPTIONS, &option, sizeof option) != 0) {
    return FailErrno("cannot set IP_OPTIONS");
  }
  return {};
}

}  // namespace warden

// A listener's own options are never sent. An accepted socket has those of the peer's first packet.
bool ComesFromWorker(int listener, int connection) {
  const auto options_of = [](int socket) {
    std::string options(MAX_IPOPTLEN, '\0');
    socklen_t size = MAX_IPOPTLEN;
    if (::getsockopt(socket, IPPROTO_IP, IP_OPTIONS, options.data(), &size) != 0) size = 0;
    return options.substr(0, size);
  };
  const std::string expected = options_of(listener);
  // The kernel moves the padding.
  return expected.empty() || options_of(connection).starts_with(expected.substr(1));
}

}  // namespace cordon::sandbox
