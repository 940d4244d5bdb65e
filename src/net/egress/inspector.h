#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "cordon/base/result.h"
#include "egress/allow_list.h"

namespace cordon::net {

// A TLS hello, or the head of an HTTP request.
inline constexpr std::size_t kMaxInspectedHead = std::size_t{64} << 10;

struct Expectation {
  HostPort destination;
  bool may_be_nameless = false;
  // Requests go on to the operator's HTTP proxy, which needs whole URLs.
  bool to_proxy = false;
};

// Reads what a client sends, and lets through only what is addressed to the expected host. Without
// this, one allowed name would open every site that shares its address.
class Inspector {
 public:
  explicit Inspector(Expectation expectation);
  ~Inspector();

  // Takes the next bytes and returns those that may be sent on. An error refuses the connection.
  Result<std::string> Feed(std::string_view bytes);

  // The rest cannot be read, or needs no reading, and nothing is held back.
  bool finished() const { return protocol_ == Protocol::kOpaque; }
  // The client's first message has passed.
  bool passed() const { return passed_; }
  // After a refusal: the host that the client named instead, if that was why.
  const std::optional<HostPort>& other_host() const { return other_host_; }

 private:
  enum class Protocol { kUnknown, kTls, kHttp, kUpgrading, kOpaque };
  class RequestParser;

  Status Recognise();
  Status ReadHello();
  // Moves what has passed from the held bytes to `out`. False when more bytes are needed.
  Result<bool> ReadRequestPart(std::string& out);
  Result<std::string> CheckHead(std::string_view head);
  Status CheckName(std::string_view name);

  Expectation expectation_;
  Protocol protocol_ = Protocol::kUnknown;
  bool passed_ = false;
  std::string held_;
  std::unique_ptr<RequestParser> request_;
  std::optional<HostPort> other_host_;
};

}  // namespace cordon::net
