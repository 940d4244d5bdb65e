#pragma once

#include <span>
#include <string>
#include <vector>

#include "cordon/base/environment.h"
#include "cordon/profile/profile.h"

namespace cordon::net::engines {

// How to start a command engine. It runs outside the sandbox, so none of it is a worker's to
// change.
struct Invocation {
  Path program;
  std::vector<std::string> arguments;
  Environment environment;
};

Result<Invocation> PlanInvocation(std::span<const std::string> command,
                                  const profile::Filesystem& filesystem,
                                  const Environment& environment, const Path& worktree);

}  // namespace cordon::net::engines
