#pragma once

#include "cordon/journal/tree_show.h"

// What the orchestrating agent is told of a worker. The worker's own text is bounded, and holds
// nothing that a terminal would obey.
namespace cordon::crew {

Json StatusOf(const journal::Child& child, journal::Watch& watch);
// The status and, once the worker has ended, what came of it.
Json ResultOf(const journal::Child& child, journal::Watch& watch);
// `arguments` are those of worker_diff.
Result<Json> DiffOf(const journal::Child& child, const Json& arguments,
                    const Environment& environment);

}  // namespace cordon::crew
