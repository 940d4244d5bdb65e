#pragma once

#include <optional>
#include <utility>

#include <boost/asio/ip/tcp.hpp>

#include "outbound/async.h"

namespace cordon::net {

// The next connection that the worker makes, or nothing once the acceptor is closed.
Async<std::optional<asio::ip::tcp::socket>> AcceptWorker(asio::ip::tcp::acceptor& acceptor);

}  // namespace cordon::net
