#include "outbound/async.h"

#include <exception>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/post.hpp>

namespace cordon::net {

void Spawn(asio::io_context& io, Async<void> task) {
  // On its own, co_spawn would run the first step before returning.
  asio::post(io, [&io, task = std::move(task)]() mutable {
    asio::co_spawn(io, std::move(task), [](const std::exception_ptr& thrown) {
      if (thrown) std::rethrow_exception(thrown);
    });
  });
}

}  // namespace cordon::net
