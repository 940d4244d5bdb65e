#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "egress/allow_list.h"
#include "outbound/settings.h"

namespace cordon::net {

// Across the link, for clients that honour HTTPS_PROXY.
inline constexpr std::uint16_t kEgressProxyPort = 61681;

// The names of the plan's listeners.
inline constexpr std::string_view kDnsListener = "dns";
inline constexpr std::string_view kProxyListener = "proxy";
inline constexpr std::string_view kPublishSource = "publish";
inline constexpr std::string_view kPortListenerPrefix = "egress ";

struct EgressSettings {
  AllowList allow;
  std::vector<std::uint16_t> publish;
  bool trust_proxy = false;
  OutboundSettings outbound;
};

}  // namespace cordon::net
