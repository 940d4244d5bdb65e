#include "warden/address.h"

#include <arpa/inet.h>
#include <netinet/in.h>

#include <cstddef>

namespace cordon::sandbox::warden {
namespace {

template <typename T>
T FromBytes(std::string_view bytes) {
  T value{};
  bytes.copy(reinterpret_cast<char*>(&value), sizeof value);
  return value;
}

template <typename T>
std::string ToBytes(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

}  // namespace

int BindTo(int socket, const std::string& address) {
  return ::bind(socket, reinterpret_cast<const sockaddr*>(address.data()),
                static_cast<socklen_t>(address.size()));
}

int ConnectTo(int socket, const std::string& address) {
  return ::connect(socket, reinterpret_cast<const sockaddr*>(address.data()),
                   static_cast<socklen_t>(address.size()));
}

std::optional<Endpoint> ParseEndpoint(int family, std::string_view bytes) {
  const auto v4 = FromBytes<sockaddr_in>(bytes);
  const auto v6 = FromBytes<sockaddr_in6>(bytes);
  const bool is_v4 = family == AF_INET;
  const std::size_t least = is_v4 ? sizeof v4 : offsetof(sockaddr_in6, sin6_scope_id);
  char text[INET6_ADDRSTRLEN];
  if ((!is_v4 && family != AF_INET6) || std::cmp_not_equal(v4.sin_family, family) ||
      bytes.size() < least ||
      ::inet_ntop(family, is_v4 ? static_cast<const void*>(&v4.sin_addr) : &v6.sin6_addr, text,
                  sizeof text) == nullptr) {
    return std::nullopt;
  }
  return Endpoint{*IpAddress::Parse(text), ntohs(v4.sin_port)};
}

std::string FormatEndpoint(int family, const Endpoint& endpoint) {
  const std::uint16_t port = htons(endpoint.port);
  std::string address(endpoint.address.bytes());
  if (family == AF_INET) return ToBytes(sockaddr_in{AF_INET, port, FromBytes<in_addr>(address)});
  if (endpoint.address.is_v4()) address.insert(0, std::string(10, '\0') + "\xff\xff");
  return ToBytes(sockaddr_in6{AF_INET6, port, 0, FromBytes<in6_addr>(address)});
}

std::optional<Endpoint> LocalEndpoint(int socket) {
  sockaddr_in6 name{};
  socklen_t size = sizeof name;
  ::getsockname(socket, reinterpret_cast<sockaddr*>(&name), &size);
  return ParseEndpoint(name.sin6_family, ToBytes(name));
}

std::uint16_t PortOf(int socket) {
  const std::optional<Endpoint> place = LocalEndpoint(socket);
  return place ? place->port : 0;
}

std::string ParseUnixName(std::string_view bytes) {
  if (bytes.size() <= sizeof(sa_family_t) || FromBytes<sa_family_t>(bytes) != AF_UNIX) return {};
  bytes.remove_prefix(sizeof(sa_family_t));
  return std::string(bytes.front() == '\0' ? bytes : bytes.substr(0, bytes.find('\0')));
}

std::string FormatUnixName(std::string_view name) {
  return ToBytes(sa_family_t{AF_UNIX}).append(name);
}

}  // namespace cordon::sandbox::warden
