#include "accept.h"

#include <boost/asio/steady_timer.hpp>

#include "cordon/sandbox/sandbox.h"

namespace cordon::net {

Async<std::optional<asio::ip::tcp::socket>> AcceptWorker(asio::ip::tcp::acceptor& acceptor) {
  while (acceptor.is_open()) {
    auto [error, socket] = co_await acceptor.async_accept(kAwait);
    if (error == asio::error::operation_aborted || !acceptor.is_open()) break;
    if (error) {
      // Out of descriptors, most likely, and the connection is still there to be tried again.
      asio::steady_timer pause(acceptor.get_executor(), std::chrono::milliseconds(100));
      co_await pause.async_wait(kAwait);
    } else if (sandbox::ComesFromWorker(acceptor.native_handle(), socket.native_handle())) {
      co_return std::move(socket);
    }
  }
  co_return std::nullopt;
}

}  // namespace cordon::net
