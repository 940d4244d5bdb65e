#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <boost/asio/thread_pool.hpp>

#include "cordon/net/gateway.h"
#include "gateway/ledger.h"
#include "gateway/relay.h"
#include "outbound/promise.h"

namespace cordon::net {

// Takes each of the worker's requests through its steps: read, examine, reserve, decide, relay,
// settle. Its coroutines share it, so it can outlive the Gateway; once closed it calls nobody.
class Gateway::Server : public std::enable_shared_from_this<Server> {
 public:
  Server(asio::io_context& io, std::shared_ptr<const GatewaySettings> settings, Fd listener,
         std::vector<Fd> ledgers, Overseer& overseer);

  void Start();
  void Open() { open_ = true; }
  void Close();
  // Closes with no word to the overseer, who may have gone.
  void Detach();

  const Ledger& ledger() const { return ledger_; }

 private:
  struct Visit;
  using Worker = std::shared_ptr<HttpConnection>;

  static Async<void> Accept(std::shared_ptr<Server> self);
  static Async<void> Attend(std::shared_ptr<Server> self, Worker worker);

  // These return whether the connection can take another request.
  Async<bool> Serve(HttpConnection& worker);
  Async<bool> Admit(Visit& visit);
  Async<bool> Forward(Visit& visit);
  Async<bool> Refuse(Visit& visit, Refusal refusal);

  Async<std::optional<Refusal>> Receive(Visit& visit);
  std::optional<Refusal> Hold(Visit& visit, std::size_t bytes);
  Async<Ruling> Decide(const Visit& visit, policy::Opinion opinion);
  Async<void> AwaitSettlement();
  Promise<Status> SyncBudget();
  void Settle(const Turn& turn);

  asio::io_context& io_;
  std::shared_ptr<const GatewaySettings> settings_;
  Overseer* overseer_;  // null once closed
  asio::ip::tcp::acceptor acceptor_;
  Dialer dialer_;
  Ledger ledger_;
  asio::steady_timer settled_;  // cancelled to wake those who wait for budget
  std::optional<asio::thread_pool> syncer_;
  bool open_ = false;
  std::set<Worker> workers_;
  std::set<const Turn*> unsent_;  // reserved, and waiting for a verdict
  std::set<Relay*> relays_;
  std::size_t held_bytes_ = 0;
};

}  // namespace cordon::net
