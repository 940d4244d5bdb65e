#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "inventory.h"
#include "report.h"

namespace cordon::worktree {

// A file as a commit has it. With a mode of 0, the commit lacks it.
struct CommittedFile {
  std::uint32_t mode = 0;
  std::string content;
};

// What the user's own commits say of a protected path.
struct Precedent {
  std::vector<CommittedFile> accepted;
  // Set when HEAD has rightly moved to a commit where the file is not as it was at launch.
  std::optional<CommittedFile> expected;
  bool tracked = false;
};
using Precedents = std::map<std::string, Precedent>;

// Sets aside whatever has taken the place of `path` or of a directory above it.
Status ClearTheWay(Tree& tree, const std::string& path, const Store& store, Report& report);

// A mask cannot be renamed, but a directory above it can, which would uncover the file for the next
// run and leave its own path unswept. This moves such files back.
Status ReturnHidden(Tree& tree, const Manifest& manifest, const Protection& protection,
                    const Store& store, Report& report);

// Gives each file content of its own. Otherwise a later worker could write it by its other name,
// in a run where the file itself is out of reach and so is not swept.
void BreakLinks(Tree& tree, const std::vector<std::string>& paths, const Store& store,
                Report& report);

// Sets aside each suspect that has no precedent, and puts back what belongs in its place.
void Sweep(Tree& tree, const std::vector<Suspect>& suspects, const Precedents& precedents,
           const Manifest& manifest, const Protection& protection, const Store& store,
           Report& report);

}  // namespace cordon::worktree
