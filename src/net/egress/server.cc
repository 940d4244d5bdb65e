#include <sys/socket.h>

#include <array>
#include <functional>
#include <utility>

#include <boost/asio/ip/udp.hpp>

#include "accept.h"
#include "cordon/net/egress.h"
#include "cordon/sandbox/sandbox.h"
#include "egress/dns.h"
#include "egress/name_table.h"
#include "egress/passage.h"
#include "egress/tunnel.h"

namespace cordon::net {
namespace {

// Further connections wait in the kernel's queue, and further queries are dropped and sent again.
constexpr std::size_t kMaxPassages = 512;
constexpr std::size_t kMaxPendingQueries = 256;

// Gives a descriptor to a socket of Asio's, which must be told its family.
template <typename Socket>
Socket AdoptSocket(asio::io_context& io, Fd socket) {
  using Protocol = Socket::protocol_type;
  int family = AF_INET;
  socklen_t size = sizeof family;
  ::getsockopt(socket.get(), SOL_SOCKET, SO_DOMAIN, &family, &size);
  return Socket(io, family == AF_INET6 ? Protocol::v6() : Protocol::v4(), socket.Release());
}

// A listener on the worker's loopback is named for its address, which on a shared network is not
// where it really is.
std::optional<HostPort> PlaceIn(std::string_view listener) {
  const Result<HostPort> place =
      profile::ParseHostPort(listener.substr(kPortListenerPrefix.size()));
  return place && place->port ? std::optional(*place) : std::nullopt;
}

}  // namespace

// Each coroutine holds the server, which therefore lasts as long as the loop has work for it.
class Egress::Server {
 public:
  using Self = std::shared_ptr<Server>;
  enum class Door { kDirect, kProxy, kPublished };

  Server(asio::io_context& io, std::shared_ptr<const EgressSettings> settings, Overseer& overseer)
      : io_(io),
        settings_(std::move(settings)),
        rulings_(io, overseer),
        dns_(io),
        vacancy_(io, asio::steady_timer::time_point::max()) {}

  static void Start(const Self& self, std::map<std::string, Fd>& listeners,
                    std::vector<Fd>& published) {
    asio::io_context& io = self->io_;
    if (Fd& dns = listeners[std::string(kDnsListener)]) {
      self->dns_ = AdoptSocket<asio::ip::udp::socket>(io, std::move(dns));
      Spawn(io, ServeDns(self));
    }
    self->sockets_ = std::move(listeners[std::string(kPublishSource)]);
    const auto open = [&](Fd& listener, Door door, const std::optional<HostPort>& place = {}) {
      Spawn(io, Admit(self, AdoptSocket<asio::ip::tcp::acceptor>(io, std::move(listener)), door,
                      place));
    };
    for (auto& [name, listener] : listeners) {
      if (name == kProxyListener) open(listener, Door::kProxy);
      if (name.starts_with(kPortListenerPrefix)) open(listener, Door::kDirect, PlaceIn(name));
    }
    for (Fd& listener : published) open(listener, Door::kPublished);
  }

  Rulings& rulings() { return rulings_; }

 private:
  static Async<void> ServeDns(Self self) {
    std::array<char, 1500> packet{};
    asio::ip::udp::endpoint sender;
    while (true) {
      const auto [error, size] =
          co_await self->dns_.async_receive_from(asio::buffer(packet), sender, kAwait);
      if (error == asio::error::operation_aborted || error == asio::error::bad_descriptor) {
        co_return;
      }
      std::optional<DnsQuery> query = ParseDnsQuery({packet.data(), size});
      if (!query || self->queries_ == kMaxPendingQueries) continue;
      ++self->queries_;
      Spawn(self->io_, AnswerQuery(self, std::move(*query), sender));
    }
  }

  static Async<void> AnswerQuery(Self self, DnsQuery query, asio::ip::udp::endpoint sender) {
    const HostPort name{query.name};
    std::string reply = DnsNoSuchName(query);
    // No entry could allow what is not a host's name, and nobody can connect to a reverse name.
    const bool names_host = !name.host.empty() && !name.host.ends_with(".arpa");
    if (!name.host.empty() && self->settings_->allow.Find(name)) {
      const std::optional<IpAddress> address = self->names_.AddressOf(name.host);
      if (address) reply = DnsAnswer(query, *address);
      if (!address) self->rulings_.StopForExcess();
    } else if (names_host) {
      Attempt attempt{"resolve",      name, false, "allow-list", "it is not on the allow list",
                      AllowLine(name)};
      co_await self->rulings_.Decide(std::move(attempt));
    }
    co_await self->dns_.async_send_to(asio::buffer(reply), sender, kAwait);
    --self->queries_;
  }

  static Async<void> Admit(Self self, asio::ip::tcp::acceptor acceptor, Door door,
                           std::optional<HostPort> place) {
    while (true) {
      auto socket = co_await AcceptWorker(acceptor);
      if (!socket) co_return;
      if (self->passages_ >= kMaxPassages) co_await self->vacancy_.async_wait(kAwait);
      ++self->passages_;
      Spawn(self->io_, Serve(self, std::move(*socket), door, place));
    }
  }

  static Async<void> Serve(Self self, asio::ip::tcp::socket socket, Door door,
                           std::optional<HostPort> place) {
    boost::system::error_code error;
    const asio::ip::tcp::endpoint local = socket.local_endpoint(error);
    const Result<IpAddress> address = IpAddress::Parse(local.address().to_string());
    const auto client = std::make_shared<HttpConnection>(self->io_);
    client->Adopt(std::move(socket));
    Passage passage(self->io_, *self->settings_, self->rulings_, client);
    if (door == Door::kProxy) {
      co_await passage.Proxied();
    } else if (door == Door::kPublished) {
      co_await self->Publish(client, local);
    } else if (place) {
      co_await passage.Direct(std::move(*place));
    } else if (!error && address) {
      HostPort destination{self->names_.HostAt(*address), local.port()};
      co_await passage.Direct(std::move(destination));
    }
    --self->passages_;
    self->vacancy_.cancel_one();
  }

  // Joins a connection on the host's loopback to the same place on the worker's.
  Async<void> Publish(std::shared_ptr<Connection> client, asio::ip::tcp::endpoint place) {
    Attempt attempt{
        "publish", {"localhost", place.port()}, true, "publish", "the port is published"};
    const Ruling ruling = co_await rulings_.Decide(std::move(attempt));
    Result<Fd> inside = sandbox::TakeSocket(sockets_.get());
    if (ruling.allowed && inside) {
      auto socket = AdoptSocket<asio::ip::tcp::socket>(io_, std::move(*inside));
      const auto [error] = co_await socket.async_connect(place, kAwait);
      if (!error) {
        const auto server = std::make_shared<Connection>(io_);
        server->Adopt(std::move(socket));
        const auto tunnel = std::make_shared<Tunnel>(io_, client, server, std::nullopt);
        co_await tunnel->Run("", "");
        co_return;
      }
    }
    Reset(*client);
  }

  asio::io_context& io_;
  std::shared_ptr<const EgressSettings> settings_;
  Rulings rulings_;
  NameTable names_;
  asio::ip::udp::socket dns_;
  Fd sockets_;
  std::size_t queries_ = 0;
  std::size_t passages_ = 0;
  asio::steady_timer vacancy_;  // never expires, and is cancelled to wake an acceptor
};

Egress::Egress(asio::io_context& io, const EgressPlan& plan, std::map<std::string, Fd> listeners,
               std::vector<Fd> published, Overseer& overseer)
    : server_(std::make_shared<Server>(io, plan.settings, overseer)) {
  Server::Start(server_, listeners, published);
}

void Egress::Close() {
  server_->rulings().RecordRepeats();
}

}  // namespace cordon::net
