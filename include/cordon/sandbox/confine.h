#pragma once

#include <span>

#include "cordon/base/file.h"
#include "cordon/journal/records.h"

namespace cordon::sandbox {

// Confines the calling process, which is about to parse a worker's input. From then on it can run
// no program, create or open for writing no file, and read files only in the system's directories
// and below `readable`. Open descriptors, listings, links, signals and IP connections are left as
// they are. Call from the main thread before any other is started.
//
// On a kernel without Landlock the process is only made non-dumpable, and the control says so.
journal::Control ConfineSupervisor(std::span<const Path> readable);

}  // namespace cordon::sandbox
