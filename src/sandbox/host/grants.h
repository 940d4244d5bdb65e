#pragma once

#include "cordon/profile/host.h"
#include "host/visibility.h"

namespace cordon::sandbox::host {

// The entries of the [filesystem] table that lie outside the worktree.
Status ApplyGrants(Visibility& visibility, const profile::Filesystem& filesystem);

}  // namespace cordon::sandbox::host
