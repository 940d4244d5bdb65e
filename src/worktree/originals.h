#pragma once

#include <string>
#include <vector>

#include "manifest.h"
#include "report.h"

// Copies of the files that git does not hold, such as an ignored `.env` or a local database. They
// are plain files in the run's directory, since a secret must not enter the repository's objects.
namespace cordon::worktree {

// Copies what is at or below `paths`, as far as the limits allow, and lists the rest. What tools
// can make again is left out.
Status SaveOriginals(const std::vector<std::string>& paths, const Manifest& manifest,
                     const Store& store);

// Reports each file that is not as it was, and drops the copies of the rest. Call after the sweep.
Status ReportOriginals(Tree& tree, const Store& store, Report& report);

}  // namespace cordon::worktree
