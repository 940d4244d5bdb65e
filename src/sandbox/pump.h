#pragma once

#include <cstdint>
#include <optional>
#include <thread>

#include "cordon/base/fd.h"

namespace cordon::sandbox {

// Copies from one descriptor to another. It has a thread to itself, because the caller's streams
// are shared with other processes and so cannot be made non-blocking for an event loop.
class Pump {
 public:
  enum class Flow {
    kFromWorker,  // whose end is non-blocking, and is drained before the pump stops
    kToWorker,    // whose end is non-blocking, from a file, which keeps what was not delivered
    kKeyboard,    // from a terminal, whose end-of-file key is passed on
  };

  // The pump runs until `stop` is readable, and is joined when this object goes. `limit` is that of
  // an Outlet, for what comes from the worker.
  Pump(Flow flow, Fd from, Fd to, int stop, std::optional<std::uint64_t> limit);
  Pump(const Pump&) = delete;
  Pump& operator=(const Pump&) = delete;

  // Waits for the end. Fails if the caller's file could not be read or written.
  Status Join();

 private:
  Status outcome_;
  std::jthread thread_;
};

}  // namespace cordon::sandbox
