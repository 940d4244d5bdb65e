#include "outbound/dialer.h"

#include <fmt/format.h>

#include "cordon/base/base64.h"

namespace cordon::net {
namespace {

// A NAT box forgets an idle connection without telling either end.
constexpr auto kMaxIdleTime = std::chrono::seconds(60);
constexpr std::size_t kMaxKeptConnections = 16;

void AddBasicCredentials(Fields& fields, std::string_view name, const Url& url) {
  if (url.user_info.empty() || !FieldValue(fields, name).empty()) return;
  const std::string& user = url.user_info;
  const std::string plain = user.find(':') == std::string::npos ? user + ":" : user;
  fields.emplace_back(name, "Basic " + EncodeBase64(plain));
}

Async<Status> ConnectToProxy(Connection& connection, const Url& proxy) {
  Status status = co_await connection.Connect(proxy.host, proxy.port);
  if (!status) status.error().message.insert(0, fmt::format("proxy {}: ", proxy.Endpoint()));
  co_return status;
}

Async<Result<Head>> Converse(HttpConnection& connection, std::string start_line, Fields fields,
                             std::string_view body) {
  const auto head = FormatHead(start_line, fields);
  if (!head) co_return Failure(head.error());
  Status sent = co_await connection.Write(*head);
  if (sent) sent = co_await connection.Write(body);
  // A server that refuses a request may say why and close before it has read the body.
  auto response = co_await connection.ReadResponseHead();
  if (!response && !sent) co_return Failure(sent.error());
  co_return response;
}

}  // namespace

Async<Status> OpenTunnel(HttpConnection& connection, Url proxy, std::string endpoint) {
  if (Status status = co_await ConnectToProxy(connection, proxy); !status) co_return status;
  Fields fields = {{"host", endpoint}};
  AddBasicCredentials(fields, "proxy-authorization", proxy);
  std::string start_line = fmt::format("CONNECT {} HTTP/1.1", endpoint);
  const auto head = co_await Converse(connection, std::move(start_line), std::move(fields), "");
  if (!head) co_return Failure(head.error());
  if (head->status / 100 == 2) co_return Status();
  std::string refusal = fmt::format("proxy {} refused a tunnel to {} with status {}",
                                    proxy.Endpoint(), endpoint, head->status);
  const bool by_rule = head->status == 400 || head->status == 403 || head->status == 405;
  co_return Failure(Error{std::move(refusal), by_rule ? EPERM : 0});
}

Dialer::Dialer(asio::io_context& io, OutboundSettings settings)
    : io_(io), settings_(std::move(settings)) {}

std::shared_ptr<HttpConnection> Dialer::Take(const Url& url) {
  while (auto node = kept_.extract(url.Origin())) {
    Kept& kept = node.mapped();
    const bool recent = std::chrono::steady_clock::now() - kept.since < kMaxIdleTime;
    if (recent && kept.connection->IsQuiet()) return std::move(kept.connection);
  }
  return std::make_shared<HttpConnection>(io_);
}

void Dialer::Keep(const Url& url, std::shared_ptr<HttpConnection> connection) {
  connection->ExpireNever();
  if (!connection->KeepsAlive() || !connection->unread().empty()) return;
  if (kept_.size() == kMaxKeptConnections) kept_.erase(kept_.begin());
  kept_.emplace(url.Origin(), Kept{std::move(connection), std::chrono::steady_clock::now()});
}

Async<Status> Dialer::Open(HttpConnection& connection, const Url& url) {
  if (connection.socket().is_open()) co_return Status();
  const auto proxy = ProxyFor(settings_, url);
  if (!proxy) co_return Failure(proxy.error());

  Status status;
  if (!*proxy) {
    status = co_await connection.Connect(url.host, url.port);
  } else if (url.tls) {
    status = co_await OpenTunnel(connection, **proxy, url.Endpoint());
  } else {
    status = co_await ConnectToProxy(connection, **proxy);
  }
  if (!status || !url.tls) co_return status;

  if (!trust_) {
    auto trust = LoadTrust(settings_.extra_certificates);
    if (!trust) co_return Failure(trust.error());
    trust_ = *std::move(trust);
  }
  co_return co_await connection.StartTls(trust_, url.host);
}

Async<Result<Head>> Dialer::Send(HttpConnection& connection, const Request& request) const {
  const Url& url = request.url;
  Fields fields = request.fields;
  fields.emplace(fields.begin(), "host", url.Authority());
  if (request.method != "GET") {
    fields.emplace_back("content-length", std::to_string(request.body.size()));
  }
  AddBasicCredentials(fields, "authorization", url);

  // Proxies allow tunnels to few ports, so plain HTTP is handed to them as a request.
  std::string target = url.target;
  if (const auto proxy = ProxyFor(settings_, url).value_or(std::nullopt); proxy && !url.tls) {
    target.insert(0, url.Origin());
    AddBasicCredentials(fields, "proxy-authorization", *proxy);
  }
  return Converse(connection, fmt::format("{} {} HTTP/1.1", request.method, target),
                  std::move(fields), request.body);
}

}  // namespace cordon::net
