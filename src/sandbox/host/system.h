#pragma once

#include "cordon/sandbox/plan.h"
#include "host/visibility.h"

namespace cordon::sandbox::host {

// The system's programs and libraries, and the parts of /etc and /sys that they need.
void ShowSystem(Visibility& visibility);

// The files in /etc that name users and hosts. They describe the sandbox, not the host.
void GenerateNames(Visibility& visibility, const Plan& plan);

}  // namespace cordon::sandbox::host
