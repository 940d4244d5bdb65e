#pragma once

#include <sys/stat.h>

#include <vector>

#include "layout.h"

namespace cordon::sandbox {

bool OpenToStrangers(const struct stat& status);

// The paths in the worker's view, in system binds and at the top of /proc, that root may read and
// others may not. This walks the system's trees, but not the depths of the distribution's own.
Result<std::vector<Path>> FindRootOnly(const Layout& layout);

}  // namespace cordon::sandbox
