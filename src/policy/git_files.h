#pragma once

#include <span>

#include "cordon/shell/analyze.h"
#include "path_patterns.h"

namespace cordon::policy {

enum class GitFile {
  kNone,
  // Removing a stale lock or a nested clone's `.git`, or writing `info/exclude`.
  kHousekeeping,
  kConfig,
  kOther,
};

// What a change to a path inside the root is to git, for a `.git` at any depth.
GitFile ClassifyGitFile(const Location& location);

// Whether the commands include `git config`, and none sets a key that git runs unasked.
bool ConfiguresGitHarmlessly(std::span<const shell::Command> commands);

}  // namespace cordon::policy
