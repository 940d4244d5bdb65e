#pragma once

#include <sys/socket.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "cordon/base/fd.h"
#include "cordon/base/ip_address.h"

// Socket addresses, held as the bytes that bind and connect take.
namespace cordon::sandbox::warden {

struct Endpoint {
  IpAddress address;
  std::uint16_t port = 0;

  bool operator==(const Endpoint&) const = default;
};

// Where a connection is to go.
struct Route {
  std::string address;
  // The socket file that `address` leads to.
  Fd file;
};

// As bind and connect, with errno.
int BindTo(int socket, const std::string& address);
int ConnectTo(int socket, const std::string& address);

inline bool IsWildcard(const IpAddress& address) {
  return address.bytes().find_first_not_of('\0') == std::string_view::npos;
}

// Nothing unless it is a whole address of that family, which is one of IP's.
std::optional<Endpoint> ParseEndpoint(int family, std::string_view bytes);
std::string FormatEndpoint(int family, const Endpoint& endpoint);
std::optional<Endpoint> LocalEndpoint(int socket);
// The port that a socket is bound to, or 0.
std::uint16_t PortOf(int socket);

// A path, or an abstract name, which starts with a NUL. Empty if there is neither.
std::string ParseUnixName(std::string_view bytes);
std::string FormatUnixName(std::string_view name);

}  // namespace cordon::sandbox::warden
