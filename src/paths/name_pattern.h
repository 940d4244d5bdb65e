#pragma once

#include <string_view>

namespace cordon::paths {

// One component of a glob: a wildcard that also has `[...]` sets and `\` escapes.
bool MatchesName(std::string_view pattern, std::string_view name);

// Whether a component can match anything but its own text.
inline bool IsNamePattern(std::string_view text) {
  return text.find_first_of("*?[\\") != std::string_view::npos;
}

// The length of the set that `pattern` begins with, brackets included; 0 if it is never closed.
std::size_t SetLength(std::string_view pattern);

}  // namespace cordon::paths
