#include "warden/servers.h"

#include <netinet/in.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <sstream>
#include <vector>

#include "kernel.h"

namespace cordon::sandbox::warden {
namespace {

constexpr std::size_t kMaxServersOfAPort = 256;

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

}  // namespace

void Servers::Add(int socket, ino_t inode) {
  const std::optional<Endpoint> place = LocalEndpoint(socket);
  if (!place) return;
  int v6_only = 1;
  socklen_t size = sizeof v6_only;
  ::getsockopt(socket, IPPROTO_IPV6, IPV6_V6ONLY, &v6_only, &size);
  const bool v4 = place->address.is_v4();
  std::deque<Server>& servers = by_port_[place->port];
  if (servers.size() == kMaxServersOfAPort) servers.pop_front();
  servers.push_back({inode, v4 || (IsWildcard(place->address) && v6_only == 0), !v4});
}

// Asked anew each time, since the server may have gone. While it listens, the kernel lets no other
// socket have that place.
bool Servers::OneListensAt(const Endpoint& place) const {
  const auto own = by_port_.find(place.port);
  if (own == by_port_.end()) return false;
  const std::vector<ino_t> live = ListenersOn(place.port);
  return std::ranges::any_of(own->second, [&](const Server& server) {
    return (place.address.is_v4() ? server.v4 : server.v6) &&
           std::ranges::count(live, server.inode) != 0;
  });
}

}  // namespace cordon::sandbox::warden
