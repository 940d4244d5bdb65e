#include "secrets.h"

#include <algorithm>

#include "cordon/base/secret.h"
#include "cordon/net/engines.h"
#include "cordon/profile/provider_keys.h"

namespace cordon::supervisor {

std::vector<std::string> SecretsOf(const profile::Profile& profile,
                                   const Environment& environment) {
  std::vector<std::string> secrets = net::EngineSecrets(profile, environment);
  secrets.insert(secrets.end(), profile.secrets.begin(), profile.secrets.end());
  for (const profile::KeyVariable& variable : profile::kKeyVariables) {
    const std::string_view key = Lookup(environment, variable.name);
    if (IsWorthHiding(key)) secrets.emplace_back(key);
  }
  return secrets;
}

Status RefuseSecretsIn(const Environment& worker, std::span<const std::string> secrets) {
  for (const auto& [name, value] : worker) {
    if (IsWorthHiding(value) && std::ranges::count(secrets, value) > 0) {
      return Fail(
          "{} would hand one of Cordon's own credentials to the worker; take it out of [env]",
          name);
    }
  }
  return {};
}

}  // namespace cordon::supervisor
