#pragma once

#include <string>

#include "cordon/base/names.h"

namespace cordon::profile {

enum class EngineType { kOpa, kOmnigent, kCommand };
constexpr auto NamesOf(EngineType) {
  return Names("opa", "omnigent", "command");
}

// An [[engine]] entry.
struct Engine {
  EngineType type = EngineType::kOpa;
  std::string url;
};

}  // namespace cordon::profile
