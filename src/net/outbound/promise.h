#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <utility>

#include <boost/asio/steady_timer.hpp>

#include "outbound/async.h"

namespace cordon::net {

// A value that a callback on the event loop will give, for coroutines to wait for.
template <typename T>
class Promise {
 public:
  explicit Promise(asio::io_context& io) : state_(std::make_shared<State>(io)) {}

  // Holds the promise weakly, since a timer that the caller kept could outlive the event loop.
  std::function<void(const T&)> Setter() const {
    return [weak = std::weak_ptr(state_)](const T& value) {
      const std::shared_ptr<State> state = weak.lock();
      if (!state) return;
      state->value = value;
      state->kept.cancel();
    };
  }

  Async<T> Get() const {
    if (!state_->value) co_await state_->kept.async_wait(kAwait);
    co_return *state_->value;
  }

 private:
  struct State {
    explicit State(asio::io_context& io) : kept(io, asio::steady_timer::time_point::max()) {}

    asio::steady_timer kept;  // never expires, and is cancelled to wake those who wait
    std::optional<T> value;
  };

  std::shared_ptr<State> state_;
};

}  // namespace cordon::net
