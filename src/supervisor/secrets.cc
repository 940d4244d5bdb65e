#include "secrets.h"

#include <algorithm>

#include "cordon/net/engines.h"
#include "cordon/profile/provider_keys.h"

namespace cordon::supervisor {
namespace {

// Local model servers take any key, and one such as "test" or "1" also turns up by chance.
constexpr std::size_t kShortestSecret = 8;

}  // namespace

std::vector<std::string> SecretsOf(const profile::Profile& profile,
                                   const Environment& environment) {
  std::vector<std::string> secrets = net::EngineSecrets(profile, environment);
  secrets.insert(secrets.end(), profile.secrets.begin(), profile.secrets.end());
  for (const profile::KeyVariable& variable : profile::kKeyVariables) {
    const std::string_view key = Lookup(environment, variable.name);
    if (key.size() >= kShortestSecret) secrets.emplace_back(key);
  }
  return secrets;
}

Status RefuseSecretsIn(const Environment& worker, std::span<const std::string> secrets) {
  for (const auto& [name, value] : worker) {
    if (value.size() >= kShortestSecret && std::ranges::count(secrets, value) > 0) {
      return Fail(
          "{} would hand one of Cordon's own credentials to the worker; take it out of [env]",
          name);
    }
  }
  return {};
}

}  // namespace cordon::supervisor
