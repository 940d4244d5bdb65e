#pragma once

#include <memory>
#include <optional>
#include <string>

#include "egress/inspector.h"
#include "outbound/http_connection.h"

namespace cordon::net {

// Two open connections, and the traffic between them.
class Tunnel : public std::enable_shared_from_this<Tunnel> {
 public:
  // With no expectation, nothing is inspected.
  Tunnel(asio::io_context& io, std::shared_ptr<Connection> client,
         std::shared_ptr<Connection> server, const std::optional<Expectation>& expectation);

  // Carries both directions to their end, starting with bytes that were read ahead. Returns why the
  // inspector refused the client, if it did. Nothing more has then been sent to either side.
  Async<std::optional<std::string>> Run(std::string from_client, std::string from_server);

  std::optional<HostPort> other_host() const { return inspector_->other_host(); }

 private:
  // False if the connection is over.
  Async<bool> Inspect(std::string bytes);
  void StartDownstream();
  static Async<void> Downstream(std::shared_ptr<Tunnel> tunnel);
  Async<void> Carry(Connection& from, Connection& to);

  asio::io_context& io_;
  std::shared_ptr<Connection> client_;
  std::shared_ptr<Connection> server_;
  std::optional<Inspector> inspector_;
  bool server_may_start_;
  std::string from_server_;
  std::optional<std::string> refusal_;
  bool downstream_started_ = false;
  bool downstream_running_ = false;
  asio::steady_timer downstream_ended_;
};

// Ends a connection so that its peer sees an error, and not a complete, short message.
void Reset(Connection& connection);

}  // namespace cordon::net
