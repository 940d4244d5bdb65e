#pragma once

#include "cordon/policy/event.h"
#include "cordon/profile/harness.h"

namespace cordon::harness {

// Null for a tool that the protocol does not list. An exact name comes before a wildcard.
const profile::Tool* FindTool(const profile::HookProtocol& protocol, const std::string& name);

// Fills in what a call does, from its tool's name and its input.
policy::Call Describe(const profile::HookProtocol& protocol, policy::Call call);

}  // namespace cordon::harness
