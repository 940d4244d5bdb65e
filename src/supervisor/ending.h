#pragma once

#include <optional>

#include "cordon/harness/output.h"
#include "cordon/journal/records.h"
#include "cordon/sandbox/sandbox.h"

namespace cordon::supervisor {

// What is known once the worker is dead.
struct Aftermath {
  sandbox::Exit exit;
  // The first control to demand the end, if one did.
  std::optional<journal::Cause> stopped_by;
  // That demand was a signal, passed on to the worker, whose own status therefore stands.
  bool signalled = false;
  std::optional<harness::Report> report;
  // The model's last reply ran into an output limit that the spend cap had lowered.
  bool cut_short = false;
};

journal::Ending Judge(const Aftermath& aftermath);

// The ending of a run whose worker never started.
journal::Ending Refused(journal::Cause cause);

}  // namespace cordon::supervisor
