#pragma once

#include <memory>
#include <string>

#include "egress/rulings.h"
#include "egress/settings.h"
#include "outbound/http_connection.h"

namespace cordon::net {

// One connection of the worker's, from its arrival to its end.
class Passage {
 public:
  Passage(asio::io_context& io, const EgressSettings& settings, Rulings& rulings,
          std::shared_ptr<HttpConnection> client)
      : io_(io), settings_(settings), rulings_(rulings), client_(std::move(client)) {}

  // For a client that knows of no proxy.
  Async<void> Direct(HostPort destination);
  // For one that says where it wants to go, by CONNECT or with a whole URL.
  Async<void> Proxied();

 private:
  // Decides, resolves and connects. An error's code is EACCES for a refusal.
  Async<Status> Reach();
  Async<Result<Addresses>> FitAddresses();
  Async<Status> TunnelToAddress(const Url& proxy, const Result<Addresses>& addresses);
  Async<Status> Refuse(HostPort destination, std::string rule, std::string reason,
                       std::string remedy);
  Async<void> Carry(std::string from_client);

  asio::io_context& io_;
  const EgressSettings& settings_;
  Rulings& rulings_;
  std::shared_ptr<HttpConnection> client_;
  std::shared_ptr<HttpConnection> server_;
  HostPort destination_;
  Permit permit_;
  bool plain_http_ = false;
  bool to_proxy_ = false;
};

}  // namespace cordon::net
