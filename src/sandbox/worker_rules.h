#pragma once

#include <span>

#include "checklist.h"
#include "landlock.h"
#include "layout.h"

namespace cordon::sandbox {

// For a writable bind. A socket of the host's can be reached only if the plan names that very
// socket.
rights::Set RightsToWrite(mode_t type);

// So that /dev/stdout opens when it is a file outside the tree.
Status GrantStream(const Ruleset& ruleset, int stream);

// Has Landlock say again what the mounts say, and close what they leave open: FIFOs and sockets in
// binds, and opening a standard stream anew with more rights. Call inside the finished tree.
Result<Attached> ApplyLandlock(const Layout& layout, std::span<const Listener> listeners);

}  // namespace cordon::sandbox
