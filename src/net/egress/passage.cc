#include "egress/passage.h"

#include <utility>

#include "cordon/base/log.h"
#include "egress/address_class.h"
#include "egress/tunnel.h"
#include "outbound/dialer.h"

namespace cordon::net {
namespace {

constexpr Duration kPassagePatience = std::chrono::seconds(30);

Failure Forbidden(std::string reason) {
  return Failure(Error{std::move(reason), EACCES});
}

std::string ProxyError(std::string_view status, const std::string& why) {
  return fmt::format(
      "HTTP/1.1 {}\r\ncontent-type: text/plain\r\ncontent-length: {}\r\nconnection: "
      "close\r\n\r\n{}\n",
      status, why.size() + 1, why);
}

Result<HostPort> ProxyDestination(const Head& head) {
  if (head.method == "CONNECT") {
    HostPort destination = CORDON_TRY(profile::ParseHostPort(head.target));
    if (!destination.port) return Fail("CONNECT needs a port");
    return destination;
  }
  const Url url = CORDON_TRY(ParseUrl(head.target));
  if (url.tls) return Fail("an https URL needs CONNECT");
  return profile::ParseHostPort(url.Endpoint());
}

}  // namespace

Async<void> Passage::Direct(HostPort destination) {
  destination_ = std::move(destination);
  plain_http_ = destination_.port == 80;
  const Status reached = co_await Reach();
  if (reached) {
    co_await Carry("");
  } else {
    Reset(*client_);
  }
}

Async<void> Passage::Proxied() {
  client_->ExpireAfter(kPassagePatience);
  const Result<Head> head = co_await client_->ReadRequestHead();
  if (!head) co_return;
  const Result<HostPort> destination = ProxyDestination(*head);
  if (!destination) {
    const std::string reply = ProxyError("400 Bad Request", destination.error().message);
    co_await client_->Write(reply);
    co_return;
  }
  destination_ = *destination;
  plain_http_ = head->method != "CONNECT";
  client_->ExpireNever();

  const Status reached = co_await Reach();
  if (!reached) {
    const std::string reply =
        ProxyError(reached.error().code == EACCES ? "403 Forbidden" : "502 Bad Gateway",
                   fmt::format("Cordon: {}: {}", destination_.ToString(), reached.error().message));
    co_await client_->Write(reply);
    co_return;
  }
  std::string from_client;
  if (plain_http_) {
    // The client would send its next request here whatever the host, so there is no next request.
    Fields fields = head->fields;
    std::erase_if(fields, [](const auto& field) { return field.first.ends_with("connection"); });
    fields.emplace_back("connection", "close");
    from_client =
        FormatHead(fmt::format("{} {} HTTP/1.1", head->method, head->target), fields).value_or("");
  } else {
    co_await client_->Write("HTTP/1.1 200 Connection established\r\n\r\n");
  }
  from_client += client_->unread();
  co_await Carry(std::move(from_client));
}

Async<Status> Passage::Reach() {
  const std::optional<Permit> permit = settings_.allow.Find(destination_);
  if (!permit) {
    co_return co_await Refuse(destination_, "allow-list", "it is not on the allow list",
                              AllowLine(destination_));
  }
  permit_ = *permit;
  // Before resolving, so that no query leaves for a name that a rule or an engine refuses.
  Attempt attempt{"connect", destination_, true, "allow-list",
                  fmt::format("{} is on the allow list", permit_.entry.ToString())};
  const Ruling ruling = co_await rulings_.Decide(std::move(attempt));
  if (!ruling.allowed) co_return Forbidden(ruling.opinion.reason);

  const Url url{.tls = !plain_http_, .host = destination_.host, .port = *destination_.port};
  const std::optional<Url> proxy = ProxyFor(settings_.outbound, url).value_or(std::nullopt);
  const Result<Addresses> addresses = co_await FitAddresses();
  // Behind a proxy, the host may have no way to resolve outside names.
  if (!addresses && (!proxy || addresses.error().code == EACCES)) {
    co_return Failure(addresses.error());
  }

  server_ = std::make_shared<HttpConnection>(io_);
  server_->ExpireAfter(kPassagePatience);
  Status connected;
  if (!proxy) {
    connected = co_await server_->Connect(*addresses, url.port);
  } else if (!permit_.exact && !settings_.trust_proxy) {
    co_return co_await TunnelToAddress(*proxy, addresses);
  } else if (plain_http_ && proxy->user_info.empty()) {
    // A password never goes with the worker's own request, which a proxy's reply may quote.
    to_proxy_ = true;
    connected = co_await server_->Connect(proxy->host, proxy->port);
  } else {
    connected = co_await OpenTunnel(*server_, *proxy, url.Endpoint());
  }
  if (connected) co_return connected;
  log::Debug("cannot reach {}: {}", destination_.ToString(), connected.error().message);
  co_return Fail("{}", connected.error().message);
}

// A proxy that was given the name would resolve it again, and could be led to a private address.
Async<Status> Passage::TunnelToAddress(const Url& proxy, const Result<Addresses>& addresses) {
  std::string obstacle = "this host cannot resolve it";
  if (addresses) {
    const auto deadline = std::chrono::steady_clock::now() + kPassagePatience;
    Status opened;
    for (const asio::ip::address& address : *addresses) {
      server_ = std::make_shared<HttpConnection>(io_);
      server_->ExpireAfter(
          std::chrono::ceil<Duration>(deadline - std::chrono::steady_clock::now()));
      std::string endpoint = HostPort{address.to_string(), destination_.port}.ToString();
      opened = co_await OpenTunnel(*server_, proxy, std::move(endpoint));
      if (opened || opened.error().code == ETIMEDOUT) break;
    }
    if (opened || opened.error().code != EPERM) co_return opened;
    obstacle = opened.error().message;
  }
  std::string reason = fmt::format(
      "a wildcard reaches only addresses that Cordon has checked, and {}; list the name itself, or "
      "leave the check to the proxy with [network] trust_proxy = true",
      obstacle);
  co_return co_await Refuse(destination_, "address", std::move(reason), AllowLine(destination_));
}

// The connection is made to these very addresses, so a second answer cannot differ from the first.
Async<Result<Addresses>> Passage::FitAddresses() {
  Resolver resolver(io_);
  const Result<Addresses> resolved = co_await resolver.Resolve(destination_.host);
  if (!resolved) co_return Fail("{}", resolved.error().message);
  Addresses fit;
  std::string objection = "it has no usable address";
  HostPort needed = destination_;
  for (const asio::ip::address& candidate : *resolved) {
    const Result<IpAddress> address = IpAddress::Parse(candidate.to_string());
    if (!address) continue;
    if (auto why = settings_.allow.Objection(permit_, *address, *destination_.port)) {
      objection = std::move(*why);
      if (Classify(*address) == AddressClass::kSpecial) needed.host = address->ToString();
    } else {
      fit.push_back(candidate);
    }
  }
  if (!fit.empty()) co_return fit;
  const Status refused = co_await Refuse(destination_, "address", objection, AllowLine(needed));
  co_return Failure(refused.error());
}

Async<Status> Passage::Refuse(HostPort destination, std::string rule, std::string reason,
                              std::string remedy) {
  Attempt attempt{"connect", std::move(destination), false, std::move(rule),
                  reason,    std::move(remedy)};
  co_await rulings_.Decide(std::move(attempt));
  co_return Forbidden(std::move(reason));
}

Async<void> Passage::Carry(std::string from_client) {
  const auto tunnel = std::make_shared<Tunnel>(
      io_, client_, server_, Expectation{destination_, permit_.may_be_nameless, to_proxy_});
  std::string from_server(server_->unread());
  const std::optional<std::string> refusal =
      co_await tunnel->Run(std::move(from_client), std::move(from_server));
  if (!refusal) co_return;
  const std::optional<HostPort> other = tunnel->other_host();
  std::string remedy;
  if (!other && !permit_.may_be_nameless) {
    remedy = fmt::format("[network] allow = [\"{}\"]", destination_.ToString());
  }
  const HostPort refused = other.value_or(destination_);
  co_await Refuse(refused, "host-name", *refusal, remedy);
  Reset(*client_);
}

}  // namespace cordon::net
