#pragma once

#include <string>
#include <vector>

#include "cordon/base/environment.h"
#include "cordon/base/json.h"

namespace cordon::supervisor {

// Starts the profile's notify command, if it has one, and does not wait. The ask is on its standard
// input, and never among its arguments. The caller must have no threads.
void Notify(const std::vector<std::string>& command, Json ask, const std::string& run,
            Environment environment, const std::vector<Path>& untrusted);

}  // namespace cordon::supervisor
