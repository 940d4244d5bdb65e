#pragma once

#include "cordon/base/environment.h"

namespace cordon::sandbox::host {

struct Seeding {
  Path worktree;
  Path packages;  // the repository's cache, which workers write
  Path stamps;    // what has been done already, out of workers' reach
};

// Copies the dependencies that the worktree's lock files pin from the user's caches, so that what
// the user has fetched can be installed offline. A package is found by its digest alone, so a
// repository cannot go fishing by name. What is missing or cannot be copied is left out.
void SeedCache(const Seeding& seeding, const Environment& environment);

}  // namespace cordon::sandbox::host
