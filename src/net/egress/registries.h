#pragma once

#include <string>
#include <vector>

#include "cordon/base/environment.h"
#include "cordon/profile/network.h"

namespace cordon::net {

struct RegistryHosts {
  std::vector<profile::HostPort> hosts;
  // With no user or password.
  std::string first_url;
};

// Asks the operator's package manager where its packages come from. It runs away from the
// worktree, so the repository's settings have no say.
Result<RegistryHosts> AskRegistry(const profile::Registry& registry, Environment environment,
                                  const std::vector<Path>& untrusted);

}  // namespace cordon::net
