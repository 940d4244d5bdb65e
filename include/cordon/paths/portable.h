#pragma once

#include <string>
#include <string_view>

#include "cordon/base/result.h"

// Names in a repository that is also checked out on Windows and macOS.
namespace cordon::paths {

// Fails unless those systems, too, take `name` for one plain file of that name.
Status CheckPortableName(std::string_view name);

// Equal for relative paths that one of those systems may take for the same.
std::string CollisionKey(std::string_view path);

}  // namespace cordon::paths
