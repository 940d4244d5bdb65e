#pragma once

#include <span>
#include <string_view>

namespace cordon::profile {

// A file below profiles/, compiled in.
struct Embedded {
  std::string_view name;
  bool preset;
  std::string_view sha256;
  std::string_view text;
};

// The build writes the definition.
std::span<const Embedded> EmbeddedProfiles();

}  // namespace cordon::profile
