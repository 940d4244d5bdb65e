#pragma once

#include <string>

#include "cordon/harness/launch.h"

namespace cordon::harness {

struct Program {
  Path path;
  std::string version;  // empty if the profile gives no way to learn it
};

// Finds the harness on the host, and refuses one that is too old. ENOENT if it is not installed.
Result<Program> FindProgram(const profile::Profile& profile, const LaunchRequest& request);

}  // namespace cordon::harness
