#pragma once

#include <string>

#include "check/judge.h"
#include "check/listing.h"
#include "check/mirror.h"

namespace cordon::worktree::check {

inline constexpr std::string_view kModulesFile = ".gitmodules";

// Where the index differs from `head`, whatever its entries' flags.
Result<Edits> StagedEdits(const Mirror& mirror, const Listing& head);

// Where the working files differ from `tracked` in a way that could matter to `judge`. It takes
// nothing from the index, whose cache of file times anyone can forge. A nested repository is given
// as a gitlink with no id. `prefix` is the checkout's place in the worktree.
Result<Edits> UnstagedEdits(Mirror& mirror, const Listing& tracked, const TreeListing& base,
                            const Judge& judge, const std::string& prefix);

}  // namespace cordon::worktree::check
