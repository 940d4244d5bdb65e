#pragma once

#include <sys/resource.h>

#include "cordon/base/file.h"

// Each process of a worker carries a number that it cannot change, by which it can be found after
// all of its ancestors have died. The number is kept in a limit that Linux has ignored since 2.4.
namespace cordon::sandbox::warden {

inline constexpr auto kMarkingLimit = RLIMIT_LOCKS;

// Before the filters, which keep the limit as it is.
Status MarkThisProcess(const Path& staging);

}  // namespace cordon::sandbox::warden
