#pragma once

#include <csignal>
#include <optional>
#include <string>

#include "cordon/journal/tree.h"
#include "cordon/journal/writer.h"
#include "cordon/worktree/worktree.h"

namespace cordon::supervisor {

// Ends the grace period of a child that is stopping.
inline constexpr int kHurrySignal = SIGQUIT;

struct StopRequest {
  journal::Cause cause;
  int exit_code = 0;
};

// The record of a run whose workers are runs of their own, and the ways to ask it to stop.
class Parent {
 public:
  // Blocks the signals that a supervisor does. `terms` go into run_started.
  static Result<Parent> Begin(const journal::StateDirectory& state, const std::string& verb,
                              const worktree::Worktree& worktree, const Json& terms);

  const journal::Run& run() const { return live_.run; }

  // Durable on return.
  Status Record(const journal::Record& record);

  // Every process of every child must keep this open. If the parent dies, its journal is sealed
  // only once they have all gone.
  int tether() const { return tether_.get(); }

  // When one of these is readable, call the function below it.
  int signals() const { return signals_.get(); }
  std::optional<StopRequest> ReadSignal();
  int steering() const { return steering_.get(); }
  std::optional<StopRequest> ServeSteering();

  // Call once every child has ended.
  Status Seal(const journal::Ending& ending);

 private:
  Parent(journal::StateDirectory state, journal::LiveRun live, journal::Writer writer)
      : state_(std::move(state)), live_(std::move(live)), writer_(std::move(writer)) {}

  StopRequest NoteStop(std::string detail, int exit_code, std::optional<journal::Person> by);

  journal::StateDirectory state_;
  journal::LiveRun live_;
  journal::Writer writer_;
  Fd tether_;
  Fd signals_;
  Fd steering_;
};

// Whether the workers of a parent that has died are gone, after waiting that long for them.
bool AwaitOrphans(const journal::Run& parent, Duration patience);

// The end of a child that has no process left. `unrecorded` stands if it never had a journal.
Result<journal::ChildEnd> EndOfChild(const journal::Run& child, journal::Ending unrecorded);

// Seals the journal of a parent that has died, with the ends of its children.
Status FinishParent(const journal::StateDirectory& state, const journal::LiveRun& live,
                    const journal::Cause& cause);

}  // namespace cordon::supervisor
