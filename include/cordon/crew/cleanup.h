#pragma once

#include <functional>
#include <optional>
#include <string>

#include "cordon/base/environment.h"
#include "cordon/journal/tree.h"

// Removing the worktrees of tasks that have completed. Their branches stay.
namespace cordon::crew {

struct Removal {
  Path worktree;
  // Why it stays; empty if it goes. It may quote a worker.
  std::string hold;
};

enum class Removing { kReally, kDryRun };

// Nothing if the worktree has already gone.
std::optional<Removal> RemoveWorktreeOf(const journal::Child& child, const Environment& environment,
                                        Removing removing = Removing::kReally);

// Those of every batch and MCP session on record that has ended, and those that stood in for a
// checkout.
Status RemoveWorktrees(const journal::StateDirectory& state, const Environment& environment,
                       Removing removing, const std::function<void(const Removal&)>& report);

}  // namespace cordon::crew
