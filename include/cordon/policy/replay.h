#pragma once

#include <utility>

#include "cordon/policy/policy.h"

namespace cordon::policy {

// An event, and what was made of it at the time.
struct Precedent {
  const Event* event = nullptr;
  const Event* original = nullptr;  // before an engine's rewrite
  const Decision* decision = nullptr;
  bool allowed = false;
  bool answered = false;  // it was an ask, and `allowed` is the answer
};

struct Replayed {
  Opinion deciding;
  bool allowed = false;
  // Whether the verdict, or its stopping the run, differs from the recorded one.
  bool changed = false;
};

// Decides a run's events again, in order, keeping the state that the new decisions lead to. Only
// Cordon's rules are run: what engines and other layers said is taken as recorded.
class Replay {
 public:
  // `scope` was recorded under the profile `recorded`, and `trial` is the one to decide by.
  static Result<Replay> Begin(const profile::Profile& recorded, const profile::Profile& trial,
                              Scope scope, State state = Json::object());

  Replayed Decide(const Precedent& precedent);
  Replayed Observe(const ToolResult& result, const Decision& recorded);

 private:
  Replay(Policy policy, profile::AskMode ask_mode, State state)
      : policy_(std::move(policy)), ask_mode_(ask_mode), state_(std::move(state)) {}

  Policy policy_;
  profile::AskMode ask_mode_;
  State state_;
};

}  // namespace cordon::policy
