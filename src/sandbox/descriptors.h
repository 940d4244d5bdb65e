#pragma once

#include <array>

#include "checklist.h"
#include "cordon/base/fd.h"

namespace cordon::sandbox {

// Puts `streams` at 0, 1 and 2. They must be above those.
Result<Attached> PassOnStreams(const std::array<Fd, 3>& streams);

// The same for any three descriptors, and closes all else but `kept`. An open descriptor of the
// host's would lead past the mounts and Landlock.
Result<Attached> SweepDescriptors(const std::array<int, 3>& streams, int kept);

}  // namespace cordon::sandbox
