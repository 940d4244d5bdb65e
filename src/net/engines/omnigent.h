#pragma once

#include <string>
#include <string_view>

#include "engines/engine.h"

// Omnigent's policy evaluation endpoint, in terms of the engine contract.
namespace cordon::net::engines {

// Below the server's root.
std::string OmnigentEndpoint(std::string_view session);

// The name under which Omnigent's policies see an event.
std::string OmnigentToolName(const policy::Event& event);

Json OmnigentRequest(const policy::Event& event);
Answer ReadOmnigentReply(const Json& reply, std::string_view tool_name);

}  // namespace cordon::net::engines
