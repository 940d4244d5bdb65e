#pragma once

#include <span>

#include "cordon/sandbox/plan.h"
#include "host/visibility.h"

// Where the worker's private directories meet the host's paths.
namespace cordon::sandbox::host {

// Lets programs find by way of "~" what the plan shows of the user's home.
void LinkHome(Plan& plan, const Landmarks& landmarks);

// Where the worktree, its relatives or the home lie below /tmp or the like, makes the directories
// around them read-only. They would otherwise take writes meant for the host, and lose them.
void SealWithinScratch(Plan& plan, const Visibility& visibility, std::span<const Path> relatives);

}  // namespace cordon::sandbox::host
