#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "cordon/base/fd.h"
#include "cordon/journal/records.h"
#include "cordon/sandbox/hull.h"
#include "cordon/sandbox/plan.h"

namespace boost::asio {
class io_context;  // NOLINT(readability-identifier-naming)
}

namespace cordon::sandbox {

// Borrowed. Where one is a terminal, the worker gets a private terminal that is relayed to it.
struct Stdio {
  int in = 0;
  int out = 1;
  int err = 2;
  // Of a file or terminal. Past this many bytes, only the end of the output is written.
  std::optional<std::uint64_t> output_limit;
};

struct Readiness {
  // Every control of the sandbox, asked for or not. The worker must not start if one has failed.
  std::vector<journal::Control> controls;
  std::map<std::string, Fd> listeners;
  // The worker's "/", for resolving paths in its view.
  Fd root;
};

// A new TCP socket in the worker's network namespace, from the descriptor of a SocketSource.
Result<Fd> TakeSocket(int source);

// Whether a connection that one of the plan's TCP listeners has accepted is the worker's. Without a
// network namespace, any process of the host can reach them.
bool ComesFromWorker(int listener, int connection);

// The usual 1,024 is fewer than the connections that a worker may hold. Call once the worker has
// its process, since programs that use select break under a higher limit.
void RaiseDescriptorLimit();

struct Exit {
  // As a shell reports it: 128+N after a signal, 126 or 127 if the program could not be run.
  int code = 0;
  // Why the program could not be run.
  std::string problem;
};

struct Observer {
  // Called once, when every process of the worker is dead and its terminal is drained.
  std::function<void(Exit)> exited;
  // A control demands the end of the run: the memory limit is passed, or a mask was lifted. The
  // worker has already been killed, and `exited` follows.
  std::function<void(journal::Cause)> breached;
};

// Nothing in a sandbox outlives this object, or the process that holds it.
class Sandbox {
 public:
  // Returns while the set-up goes on in the new process. Call from the main thread, with no others.
  // It is an error only if no host could carry out the plan.
  static Result<Sandbox> Create(const Plan& plan, Stdio stdio, Hull hull = {});

  Sandbox(Sandbox&&) noexcept;
  ~Sandbox();

  // Waits for the set-up. Any failure is a failed control, whose detail holds the fix.
  Readiness AwaitReady();

  // Lets the worker run. `io` must outlive the sandbox. This may start threads, and until the
  // worker ends it handles SIGWINCH, SIGCONT and SIGTSTP.
  Status Start(boost::asio::io_context& io, Observer observer);

  // To the worker's process group. A worker that has not been started is called off.
  void Signal(int number);
  void Kill();

  // A pidfd of pid 1. Once it is readable, no process of the sandbox is left. That is later than
  // `exited`, by the time the kernel takes to tear down the namespaces.
  // Negative if a control failed before there was a pid 1, as AwaitReady then reports.
  int pidfd() const;
  // The signal to that process which ends the whole sandbox.
  int kill_signal() const;

 private:
  class Process;
  explicit Sandbox(std::unique_ptr<Process> process);

  std::unique_ptr<Process> process_;
};

}  // namespace cordon::sandbox
