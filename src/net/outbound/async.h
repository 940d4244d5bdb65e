#pragma once

// Asio 1.81 uses std::exchange without including its header.
#include <utility>

#include <boost/asio/as_tuple.hpp>
#include <boost/asio/awaitable.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/use_awaitable.hpp>

#include "cordon/base/result.h"

namespace cordon::net {

namespace asio = boost::asio;

template <typename T>
using Async = asio::awaitable<T>;

// The completion token that yields an operation's error and does not throw it.
inline constexpr asio::as_tuple_t<asio::use_awaitable_t<>> kAwait;

// Starts a coroutine from the event loop. What it throws is thrown by the loop.
void Spawn(asio::io_context& io, Async<void> task);

}  // namespace cordon::net
