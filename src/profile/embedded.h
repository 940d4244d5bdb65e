#pragma once

#include <span>
#include <string_view>

namespace cordon::profile {

// A file below profiles/, compiled in.
struct Embedded {
  std::string_view name;
  bool preset = false;
  std::string_view sha256;
  std::string_view document;  // for Unpack
};

// A program that a harness loads in place of a command hook, from profiles/harnesses/plugins/.
struct EmbeddedPlugin {
  std::string_view name;
  std::string_view text;
};

std::span<const Embedded> EmbeddedProfiles();
std::span<const EmbeddedPlugin> EmbeddedPlugins();

}  // namespace cordon::profile
