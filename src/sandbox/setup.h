#pragma once

#include "checklist.h"
#include "cordon/sandbox/hull.h"
#include "identity.h"
#include "processors.h"

namespace cordon::sandbox {

// What the supervisor has made ready by the time of the clone.
struct Launch {
  const Outline& outline;
  const Identity& identity;
  const Processors& processors;
  Checklist& checklist;
  int channel = -1;
  bool in_cgroup = false;
};

// The whole life of pid 1. It has no threads, so it may allocate, but it neither logs nor unwinds:
// the rest of its memory, and of its stack, is a copy of the supervisor's.
[[noreturn]] void BecomeInit(const Launch& launch) noexcept;

}  // namespace cordon::sandbox
