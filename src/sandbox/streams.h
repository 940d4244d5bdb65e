#pragma once

#include <array>
#include <list>
#include <memory>
#include <optional>
#include <tuple>
#include <vector>

#include "cordon/sandbox/sandbox.h"
#include "pump.h"
#include "terminal.h"

namespace cordon::sandbox {

// The supervisor's side of the worker's standard streams. Files and terminals are relayed, and the
// rest are handed on.
class Streams {
 public:
  // `stranger`: the worker has another uid than the streams' owner.
  static Result<std::unique_ptr<Streams>> Prepare(Stdio stdio, bool stranger);
  ~Streams() { std::ignore = Finish(); }

  // What pid 1 starts with. The supervisor lets go of what is the worker's alone after the clone.
  const std::array<int, 3>& handed() const { return handed_; }
  void ReleaseHanded() { workers_ends_.clear(); }
  const std::optional<Terminal>& terminal() const { return terminal_; }

  // `master` is that of the worker's pty, if it has one.
  Status Start(Fd master);
  // After SIGWINCH or SIGCONT.
  void FollowTerminal() const;
  void RestoreTerminal() const;
  // Passes on the last output, and puts the terminal back as it was. Fails if a file could not
  // be read or written, which the worker may never have learnt.
  Status Finish();

 private:
  struct Route {
    Pump::Flow flow;
    Fd from;
    Fd to;
  };

  struct RelayedInput {
    Fd file;
    off_t start = 0;
    Fd pipe;  // the worker's end
  };

  Result<int> Relay(int stream, bool stranger);
  void GiveBackUnreadInput() const;

  std::array<int, 3> handed_{};
  std::vector<Fd> workers_ends_;
  std::optional<std::uint64_t> output_limit_;
  RelayedInput input_;
  std::optional<Terminal> terminal_;
  Fd keyboard_;
  Fd master_;
  std::vector<Route> routes_;
  Pipe stop_;
  std::list<Pump> pumps_;
};

}  // namespace cordon::sandbox
