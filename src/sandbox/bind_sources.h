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

// pid 1 opens them all, unless the worker is a stranger. Then only the supervisor can idmap the
// user's, or pass a closed directory, and what is left to pid 1 lies directly in /etc or /dev.
enum class Share { kAll, kStrangers, kSupervisors };

// Follows no link below the worktree, which is the bind that holds `cwd`, or below a writable bind.
// Skips the nodes before `first`.
Result<BindSources> OpenBindSources(const Layout& layout, const Path& cwd, Share share,
                                    std::size_t first = 0);

// The supervisor's share, on its way to pid 1.
struct MappedBinds {
  BindSources sources;
  // Whether the worker can make files of root's group where other users could run them.
  bool root_group = true;
};
Status SendBindSources(int channel, const BindSources& sources, bool root_group);
Result<MappedBinds> ReceiveBindSources(int channel, const Layout& layout);

}  // namespace cordon::sandbox
