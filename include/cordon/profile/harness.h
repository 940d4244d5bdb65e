#pragma once

#include <string>

#include "cordon/base/names.h"

namespace cordon::profile {

enum class Permissions { kBypass, kAutoAccept, kNative };
constexpr auto NamesOf(Permissions) {
  return Names("bypass", "auto-accept", "native");
}

// The [harness] table.
struct Harness {
  std::string name;  // empty in a profile with no harness, such as `exec`
  std::string model;
  Permissions permissions = Permissions::kBypass;
};

}  // namespace cordon::profile
