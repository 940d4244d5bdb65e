#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "cordon/base/clock.h"
#include "outbound/message.h"
#include "outbound/settings.h"

namespace boost::asio {
class io_context;  // NOLINT(readability-identifier-naming)
}

namespace cordon::net {

class Dialer;

struct ResponseBounds {
  Duration time;  // for everything, from resolving the name to the last byte
  std::size_t body_size = 0;
};

// Whole requests and whole responses, for callers that need neither streams nor Asio.
class HttpClient {
 public:
  HttpClient(boost::asio::io_context& io, OutboundSettings settings);

  // Calls `done` on the event loop, never before Fetch has returned, and even if this client has
  // gone. Requests do not wait for each other. One that meets a kept connection just as the server
  // closes it is sent again. An error's code is ETIMEDOUT when the time ran out, EFBIG for a body
  // past the bound, and EBADMSG for an answer that is not HTTP.
  void Fetch(Request request, ResponseBounds bounds, std::function<void(Result<Response>)> done);

 private:
  boost::asio::io_context& io_;
  std::shared_ptr<Dialer> dialer_;
};

}  // namespace cordon::net
