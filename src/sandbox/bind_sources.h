#pragma once

#include <sys/stat.h>

#include <map>

#include "layout.h"

namespace cordon::sandbox {

// A bind that has its final attributes, and is not yet attached.
struct BindSource {
  Fd tree;
  struct stat status{};
};

// By the index of the node.
using BindSources = std::map<std::size_t, BindSource>;

// Follows no link below the worktree, which is the bind that holds `cwd`, or below a writable bind.
Result<BindSources> OpenBindSources(const Layout& layout, const Path& cwd);

// From the supervisor to pid 1, which has the same layout.
struct MappedBinds {
  BindSources sources;
  // Whether the worker can make files of root's group where other users could run them.
  bool root_group = true;
};
Status SendBindSources(int channel, const BindSources& sources, bool root_group);
Result<MappedBinds> ReceiveBindSources(int channel, const Layout& layout);

}  // namespace cordon::sandbox
