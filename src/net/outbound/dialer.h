#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <string>

#include "outbound/http_connection.h"
#include "outbound/settings.h"

namespace cordon::net {

// Opens Cordon's connections to other hosts, through the operator's proxy where one applies, and
// keeps finished ones for the next request.
class Dialer {
 public:
  Dialer(asio::io_context& io, OutboundSettings settings);

  // A kept connection to the URL's origin, or else one that is not yet open. The caller sets its
  // deadline, which then covers resolving and connecting too.
  std::shared_ptr<HttpConnection> Take(const Url& url);
  // Keeps the connection if it can carry another request.
  void Keep(const Url& url, std::shared_ptr<HttpConnection> connection);

  // Does nothing to a connection that is open.
  Async<Status> Open(HttpConnection& connection, const Url& url);
  // Sends on an open connection, and reads the response as far as its body.
  Async<Result<Head>> Send(HttpConnection& connection, const Request& request) const;

 private:
  struct Kept {
    std::shared_ptr<HttpConnection> connection;
    std::chrono::steady_clock::time_point since;
  };

  asio::io_context& io_;
  OutboundSettings settings_;
  Trust trust_;  // loaded for the first TLS connection
  std::multimap<std::string, Kept> kept_;
};

// Connects to `proxy` and has it open a tunnel to `endpoint`, which is "host:port". An error's code
// is EPERM if the proxy will not.
Async<Status> OpenTunnel(HttpConnection& connection, Url proxy, std::string endpoint);

}  // namespace cordon::net
