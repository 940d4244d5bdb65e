#pragma once

#include <chrono>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "cordon/profile/profile.h"

// What the orchestrating agent is told that it can do.
namespace cordon::crew {

// A profile that the operator allows.
struct Choice {
  std::string name;  // a shipped name, or a file's without its directory and ending
  std::shared_ptr<const profile::Profile> profile;

  bool takes_prompt() const { return !profile->harness.name.empty(); }
};

// Under the minute after which many clients give up on a call.
inline constexpr std::chrono::seconds kDefaultWait{50};
inline constexpr std::chrono::seconds kLongestWait{3600};

Json Catalog(std::span<const Choice> choices);

// Holds a call to its tool's schema, so that an argument which would widen something is refused
// and not ignored.
Status CheckArguments(const Json& catalog, std::string_view tool, const Json& arguments);

}  // namespace cordon::crew
