#pragma once

#include <optional>

#include "cordon/journal/records.h"
#include "cordon/journal/state_directory.h"

namespace cordon::worktree {

// What SaveUncommitted returned for this run, perhaps in another process.
std::optional<journal::KeptRef> SavedWork(const journal::Run& run);

}  // namespace cordon::worktree
