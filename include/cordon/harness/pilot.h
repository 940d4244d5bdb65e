#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <string_view>
#include <variant>

#include "cordon/harness/dialect.h"
#include "cordon/harness/output.h"

namespace cordon::harness {

// Something on the screen that is to be decided and recorded before anything is typed.
struct ScreenPrompt {
  // The call that raised it, as a permission prompt. With none, the input is the screen's text.
  policy::Call call;
  std::string screen;
  std::string key;  // empty if none may be typed, whoever consents
  int attempt = 0;
  // Why only a person can say whether to go on. Empty if the policy can.
  std::string doubt;
};

// Nothing for now, a prompt to decide, or the end of the harness's work.
using Intention = std::variant<std::monostate, ScreenPrompt, Report>;

// Says what to do about a harness on a terminal, from its hook calls, its screen and the time.
class Pilot {
 public:
  using Instant = std::chrono::steady_clock::time_point;
  static constexpr int kMaxAttempts = 3;

  // The harness must have a `terminal`, and outlive this.
  Pilot(const profile::Harness& harness, Instant now);
  ~Pilot();

  void Hear(const HookEvent& event, std::string_view payload, Instant now);
  // The policy has allowed a tool call, in this form.
  void Allow(policy::Call call);

  // After a ScreenPrompt, call Resume before looking again.
  Intention Look(std::string_view screen, Instant now);
  // Whether the latest ScreenPrompt's key can still be typed. A decision takes time.
  bool StillShows(std::string_view screen) const;
  // The harness has been waiting for Cordon until now, which is not held against it.
  void Resume(Instant now);

  // For a harness that has exited by itself.
  Report LastWord(std::string_view screen, int exit_code) const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace cordon::harness
