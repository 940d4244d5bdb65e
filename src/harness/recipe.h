#pragma once

#include <map>
#include <string>
#include <string_view>

#include "cordon/harness/launch.h"

namespace cordon::harness {

// `path`, with a leading "~/" standing for `home`.
Path InHome(std::string_view path, const Path& home);

// Adds up the recipes that apply to a launch.
class RecipeMixer {
 public:
  explicit RecipeMixer(Path home) : home_(std::move(home)) {}

  // Arguments are appended, and documents at one path merge as profiles do.
  Status Add(const profile::Recipe& recipe, const Json& values);

  // The arguments, environment and files.
  Launch Finish() &&;

 private:
  Path home_;
  Launch launch_;
  std::map<Path, profile::HarnessFile> files_;
};

}  // namespace cordon::harness
