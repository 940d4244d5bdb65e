#pragma once

#include <string>
#include <vector>

#include <boost/asio/ip/address.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>

#include "outbound/async.h"

namespace cordon::net {

using Addresses = std::vector<asio::ip::address>;

// Resolves one name at a time from /etc/hosts and the name servers of /etc/resolv.conf. A static
// program cannot use getaddrinfo, which loads the host's NSS modules.
class Resolver {
 public:
  explicit Resolver(asio::io_context& io) : events_(io) {}

  // Never empty, and in the order to try them. An address resolves to itself, with no query.
  Async<Result<Addresses>> Resolve(std::string host);

  // Makes the Resolve in progress fail.
  void Cancel();

 private:
  // An epoll set of the lookup's sockets and its timer.
  asio::posix::stream_descriptor events_;
};

}  // namespace cordon::net
