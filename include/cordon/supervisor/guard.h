#pragma once

#include <string>

#include "cordon/base/environment.h"
#include "cordon/harness/dialect.h"
#include "cordon/profile/profile.h"

namespace cordon::supervisor {

struct GuardRequest {
  std::string dialect;
  profile::Selection selection;
  // POSIX or Windows. When empty, the worktree that holds the current directory.
  std::string root;
  Environment environment;
};

// Decides and records the hook call on `input`, with no sandbox. An error means no verdict.
Result<harness::HookReply> Guard(const GuardRequest& request, int input);

}  // namespace cordon::supervisor
