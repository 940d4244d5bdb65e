#pragma once

#include <span>

#include "checklist.h"
#include "layout.h"

namespace cordon::sandbox {

// Has Landlock say again what the mounts say, and close what they leave open: FIFOs and sockets in
// binds, and opening a standard stream anew with more rights. Call inside the finished tree.
Result<Attached> ApplyLandlock(const Layout& layout, std::span<const Listener> listeners);

}  // namespace cordon::sandbox
