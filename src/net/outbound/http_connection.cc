#include "outbound/http_connection.h"

#include <cstring>
#include <limits>

#include <boost/beast/http/buffer_body.hpp>
#include <boost/beast/http/parser.hpp>

#include "cordon/base/text.h"
#include "cordon/base/units.h"

namespace cordon::net {
namespace {

namespace http = boost::beast::http;

// Also the most that a head, or a chunk's header, may take.
constexpr std::size_t kReceiveBufferSize = 64 << 10;

Failure HttpFault(int code, std::string_view what) {
  return Failure(Error{.message = std::string(what), .code = code});
}

}  // namespace

class HttpConnection::Parser {
 public:
  virtual ~Parser() = default;

  // Takes what it can from `input`, as far as the end of the head or else of the body.
  virtual Status Consume(std::string_view& input, std::string& body) = 0;
  // Whether the peer's closing is how this body ends.
  virtual bool EndsAtClose() = 0;

  virtual bool HasHead() const = 0;
  virtual bool IsDone() const = 0;
  virtual bool KeepsAlive() const = 0;
  virtual Head GetHead() const = 0;
};

template <bool kIsRequest>
class HttpConnection::ParserOf : public Parser {
 public:
  ParserOf() {
    parser_.header_limit(kReceiveBufferSize);
    parser_.body_limit(std::numeric_limits<std::uint64_t>::max());
  }

  Status Consume(std::string_view& input, std::string& body) override {
    body.resize(input.size());
    if (input.empty()) return {};
    auto& room = parser_.get().body();
    room.data = body.data();
    room.size = body.size();
    parser_.eager(HasHead());
    boost::system::error_code error;
    input.remove_prefix(parser_.put(asio::buffer(input.data(), input.size()), error));
    body.resize(body.size() - room.size);
    if (!error || error == http::error::need_more) return {};
    return HttpFault(EBADMSG, "malformed HTTP: " + error.message());
  }

  bool EndsAtClose() override {
    if (!HasHead()) return false;
    boost::system::error_code error;
    parser_.put_eof(error);
    return !error;
  }

  bool HasHead() const override { return parser_.is_header_done(); }
  bool IsDone() const override { return parser_.is_done(); }
  bool KeepsAlive() const override { return parser_.keep_alive(); }

  Head GetHead() const override {
    Head head;
    const auto& message = parser_.get();
    if constexpr (kIsRequest) {
      head.method = std::string(message.method_string());
      head.target = std::string(message.target());
    } else {
      head.status = static_cast<int>(message.result_int());
    }
    for (const auto& field : message) {
      head.fields.emplace_back(AsciiLower(field.name_string()), std::string(field.value()));
    }
    return head;
  }

 private:
  http::parser<kIsRequest, http::buffer_body> parser_;
};

HttpConnection::HttpConnection(asio::io_context& io)
    : Connection(io), buffer_(std::make_unique_for_overwrite<char[]>(kReceiveBufferSize)) {}

HttpConnection::~HttpConnection() = default;

Async<Result<Head>> HttpConnection::ReadRequestHead() {
  return ReadHead(std::make_unique<ParserOf<true>>());
}

Async<Result<Head>> HttpConnection::ReadResponseHead() {
  while (true) {
    auto head = co_await ReadHead(std::make_unique<ParserOf<false>>());
    if (!head || head->status >= 200) co_return head;
  }
}

Async<Result<Head>> HttpConnection::ReadHead(std::unique_ptr<Parser> parser) {
  parser_ = std::move(parser);
  // Beast's own limit starts afresh with each piece that it is given.
  for (std::size_t size = 0;;) {
    const std::size_t before = unread_.size();
    Status status = parser_->Consume(unread_, piece_);
    size += before - unread_.size();
    if (size > kReceiveBufferSize) co_return HttpFault(EBADMSG, "malformed HTTP: header too long");
    if (status && parser_->HasHead()) co_return parser_->GetHead();
    if (status) status = co_await Receive();
    if (!status) co_return Failure(status.error());
  }
}

Async<Result<std::string_view>> HttpConnection::ReadPiece() {
  while (!parser_->IsDone()) {
    Status status = parser_->Consume(unread_, piece_);
    if (status && !piece_.empty()) co_return std::string_view(piece_);
    if (status && !parser_->IsDone()) status = co_await Receive();
    if (!status) co_return Failure(status.error());
  }
  co_return std::string_view();
}

Async<Result<std::string>> HttpConnection::ReadBody(std::size_t limit) {
  std::string body;
  while (true) {
    const auto piece = co_await ReadPiece();
    if (!piece) co_return Failure(piece.error());
    if (piece->empty()) co_return body;
    if (body.size() + piece->size() > limit) {
      co_return HttpFault(EFBIG, "the body is larger than " + FormatSize(limit));
    }
    body += *piece;
  }
}

Async<Status> HttpConnection::Receive() {
  const std::size_t kept = unread_.size();
  if (kept == kReceiveBufferSize) co_return HttpFault(EBADMSG, "malformed HTTP: header too long");
  if (kept > 0) std::memmove(buffer_.get(), unread_.data(), kept);
  const auto size = co_await Read(std::span(buffer_.get(), kReceiveBufferSize).subspan(kept));
  unread_ = std::string_view(buffer_.get(), kept + size.value_or(0));
  if (!size) co_return Failure(size.error());
  if (*size > 0 || parser_->EndsAtClose()) co_return Status();
  co_return HttpFault(ECONNRESET, "the connection closed before the message was complete");
}

bool HttpConnection::KeepsAlive() const {
  return parser_ && parser_->IsDone() && parser_->KeepsAlive();
}

}  // namespace cordon::net
