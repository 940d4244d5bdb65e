#pragma once

#include "walk.h"

namespace cordon::worktree {

// uv, conda, pnpm and Bun install by hard links from the user's cache, so a worker that edited such
// a file would alter the cache and every project that shares it. This gives an inode of its own to
// each linked file in the environments among `found`. One is walked again only after an
// installation, which a file in `stamps` tells.
Status BreakCacheLinks(Tree& tree, const Findings& found, const Bounds& bounds, const Path& stamps);

}  // namespace cordon::worktree
