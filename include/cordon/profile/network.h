#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cordon/base/result.h"

namespace cordon::profile {

// "host", "host:port" or "[v6]:port".
struct HostPort {
  // In lower case with no trailing dot, or an address in its usual form with no brackets.
  std::string host;
  std::optional<std::uint16_t> port;

  // As it is written in a profile.
  std::string ToString() const;
  bool operator==(const HostPort&) const = default;
};

// The host may be "*", or start with "*.".
Result<HostPort> ParseHostPattern(std::string_view text);
// Refuses those.
Result<HostPort> ParseHostPort(std::string_view text);

// A [[network.registry]] entry: a command of the operator's that prints URLs to allow.
struct Registry {
  std::string name;
  std::vector<std::string> command;
  // Set inside to the first URL.
  std::string variable;
};

// The [network] table.
struct Network {
  std::vector<HostPort> allow;
  // The worker's ports that the host can reach, on loopback.
  std::vector<std::uint16_t> publish;
  std::vector<Registry> registries;
  // Whether the upstream proxy's own rules may decide which addresses a wildcard reaches.
  bool trust_proxy = false;
};

}  // namespace cordon::profile
