#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cordon/policy/event.h"
#include "cordon/policy/state.h"
#include "path_patterns.h"

namespace cordon::policy {

// An event as rules look at it, worked out once for them all.
struct Subject {
  Subject(const Event& examined, const Scope& scope, const State& current);

  const Event* event;
  const State* state;
  std::vector<std::string> commands;
  std::vector<Location> locations;
  // Empty unless a rule counts repeats.
  std::string fingerprint;
};

// The same for two calls that do the same.
std::string Fingerprint(const Event& event);

inline constexpr std::string_view kToolCallsKey = "cordon.tool_calls";
inline constexpr std::string_view kRecentCallsKey = "cordon.recent_calls";

}  // namespace cordon::policy
