#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>

#include "cordon/base/clock.h"
#include "outbound/async.h"
#include "outbound/resolver.h"
#include "outbound/trust.h"

namespace cordon::net {

// A TCP connection, with or without TLS, that can be ended at any stage. It keeps Asio's stream
// templates in one file. It must outlive its operations.
class Connection {
 public:
  explicit Connection(asio::io_context& io);
  ~Connection();

  // For the side that accepted.
  void Adopt(asio::ip::tcp::socket socket);

  Async<Status> Connect(std::string host, std::uint16_t port);
  Async<Status> Connect(Addresses addresses, std::uint16_t port);
  // Fails unless the peer's certificate is trusted and names `host`.
  Async<Status> StartTls(Trust trust, std::string host);

  // 0 once the peer has closed.
  Async<Result<std::size_t>> Read(std::span<char> buffer);
  Async<Status> Write(std::string_view data);

  // Ends the connection. What is in progress, and whatever is tried later, fails with `reason`.
  void Abort(Error reason);
  // Aborts with ETIMEDOUT after that long, in place of any earlier deadline.
  void ExpireAfter(Duration time);
  void ExpireNever();

  // Whether it is connected, and the peer has neither closed nor sent anything unread.
  bool IsQuiet();
  // Whether the peer has closed, or this side has.
  bool HasEnded();

  // For waiting on, and for taking over when there is no TLS.
  asio::ip::tcp::socket& socket() { return socket_; }

 private:
  struct Tls;

  Failure Fault(const boost::system::error_code& error, std::string_view doing) const;

  asio::ip::tcp::socket socket_;
  std::unique_ptr<Tls> tls_;
  Resolver resolver_;
  // Shared, so that an expiry already queued can tell whether the connection is still there.
  std::shared_ptr<asio::steady_timer> deadline_;
  std::optional<Error> aborted_;
};

}  // namespace cordon::net
