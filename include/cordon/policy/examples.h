#pragma once

#include <string>
#include <vector>

#include "cordon/profile/profile.h"

namespace cordon::policy {

struct Trial {
  std::string rule;
  std::string source;  // "file:line" of the example
  std::string example;
  bool must_match = true;
  bool matched = false;

  bool passed() const { return matched == must_match; }
};

// Tries each rule, alone, on its own examples. Fails if the profile's patterns do not compile.
Result<std::vector<Trial>> TryExamples(const profile::Profile& profile);

}  // namespace cordon::policy
