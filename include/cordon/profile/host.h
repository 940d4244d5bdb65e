#pragma once

#include <string>
#include <vector>

#include "cordon/base/environment.h"

// What the worker gets from the host besides its worktree.
namespace cordon::profile {

// The [filesystem] table. Entries are absolute, start with "~/", or are relative to the worktree.
struct Filesystem {
  std::vector<std::string> read;
  std::vector<std::string> write;
  std::vector<std::string> hide;
  // Whether package caches are kept for the repository's next worker.
  bool cache = true;
};

// The [env] table.
struct Env {
  std::vector<std::string> pass;
  Environment set;
};

}  // namespace cordon::profile
