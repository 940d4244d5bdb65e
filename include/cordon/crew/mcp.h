#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "cordon/base/environment.h"
#include "cordon/crew/batch.h"

namespace cordon::crew {

// What the operator allows an orchestrating agent. Nothing that the agent sends changes it.
struct McpOptions {
  // Shipped names or paths, each of which is one choice. With none, no worker can start.
  std::vector<std::string> profiles;
  // Workers branch from the worktree that holds it.
  Path directory;
  std::size_t at_once = kDefaultAtOnce;
  std::optional<double> spend_usd;
};

// Serves the Model Context Protocol until the client goes away, and returns the exit status once
// every worker's work has landed. Forks: call it from the main thread, with no others.
Result<int> ServeMcp(const McpOptions& options, const Environment& environment, int input,
                     int output);

}  // namespace cordon::crew
