#include "egress/inspector.h"

#include <algorithm>
#include <limits>
#include <utility>
#include <vector>

#include <boost/beast/http/basic_parser.hpp>

#include "cordon/base/text.h"
#include "egress/tls_hello.h"

namespace cordon::net {
namespace {

constexpr std::string_view kHttpScheme = "http://";

// Nothing until it is plain either way. Other protocols may wait for an answer to a few bytes with
// no newline, so only what starts like a common request is held back for its first line.
std::optional<bool> IsHttpRequest(std::string_view bytes) {
  bytes.remove_prefix(std::min(bytes.find_first_not_of("\r\n"), bytes.size()));
  if (const std::size_t end = bytes.find('\n'); end != std::string_view::npos) {
    return bytes.substr(0, end).find(" HTTP/1.") != std::string_view::npos;
  }
  for (const std::string_view method :
       {"GET ", "HEAD ", "POST ", "PUT ", "DELETE ", "OPTIONS ", "PATCH ", "CONNECT ", "TRACE "}) {
    if (bytes.starts_with(method) || method.starts_with(bytes)) return std::nullopt;
  }
  return false;
}

// A final frame has its top bit set, and any other starts with the opcode 0, 1 or 2.
bool StartsWebSocketFrame(char byte) {
  return (byte & 0x80) != 0 || byte <= 2;
}

}  // namespace

// Finds where each request's head and body end, and keeps what names a host.
class Inspector::RequestParser final : public boost::beast::http::basic_parser<true> {
 public:
  RequestParser() {
    header_limit(kMaxInspectedHead);
    body_limit(std::numeric_limits<std::uint64_t>::max());
  }

  std::string method;
  std::string target;
  std::vector<std::string> hosts;

 private:
  using Text = boost::beast::string_view;
  using Code = boost::beast::error_code;

  void on_request_impl(boost::beast::http::verb, Text name, Text where, int, Code&) override {
    method = name;
    target = where;
  }
  void on_field_impl(boost::beast::http::field field, Text, Text value, Code&) override {
    if (field == boost::beast::http::field::host) hosts.emplace_back(value);
  }
  std::size_t on_body_impl(Text body, Code&) override { return body.size(); }
  std::size_t on_chunk_body_impl(std::uint64_t, Text body, Code&) override { return body.size(); }
  void on_response_impl(int, Text, int, Code&) override {}
  void on_header_impl(Code&) override {}
  void on_body_init_impl(const boost::optional<std::uint64_t>&, Code&) override {}
  void on_chunk_header_impl(std::uint64_t, Text, Code&) override {}
  void on_finish_impl(Code&) override {}
};

Inspector::Inspector(Expectation expectation) : expectation_(std::move(expectation)) {}
Inspector::~Inspector() = default;

Result<std::string> Inspector::Feed(std::string_view bytes) {
  held_ += bytes;
  if (protocol_ == Protocol::kUnknown) CORDON_TRY(Recognise());
  if (protocol_ == Protocol::kTls) CORDON_TRY(ReadHello());
  std::string out;
  while (!held_.empty()) {
    // The server may have declined the upgrade, so what could be another request is read as one.
    if (protocol_ == Protocol::kUpgrading) {
      protocol_ = StartsWebSocketFrame(held_.front()) ? Protocol::kOpaque : Protocol::kHttp;
    }
    if (protocol_ != Protocol::kHttp || !CORDON_TRY(ReadRequestPart(out))) break;
  }
  if (protocol_ == Protocol::kOpaque) out += std::exchange(held_, {});
  if (held_.size() > kMaxInspectedHead) return Fail("its TLS hello or HTTP head is too large");
  return out;
}

Status Inspector::Recognise() {
  // Whatever else an HTTP proxy is sent, it could take for a request to anywhere.
  const std::optional<bool> http = expectation_.to_proxy ? true : IsHttpRequest(held_);
  if (!http) return {};
  if (*http) {
    protocol_ = Protocol::kHttp;
  } else if (held_.starts_with(kTlsHandshake)) {
    protocol_ = Protocol::kTls;
  } else {
    CORDON_TRY(CheckName(""));
    protocol_ = Protocol::kOpaque;
  }
  return {};
}

Status Inspector::ReadHello() {
  const std::optional<std::string> name = CORDON_TRY(ServerNameOf(held_));
  if (!name) return {};
  CORDON_TRY(CheckName(*name));
  protocol_ = Protocol::kOpaque;
  return {};
}

Result<bool> Inspector::ReadRequestPart(std::string& out) {
  if (!request_) request_ = std::make_unique<RequestParser>();
  const bool in_head = !request_->is_header_done();
  // The parser would take a head in pieces, and none of it may leave before all is checked.
  if (in_head && held_.find("\r\n\r\n") == std::string::npos) {
    if (held_.find("\n\n") != std::string::npos) return Fail("its HTTP lines do not end in CRLF");
    return false;
  }
  boost::beast::error_code error;
  const std::size_t used = request_->put(boost::asio::buffer(held_), error);
  if (error && (in_head || error != boost::beast::http::error::need_more)) {
    return Fail("its HTTP request is malformed: {}", error.message());
  }
  const std::string_view part = std::string_view(held_).substr(0, used);
  out += in_head ? CORDON_TRY(CheckHead(part)) : std::string(part);
  held_.erase(0, used);
  if (request_->is_done()) {
    if (request_->upgrade() && !expectation_.to_proxy) protocol_ = Protocol::kUpgrading;
    request_.reset();
  }
  return !error;
}

// Returns the head as it is to be sent: with a whole URL for a proxy, and a path for a server.
Result<std::string> Inspector::CheckHead(std::string_view head) {
  const RequestParser& request = *request_;
  std::string_view path = request.target;
  std::vector<std::string> names = request.hosts;
  if (AsciiLower(path).starts_with(kHttpScheme)) {
    path.remove_prefix(kHttpScheme.size());
    names.emplace_back(path.substr(0, path.find('/')));
    path = path.size() > names.back().size() ? path.substr(names.back().size()) : "/";
  }
  if (request.method == "CONNECT" || !(path.starts_with('/') || path == "*")) {
    return Fail("it asks the server to act as a proxy");
  }
  if (names.empty()) names.emplace_back();
  for (const std::string& name : names) CORDON_TRY(CheckName(name));

  const std::size_t line_end = head.find("\r\n") + 2;
  const std::string_view version = head.substr(0, line_end).substr(head.rfind(' ', line_end - 1));
  const std::string origin =
      expectation_.to_proxy ? fmt::format("http://{}", expectation_.destination.ToString()) : "";
  return fmt::format("{} {}{}{}{}", request.method, origin,
                     path == "*" && !origin.empty() ? "" : path, version, head.substr(line_end));
}

Status Inspector::CheckName(std::string_view name) {
  const HostPort& expected = expectation_.destination;
  if (name.empty()) {
    if (!expectation_.may_be_nameless) return Fail("it names no host, and its port is not listed");
  } else {
    const auto named = profile::ParseHostPort(name);
    if (!named) return Fail("it names something that is no host");
    if (named->host != expected.host &&
        !(IsLoopbackHost(named->host) && IsLoopbackHost(expected.host))) {
      other_host_ = HostPort{named->host, expected.port};
      return Fail("it was named on a connection to {}", expected.host);
    }
  }
  passed_ = true;
  return {};
}

}  // namespace cordon::net
