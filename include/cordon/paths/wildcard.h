#pragma once

#include <string_view>

// Patterns over plain text, such as commands, tool names and hosts. `*` matches any run of
// characters, "/" and spaces included, `?` matches one, and everything else matches itself.
namespace cordon::paths {

// Takes time linear in the length of the text, and allocates nothing.
bool MatchesWildcard(std::string_view pattern, std::string_view text);

// Whether some text that begins with `prefix` matches.
bool WildcardAdmitsPrefix(std::string_view pattern, std::string_view prefix);

}  // namespace cordon::paths
