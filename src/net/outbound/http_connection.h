#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "outbound/connection.h"
#include "outbound/message.h"

namespace cordon::net {

// A connection from which HTTP/1.1 messages are read, in a fixed amount of memory. A message that
// cannot be parsed fails with EBADMSG, and one that is cut short with ECONNRESET.
class HttpConnection : public Connection {
 public:
  explicit HttpConnection(asio::io_context& io);
  ~HttpConnection();

  Async<Result<Head>> ReadRequestHead();
  // Passes over interim responses.
  Async<Result<Head>> ReadResponseHead();

  // As much of the body as has arrived, valid until the next read. Empty at the body's end.
  Async<Result<std::string_view>> ReadPiece();
  // Fails with EFBIG on more than `limit` bytes.
  Async<Result<std::string>> ReadBody(std::size_t limit);

  // Whether the last message was read to its end, and its sender will take another.
  bool KeepsAlive() const;
  // What has been received and not parsed. After CONNECT, these are the tunnel's first bytes.
  std::string_view unread() const { return unread_; }

 private:
  class Parser;
  template <bool kIsRequest>
  class ParserOf;

  Async<Result<Head>> ReadHead(std::unique_ptr<Parser> parser);
  Async<Status> Receive();

  std::unique_ptr<Parser> parser_;
  std::unique_ptr<char[]> buffer_;
  std::string_view unread_;
  std::string piece_;
};

}  // namespace cordon::net
