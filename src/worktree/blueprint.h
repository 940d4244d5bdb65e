#pragma once

#include "cordon/base/environment.h"
#include "manifest.h"

namespace cordon::worktree {

// What PlanView hands on to the later steps.
struct Blueprint {
  Manifest manifest;
  Environment environment;  // the caller's
  std::string global_ignore;
};

}  // namespace cordon::worktree
