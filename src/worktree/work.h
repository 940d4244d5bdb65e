#pragma once

#include <optional>
#include <string>
#include <vector>

#include "report.h"
#include "snapshot.h"

namespace cordon::worktree {

// What a worker left in one private git directory.
struct Work {
  Refs launch_refs;
  Refs refs;
  std::string head;
  // Those that were not there at launch.
  std::vector<LooseEnd> loose_ends;
  // What was left of an operation at launch, and is now gone.
  std::vector<std::string> concluded;
  bool rebasing = false;
  // The index file, unless it stages what it did at launch. Empty if it cannot be read.
  std::optional<std::string> index;

  bool Changed(const Checkout& checkout) const;
};

// Starts no process.
Result<Work> ReadWork(Tree& view, const Checkout& checkout, const Path& launch_index);

// Records the changes to a private git directory that never land: configuration, hooks, objects.
void DenyTampering(Tree& view, const Checkout& checkout, Report& report);

// A decision's subject, which names the submodule if it is in one.
Json SubjectIn(const Checkout& checkout, Json subject);

}  // namespace cordon::worktree
