#pragma once

#include "check/judge.h"
#include "check/links.h"

namespace cordon::worktree::check {

// Loads the profile with its files in the worktree as the base has them, so that a change cannot
// loosen its own rules, and readies `judge` with it. Returns the profile's name.
Result<std::string> LoadBaseProfile(const profile::Selection& selection, const TreeListing& base,
                                    Mirror& mirror, const Environment& environment, Judge& judge);

}  // namespace cordon::worktree::check
