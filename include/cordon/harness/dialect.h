#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "cordon/policy/event.h"
#include "cordon/profile/profile.h"

namespace cordon::harness {

// The start-up hook, which proves that the harness has loaded Cordon's hooks.
struct SessionStart {};
// An event that needs no verdict and no record.
struct Unremarkable {};

struct HookEvent {
  std::string session;
  // A Call is a tool call or a permission prompt, by its kind.
  std::variant<Unremarkable, SessionStart, policy::Call, policy::ToolResult> what;
};

struct Answer {
  bool allowed = false;
  std::string reason;
  std::optional<Json> rewritten_input;
};

// What the hook client prints, and its exit status.
struct HookReply {
  int exit_code = 0;
  std::string out;
  std::string err;
};

// One harness's hook protocol.
class Dialect {
 public:
  // The dialect of the profile's own harness if it has that name, otherwise a shipped one.
  static Result<Dialect> Find(std::string_view name, const profile::Profile& profile);

  Result<HookEvent> Parse(std::string_view payload) const;

  // The same call with another input, described afresh. Fails if the harness cannot apply it.
  Result<policy::Call> Rewrite(const policy::Call& call, Json input) const;

  HookReply Reply(Kind kind, const Answer& answer) const;
  // For events that take no verdict.
  HookReply Acknowledge() const;

 private:
  struct Data;
  explicit Dialect(std::shared_ptr<const Data> data) : data_(std::move(data)) {}

  std::shared_ptr<const Data> data_;
};

// The reply that blocks a call under any dialect, for when no verdict can be had.
HookReply Refusal(std::string_view reason);

}  // namespace cordon::harness
