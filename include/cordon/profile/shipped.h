#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cordon/base/names.h"
#include "cordon/base/result.h"
#include "cordon/profile/profile.h"

namespace cordon::profile {

// A preset is a file below profiles/presets/, and a harness is whatever else sets harness.name.
enum class Role { kBase, kHarness, kPreset };
constexpr auto NamesOf(Role) {
  return Names("base", "harness", "preset");
}

struct Listing {
  std::string name;
  Role role = Role::kBase;
  std::string description;
};

// Whether a profile's or a rule's source is compiled in.
inline bool IsShipped(std::string_view source) {
  return source.starts_with(kShippedPrefix);
}

// The profiles that are compiled in, by role and name. Loads each of them.
Result<std::vector<Listing>> ListShipped();

}  // namespace cordon::profile
