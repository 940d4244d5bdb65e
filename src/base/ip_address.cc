#include "cordon/base/ip_address.h"

#include <arpa/inet.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <cstring>

namespace cordon {

Result<IpAddress> IpAddress::Parse(std::string_view text) {
  const std::string terminated(text);
  in6_addr v6{};
  const char* const bytes = reinterpret_cast<const char*>(&v6);
  if (terminated.find('\0') == std::string::npos) {
    if (::inet_pton(AF_INET, terminated.c_str(), &v6) == 1) return IpAddress({bytes, 4});
    if (::inet_pton(AF_INET6, terminated.c_str(), &v6) == 1) {
      return IN6_IS_ADDR_V4MAPPED(&v6) ? IpAddress({bytes + 12, 4}) : IpAddress({bytes, 16});
    }
  }
  return Fail("\"{}\" is not an IP address", text);
}

IpAddress IpAddress::V4(std::uint32_t host_order) {
  const std::uint32_t network_order = htonl(host_order);
  return IpAddress({reinterpret_cast<const char*>(&network_order), sizeof network_order});
}

int IpAddress::family() const {
  return is_v4() ? AF_INET : AF_INET6;
}

std::string IpAddress::ToString() const {
  char text[INET6_ADDRSTRLEN];
  return ::inet_ntop(family(), bytes_.data(), text, sizeof text);
}

bool IpAddress::IsIn(const IpAddress& network, int prefix_bits) const {
  if (bits() != network.bits()) return false;
  for (int bit = 0; bit < prefix_bits; ++bit) {
    if (((bytes_[bit / 8] ^ network.bytes_[bit / 8]) & (0x80 >> (bit % 8))) != 0) return false;
  }
  return true;
}

bool IpAddress::IsLoopback() const {
  return IsIn(V4(INADDR_LOOPBACK), 8) || *this == Parse("::1");
}

Result<Fd> ListenOn(const IpAddress& address, std::uint16_t port, int type) {
  sockaddr_in v4{.sin_family = AF_INET, .sin_port = htons(port)};
  sockaddr_in6 v6{.sin6_family = AF_INET6, .sin6_port = htons(port)};
  std::memcpy(address.is_v4() ? static_cast<void*>(&v4.sin_addr) : &v6.sin6_addr,
              address.bytes().data(), address.bytes().size());
  const auto* name = address.is_v4() ? reinterpret_cast<const sockaddr*>(&v4)
                                     : reinterpret_cast<const sockaddr*>(&v6);
  const bool stream = type == SOCK_STREAM;
  // For a stream this only forgives an earlier run's closed connections. For datagrams it would
  // share the port.
  const int reuse = stream ? 1 : 0;
  Fd socket(::socket(address.family(), type | SOCK_CLOEXEC, 0));
  if (!socket || ::setsockopt(socket.get(), SOL_SOCKET, SO_REUSEADDR, &reuse, sizeof reuse) != 0 ||
      ::bind(socket.get(), name, address.is_v4() ? sizeof v4 : sizeof v6) != 0 ||
      (stream && ::listen(socket.get(), SOMAXCONN) != 0)) {
    return FailErrno("cannot listen on port {} of {}", port, address.ToString());
  }
  return socket;
}

}  // namespace cordon
