#pragma once

#include <map>
#include <string>
#include <vector>

#include "cordon/base/clock.h"
#include "cordon/base/names.h"
#include "cordon/profile/vocabulary.h"

namespace cordon::profile {

enum class EngineType { kOpa, kOmnigent, kCommand };
constexpr auto NamesOf(EngineType) {
  return Names("opa", "omnigent", "command");
}

// A harness is told to wait for its hook longer than this.
inline constexpr Duration kMaxEngineTimeout = std::chrono::minutes(1);

// An [[engine]] entry.
struct Engine {
  EngineType type = EngineType::kOpa;
  std::string name;  // in the record
  std::vector<Kind> kinds = {Kind::kToolCall, Kind::kPermissionPrompt, Kind::kNetwork};
  Duration timeout = std::chrono::seconds(5);
  // The variable, in Cordon's environment, that holds the engine's credential.
  std::string token_env;

  // For a server.
  std::string url;
  std::map<std::string, std::string> headers;
  std::string session;  // Omnigent's; without one, `url` is the endpoint itself

  std::vector<std::string> command;
};

}  // namespace cordon::profile
