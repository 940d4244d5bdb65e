#pragma once

#include "cordon/supervisor/run_plan.h"

namespace cordon::supervisor {

// uv, pnpm and Bun install by hard links from the user's cache, so a worker that edited such a file
// would alter the cache and every project that shares it. This gives each linked file in a writable
// .venv or node_modules an inode of its own. A tree is walked again only after an installation.
Status BreakCacheLinks(const RunPlan& plan);

}  // namespace cordon::supervisor
