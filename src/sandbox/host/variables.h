#pragma once

#include "cordon/base/environment.h"
#include "cordon/profile/profile.h"

namespace cordon::sandbox::host {

// The worker's environment: the caller's variables that are known to be harmless, then `own`, then
// what the profile passes and sets. It never holds a provider's or an engine's credential.
Result<Environment> WorkerVariables(const profile::Profile& profile, const Environment& caller,
                                    const Environment& own);

}  // namespace cordon::sandbox::host
