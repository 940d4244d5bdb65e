#pragma once

#include "cordon/base/file.h"

namespace cordon::sandbox {

// On the Landlock back end, a worker's processes can outlive a supervisor and a warden that are
// killed together. Returns once those of the plan with this staging directory are dead.
Status KillSurvivors(const Path& staging);

}  // namespace cordon::sandbox
