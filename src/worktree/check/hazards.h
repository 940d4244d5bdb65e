#pragma once

#include <string>
#include <vector>

#include "check/listing.h"
#include "check/mirror.h"
#include "protection.h"

// What no profile permits, since it endangers whoever checks the change out.
namespace cordon::worktree::check {

struct Hazard {
  Edit edit;
  Refusal refusal;
};
using Hazards = std::vector<Hazard>;

struct Comparison {
  const TreeListing& base;
  // A version of the tree, and the edits that led to it.
  const Listing& files;
  const Edits& edits;
  // What the base has gained since the change left it, which a merge would bring together with it.
  const std::vector<std::string>& arrivals;
};

// Links that leave the tree, new submodules, and names that are unsafe or that collide.
Result<Hazards> FindHazards(const Comparison& comparison, Mirror& mirror);

}  // namespace cordon::worktree::check
