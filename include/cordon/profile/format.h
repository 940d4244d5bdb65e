#pragma once

#include <string>

#include "cordon/base/json.h"

namespace cordon::profile {

// A resolved profile as TOML, for reading. Each of a top-level list's tables gets its own heading.
std::string FormatToml(const Json& resolved);

}  // namespace cordon::profile
