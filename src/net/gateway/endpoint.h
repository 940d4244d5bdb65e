#pragma once

#include <string>
#include <string_view>

#include "cordon/base/environment.h"
#include "cordon/profile/profile.h"
#include "outbound/message.h"

namespace cordon::net {

// Where model requests go, and as whom.
struct Endpoint {
  Url base;
  std::string secret;
  std::string source;  // the variable or file that `secret` came from
  Fields credentials;
  // A subscription pays, so that spend is only what the API would have charged.
  bool subscription = false;
  bool takes_output_limit = true;

  Url Join(std::string_view path, std::string_view query) const;
};

// The names by which a provider's own clients find it.
struct ProviderVariables {
  std::string base_url;
  std::string key;
};
ProviderVariables VariablesOf(profile::Provider provider);

Result<Endpoint> FindEndpoint(const profile::Profile& profile, const Environment& environment);

}  // namespace cordon::net
