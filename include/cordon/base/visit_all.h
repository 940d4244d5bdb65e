#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cordon/base/result.h"

namespace cordon {

// Returns what lies below a path, to be visited in turn.
using Visit = std::function<Result<std::vector<std::string>>(const std::string& path)>;

// Visits all of some trees, in no set order, until a visit fails. A walk that proves long goes on
// in several threads, which are gone when this returns.
Status VisitAll(std::vector<std::string> tops, const Visit& visit);

}  // namespace cordon
