#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cordon/base/json.h"
#include "cordon/profile/harness.h"

// Looking into the JSON that a harness sends.
namespace cordon::harness {

// The shell's `*`, `?` and `[...]`, with no special characters in `text`.
bool MatchesWildcard(const std::string& wildcard, const std::string& text);

// A table matches when each of its keys does, and a list when any of its items does. Text is a
// wildcard, to which an absent value is "". Anything else must be equal.
bool MatchesPattern(const Json& pattern, const Json& value);

// The values at a dotted path, in which `*` is each item of a list. "" is `value` itself.
std::vector<const Json*> SelectAll(const Json& value, std::string_view selector);

// Null, or empty, when none of the selectors finds a value.
const Json& SelectFirst(const Json& value, const profile::Selectors& selectors);
std::string SelectText(const Json& value, const profile::Selectors& selectors);
// All the text that the first selector to find any finds, run together.
std::string SelectJoined(const Json& value, const profile::Selectors& selectors);

}  // namespace cordon::harness
