#pragma once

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

}  // namespace cordon
