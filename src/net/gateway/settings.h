#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cordon/net/shared_budget.h"
#include "cordon/profile/gateway.h"
#include "gateway/endpoint.h"
#include "gateway/redactor.h"
#include "outbound/settings.h"

namespace cordon::net {

// All that a gateway is told before it starts.
struct GatewaySettings {
  bool capped() const { return cap || !shared.empty(); }

  profile::Gateway profile;
  std::optional<double> cap;
  std::vector<SharedBudget> shared;
  Endpoint endpoint;
  OutboundSettings outbound;
  Redactor redactor;
  bool check_hooks = false;
  // Set where the port is on the host's loopback, so that other users can reach it.
  std::string required_key;
};

}  // namespace cordon::net
