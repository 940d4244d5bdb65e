#pragma once

#include <span>
#include <string>
#include <vector>

#include "cordon/base/environment.h"
#include "cordon/profile/profile.h"

namespace cordon::supervisor {

// The credentials that a profile holds or names, and the model keys in Cordon's environment,
// whether or not this run uses them.
std::vector<std::string> SecretsOf(const profile::Profile& profile, const Environment& environment);

// The last check that no credential of Cordon's is handed to a worker, under whatever name.
Status RefuseSecretsIn(const Environment& worker, std::span<const std::string> secrets);

}  // namespace cordon::supervisor
