#pragma once

#include "cordon/journal/state_directory.h"

// The life of the Landlock back end's staging directory, which the run's directory names so that it
// is removed after a crash too.
namespace cordon::supervisor {

// A new name in /tmp, which is short enough for the sockets that programs make in TMPDIR. Where
// that cannot be written or run from, a place in the run's directory.
Result<Path> ChooseStaging(const journal::Run& run);

Status MakeStaging(const Path& staging, const journal::Run& run);

// For a run that lost its supervisor.
Status KillSurvivorsOf(const journal::Run& run);

// Does nothing for a run that has none.
Status RemoveStaging(const journal::Run& run);

}  // namespace cordon::supervisor
