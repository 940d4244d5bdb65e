#pragma once

#include <functional>
#include <span>

#include "cordon/journal/records.h"
#include "cordon/supervisor/finish.h"
#include "cordon/supervisor/run_plan.h"

namespace cordon::supervisor {

// Told of each record as the supervisor appends it. May be empty.
using Progress = std::function<void(journal::Seq, const journal::Record&)>;

// Makes this process the run's supervisor, for good: it blocks signals and confines itself. Call
// from the main thread, with no others. Returns once the work has landed and the journal is sealed.
// The keeper holds `tethers` open for as long as it lives.
Result<Conclusion> Supervise(const RunPlan& plan, sandbox::Hull hull, const Progress& progress,
                             std::span<const int> tethers = {});

}  // namespace cordon::supervisor
