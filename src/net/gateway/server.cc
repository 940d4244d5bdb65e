#include "gateway/server.h"

#include "accept.h"

namespace cordon::net {
namespace {

constexpr std::size_t kMaxWorkerConnections = 256;
constexpr Duration kLingerTime = std::chrono::seconds(2);

// Closing with input unread sends a reset, which can overtake the response.
Async<void> Linger(Connection& worker) {
  boost::system::error_code ignored;
  std::ignore = worker.socket().shutdown(asio::socket_base::shutdown_send, ignored);
  worker.ExpireAfter(kLingerTime);
  std::string discarded(16 << 10, '\0');
  for (Result<std::size_t> size = 1; size.value_or(0) > 0;) size = co_await worker.Read(discarded);
}

}  // namespace

Gateway::Server::Server(asio::io_context& io, std::shared_ptr<const GatewaySettings> settings,
                        Fd listener, std::vector<Fd> ledgers, Overseer& overseer)
    : io_(io),
      settings_(std::move(settings)),
      overseer_(&overseer),
      acceptor_(io, asio::ip::tcp::v4(), listener.Release()),
      dialer_(io, settings_->outbound),
      ledger_(*settings_, std::move(ledgers)),
      settled_(io) {}

void Gateway::Server::Start() {
  Spawn(io_, Accept(shared_from_this()));
}

void Gateway::Server::Close() {
  // A run that is ending needs no further reason to.
  open_ = false;
  for (const Turn* turn : std::exchange(unsent_, {})) Settle(*turn);
  for (Relay* relay : relays_) relay->Abandon("the run ended");
  Detach();
}

void Gateway::Server::Detach() {
  overseer_ = nullptr;
  boost::system::error_code ignored;
  std::ignore = acceptor_.close(ignored);
  for (const Worker& worker : workers_) worker->Abort({.message = "the run ended"});
  settled_.cancel();
  if (syncer_) syncer_->join();
}

Async<void> Gateway::Server::Accept(std::shared_ptr<Server> self) {
  while (true) {
    auto socket = co_await AcceptWorker(self->acceptor_);
    if (!socket) co_return;
    if (self->workers_.size() >= kMaxWorkerConnections) continue;
    auto worker = std::make_shared<HttpConnection>(self->io_);
    worker->Adopt(std::move(*socket));
    self->workers_.insert(worker);
    Spawn(self->io_, Attend(self, std::move(worker)));
  }
}

Async<void> Gateway::Server::Attend(std::shared_ptr<Server> self, Worker worker) {
  // g++ 12 miscompiles a co_await in a condition (GCC bug 106188).
  for (bool usable = true; usable;) usable = co_await self->Serve(*worker);
  co_await Linger(*worker);
  self->workers_.erase(worker);
}

Gateway::Gateway(asio::io_context& io, const GatewayPlan& plan, Fd listener,
                 std::vector<Fd> ledgers, Overseer& overseer)
    : server_(std::make_shared<Server>(io, plan.settings, std::move(listener), std::move(ledgers),
                                       overseer)) {
  server_->Start();
}

Gateway::~Gateway() {
  server_->Detach();
}

void Gateway::Open() {
  server_->Open();
}

void Gateway::Close() {
  server_->Close();
}

bool Gateway::LastReplyCutShort() const {
  return server_->ledger().last_reply_cut_short();
}

}  // namespace cordon::net
