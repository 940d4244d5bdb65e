#pragma once

#include <string_view>

#include "cordon/base/names.h"

// The words that profiles, decisions and records share.
namespace cordon {

// Ordered by severity, so the order of rules cannot weaken a denial.
enum class Verdict { kAllow, kAsk, kDeny };
constexpr auto NamesOf(Verdict) {
  return Names("allow", "ask", "deny");
}

enum class Action { kShell, kRead, kWrite, kFetch, kMcp, kSpawn, kOther };
constexpr auto NamesOf(Action) {
  return Names("shell", "read", "write", "fetch", "mcp", "spawn", "other");
}

enum class Kind { kToolCall, kPermissionPrompt, kNetwork, kModelRequest, kGit };
constexpr auto NamesOf(Kind) {
  return Names("tool_call", "permission_prompt", "network", "model_request", "git");
}

// Keys of a run's state that hold Cordon's own bookkeeping. Rules and engines only read them.
inline constexpr std::string_view kOwnStatePrefix = "cordon.";

}  // namespace cordon
