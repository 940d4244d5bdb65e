#pragma once

#include <cstdint>
#include <optional>

#include "cordon/sandbox/plan.h"
#include "mask_watch.h"
#include "memory_watch.h"
#include "protocol.h"

// What pid 1, or the warden, does once the sandbox stands.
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
  Census census = CensusOfNamespaces();
  // A signal that means to kill the worker, or 0.
  int kill_signal = 0;
};

// How a back end holds the worker's processes.
class Custody {
 public:
  virtual ~Custody() = default;

  virtual Result<pid_t> Spawn() = 0;
  // Returns when none is left.
  virtual void KillAll() = 0;
  // For limits of the back end's own: the time until the next check as poll takes it, and the
  // check.
  virtual int Timeout() const { return -1; }
  virtual std::optional<Note> FindBreach() { return std::nullopt; }
};

// Waits for the word, runs the worker, reaps orphans, forwards signals and keeps watch. When the
// worker ends it kills the rest and reports.
Status Serve(Custody& custody, const Duties& duties);

// The same for pid 1.
Status ServeAsInit(const Plan& plan, const Duties& duties);

}  // namespace cordon::sandbox
