#pragma once

#include <cstdint>
#include <optional>

#include "cordon/sandbox/plan.h"
#include "mask_watch.h"

// What pid 1 does once the sandbox stands.
namespace cordon::sandbox {

// Blocks all signals, and forgets the supervisor's handlers and what it ignores.
void ResetSignals();

struct Duties {
  int channel = -1;
  // A standard stream that is the worker's pty, or negative.
  int terminal = -1;
  MaskWatch masks;
  std::optional<std::uint64_t> memory_limit;
  // Where the supervisor asks for sockets, if the plan has a SocketSource.
  Fd socket_requests;
};

// Waits for the word, runs the worker, reaps orphans, forwards signals and keeps watch. When the
// worker ends it kills the rest and reports.
Status ServeAsInit(const Plan& plan, const Duties& duties);

}  // namespace cordon::sandbox
