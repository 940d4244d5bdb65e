#pragma once

#include <functional>
#include <string>

#include <boost/asio/io_context.hpp>
#include <boost/asio/local/stream_protocol.hpp>

#include "asks.h"
#include "cordon/base/fd.h"
#include "cordon/journal/state_directory.h"

namespace cordon::supervisor {

// The sockets are in the state directory, which no contained worker can see.
Path SteeringDirectory(const journal::StateDirectory& state);
Result<Fd> ListenForSteering(const journal::StateDirectory& state, std::string_view name);

// Reads one request from a blocking socket, and sends the reply.
using SteeringHandler = std::function<Json(const Json& request, const journal::Person& by)>;
Status AnswerSteering(int socket, const SteeringHandler& obey);

// Serves `cordon asks`, `approve`, `reject` and `stop`: one request a connection.
class SteeringServer {
 public:
  using Stop = std::function<void(const journal::Person&)>;

  SteeringServer(boost::asio::io_context& io, Fd listener, std::string run, Asks& asks, Stop stop);

 private:
  using Socket = boost::asio::local::stream_protocol::socket;

  void AcceptNext();
  Json Obey(const Json& request, const journal::Person& person);

  boost::asio::local::stream_protocol::acceptor acceptor_;
  std::string run_;
  Asks& asks_;
  Stop stop_;
};

}  // namespace cordon::supervisor
