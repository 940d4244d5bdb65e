#pragma once

#include <vector>

#include "cordon/journal/records.h"
#include "cordon/supervisor/run_plan.h"

namespace cordon::supervisor {

// The controls that deciding brings, with or without a sandbox.
std::vector<journal::Control> DecisionControls(const profile::Profile& profile);

// Those, and all the others that the launcher does not report itself.
std::vector<journal::Control> SupervisorControls(const RunPlan& plan);

}  // namespace cordon::supervisor
