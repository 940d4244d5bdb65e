#pragma once

#include <span>
#include <vector>

#include "checklist.h"
#include "cordon/sandbox/plan.h"

namespace cordon::sandbox {

// A network namespace whose only interface is its loopback, where any port can be bound.
Result<Attached> UnshareNetwork(int proc);

// In the order given. Call inside the finished tree.
Result<std::vector<Fd>> OpenListeners(std::span<const Listener> listeners);

}  // namespace cordon::sandbox
