#pragma once

#include <array>

#include "checklist.h"

namespace cordon::sandbox {

// Puts `streams` at 0, 1 and 2, and closes all else but `kept`, which must be above those. An open
// descriptor of the host's would lead past the mounts and Landlock.
Result<Attached> SweepDescriptors(const std::array<int, 3>& streams, int kept);

}  // namespace cordon::sandbox
