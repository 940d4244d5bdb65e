#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>

#include <boost/asio/io_context.hpp>

#include "cordon/base/fd.h"
#include "hook_wire.h"

namespace cordon::supervisor {

// Further clients wait in the kernel's queue.
inline constexpr std::size_t kMaxHookConnections = 256;
// Over all the requests that are being read or decided. Past it the run is stopped.
inline constexpr std::size_t kMaxHookBytesInFlight = 4 * kMaxHookPayload;

// Carries hook calls between the worker and a handler, within fixed bounds of memory.
class HookServer {
 public:
  using Reply = std::function<void(const harness::HookReply&)>;
  // Called if the client goes away before its reply. May be empty.
  using Withdraw = std::function<void()>;
  using Handler = std::function<Withdraw(const HookRequest&, Reply)>;
  using Overrun = std::function<void(std::string why)>;

  HookServer(boost::asio::io_context& io, Fd listener, Handler handler, Overrun overrun);
  ~HookServer();

 private:
  class Connection;
  struct Shared;

  static void AcceptNext(const std::shared_ptr<Shared>& shared);

  std::shared_ptr<Shared> shared_;
};

}  // namespace cordon::supervisor
