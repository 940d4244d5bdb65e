#pragma once

#include <string_view>
#include <vector>

#include "cordon/shell/analyze.h"

namespace cordon::harness {

// The files that a patch in the `*** Begin Patch` format adds, changes, moves or deletes.
std::vector<shell::Target> PatchTargets(std::string_view patch);

}  // namespace cordon::harness
