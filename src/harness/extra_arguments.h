#pragma once

#include <span>
#include <string>

#include "cordon/profile/harness.h"

namespace cordon::harness {

// Refuses whatever the profile does not list. A list of forbidden arguments would be out of date
// with the first release that found a new way to change the mode or drop the hooks.
Status CheckExtraArguments(const profile::Harness& harness, std::span<const std::string> arguments);

}  // namespace cordon::harness
