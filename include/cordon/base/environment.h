#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cordon/base/file.h"

namespace cordon {

// A process environment as a value, so that whatever depends on one can be planned and tested.
using Environment = std::map<std::string, std::string, std::less<>>;

Environment CurrentEnvironment();

// Empty when the variable is not set.
std::string_view Lookup(const Environment& environment, std::string_view name);

// "NAME=value" strings, as execve takes them.
std::vector<std::string> Assignments(const Environment& environment);

// The first executable file of that name on PATH. Relative entries are skipped: they would find
// programs in the worktree.
std::optional<Path> FindOnPath(std::string_view program, const Environment& environment);

}  // namespace cordon
