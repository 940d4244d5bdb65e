#pragma once

#include <optional>
#include <vector>

#include "cordon/sandbox/plan.h"
#include "landlock.h"

namespace cordon::sandbox::warden {

// The plan's binds and masks as Landlock rules. The worker's domain lies within the warden's, which
// adds what the broker needs. So the warden can reach the worker, and the worker not the warden.
struct Rules {
  Ruleset warden;
  Ruleset worker;
  // The real paths of all that the worker may change.
  std::vector<Path> writable;
  std::size_t grants = 0;
};

// A right on a directory holds for everything below it, so nothing within a writable place can be
// hidden or kept read-only. This finds the first such demand of the plan's.
Status CheckNothingIsNarrowed(const Plan& plan);

// `closed` is withheld like the plan's masks.
Result<Rules> MakeRules(const Plan& plan, std::vector<Path> closed);

}  // namespace cordon::sandbox::warden
