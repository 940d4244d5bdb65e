#pragma once

#include <string_view>

#include "cordon/base/result.h"

namespace cordon::paths {

// Fails unless Windows takes `name` for a plain file: no device, data stream or wildcard, and
// nothing that it would trim.
Status CheckWindowsName(std::string_view name);

// Fails if a Windows volume may know the file by another name: an 8.3 alias, or a trimmed one.
Status CheckNotAlias(std::string_view name);

}  // namespace cordon::paths
