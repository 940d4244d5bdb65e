#pragma once

#include "manifest.h"

namespace cordon::worktree {

// Copies a worker's LFS objects into the real repository, each only if it has the hash it is named
// for.
Status LandLfsObjects(Tree& view, const Checkout& checkout);

}  // namespace cordon::worktree
