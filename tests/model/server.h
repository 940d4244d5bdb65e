#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "model/wire.h"

namespace cordon::test::model {

// HTTP on a free loopback port, with a thread for each connection.
class Server {
 public:
  using Handler = std::function<Response(const Request&)>;

  explicit Server(Handler handler);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server();

  std::uint16_t port() const;

 private:
  struct Sockets;
  std::unique_ptr<Sockets> sockets_;
};

}  // namespace cordon::test::model
