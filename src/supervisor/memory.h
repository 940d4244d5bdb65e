#pragma once

#include <deque>
#include <optional>
#include <string>
#include <string_view>

#include "cordon/journal/records.h"
#include "cordon/policy/state.h"

namespace cordon::supervisor {

// An allowed tool call whose result has not been seen.
struct OpenCall {
  std::string id_digest;
  // Permission prompts carry no id, so they are matched by what the call does.
  std::string deed_digest;
  journal::Seq seq = 0;
  // The policy asked, and consent was given.
  bool granted = false;
};

// What deciding carries over from one event to the next.
class Memory {
 public:
  static Memory FromJson(const Json& value);
  Json ToJson() const;

  policy::State& state() { return state_; }

  void Remember(const policy::Event& call, journal::Seq seq, bool granted);
  // The call that raised a prompt. Its grant covers that one prompt.
  std::optional<OpenCall> JoinPrompt(const policy::Event& prompt);
  // Qwen Code prompts first, and then makes the call.
  void RememberPrompt(const policy::Event& prompt, journal::Seq seq, bool granted);
  std::optional<OpenCall> JoinCall(const policy::Event& call);
  // The decision on the call that this result ends.
  std::optional<journal::Seq> JoinResult(const policy::ToolResult& result);

 private:
  void Open(OpenCall opened);

  policy::State state_ = Json::object();
  std::deque<OpenCall> open_calls_;  // newest first
};

}  // namespace cordon::supervisor
