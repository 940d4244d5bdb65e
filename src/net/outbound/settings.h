#pragma once

#include <optional>
#include <string>

#include "cordon/base/environment.h"
#include "outbound/url.h"

namespace cordon::net {

// How this host reaches others: the operator's proxy, and whom they trust beside the system's CAs.
struct OutboundSettings {
  std::string http_proxy;
  std::string https_proxy;
  std::string no_proxy;
  std::string extra_certificates;  // PEM
};

// Reads the files that the environment names, so call it before the supervisor confines itself.
Result<OutboundSettings> ReadOutboundSettings(const Environment& environment);

// Nothing for a direct connection, which is what loopback always gets.
Result<std::optional<Url>> ProxyFor(const OutboundSettings& settings, const Url& destination);

}  // namespace cordon::net
